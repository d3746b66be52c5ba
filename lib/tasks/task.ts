import { VarforgeError } from '../diagnostics/errors.js';
import { mergeAllNeeds, mergeNeeds, type Need, NO_NEEDS } from '../diagnostics/unknown.js';
import { Layer, type Tier } from '../eval/layers.js';
import type { Scope } from '../eval/scope.js';
import type { Field } from '../eval/sharing/shared-fields.js';
import { Unknown } from '../formats/source-values.js';
import type { Preview } from '../jinja/preview/preview.js';
import type { Host } from '../project/inventory/index.js';
import type { Loop, Task } from '../project/playbook/nodes.js';
import { writtenList } from '../project/playbook/shapes.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import { Carried } from './carried.js';
import { Draft } from './draft.js';
import { judgeConditions } from './fields/conditions.js';
import {
  type Items,
  itemsOf,
  type LoopControl,
  loopControlOf,
  loopVariables,
  previewLoop,
  unknownLoopVariables,
} from './fields/loops.js';
import { loggableNeeds } from './fields/no-log.js';
import { Invocation, type InvocationOptions } from './invocation.js';
import { failedBy, faultInLabel, templatedLabel } from './loop-faults.js';
import { hasFailedLate, itemResult, lastFailure, type Outcome } from './outcome.js';
import { perform } from './perform.js';
import { type Maybe, says } from './result-conditions.js';
import type { Step, Walk } from './run.js';

/** What came of one task for one host. */
export interface TaskOutcome {
  readonly invocations: readonly Outcome[];
  /** What `register` gets. */
  result(): Dict | Unknown;
}

const ITEMS: Field<Items | undefined> = { name: 'loop', isReusable: () => true };
const NO_TIERS: readonly Tier[] = [];
const PLAIN_LOOP: LoopControl = {
  variable: 'item',
  indexVariable: undefined,
  isExtended: false,
  showsAllItems: true,
  pauseSeconds: 0,
};

function single(outcome: Outcome): TaskOutcome {
  return { invocations: [outcome], result: () => outcome.result };
}

function loopResult(invocations: readonly Outcome[]): Dict | Unknown {
  if (invocations.length === 0)
    return Dict.of({ changed: false, skipped: true, skipped_reason: 'No items in the list', results: [] });
  const results = invocations.map(itemResult);
  const needs = mergeAllNeeds(results.map((result) => (result instanceof Unknown ? result.needs : NO_NEEDS)));
  if (needs.length > 0) return new Unknown(needs);
  const any = (key: string): boolean => results.some((result) => says(result as Dict, key));
  // A loop that fails leaves the inventory as it was (inventory-loop-that-fails).
  if (lastFailure(invocations))
    for (const [index, { changedEarly }] of invocations.entries())
      if (typeof changedEarly === 'boolean') (results[index] as Dict).set('changed', changedEarly);
  const skipped = results.every((result) => says(result as Dict, 'skipped'));
  const summary = Dict.of({ results, skipped });
  for (const key of ['failed', 'unreachable']) if (any(key)) summary.set(key, true);
  const msg = any('failed') ? 'One or more items failed' : skipped ? 'All items skipped' : 'All items completed';
  // The last word on an item that changes the inventory is its own `failed_when` (late-verdict-on-an-item).
  for (const [index, outcome] of invocations.entries())
    if (outcome.changedEarly !== undefined && outcome.failedWhen === false && !hasFailedLate(outcome))
      (results[index] as Dict).set('failed', false);
  return summary.set('msg', msg).set('changed', any('changed'));
}

function breaks(loop: Loop, { invocation }: Outcome, carried: Carried): Maybe | VarforgeError {
  const conditions = writtenList(loop.control, 'break_when');
  if (conditions.length === 0) return false;
  const { refutedBy, needs, fault } = judgeConditions(
    conditions,
    new Draft(invocation.step.task, invocation.draft.scope.with(...carried.tiers)),
  );
  if (fault && needs.length === 0) return fault;
  return refutedBy === undefined && (needs.length === 0 || needs);
}

function* carryOut(step: Step, options: InvocationOptions, following?: Iterable<InvocationOptions>): Walk<Outcome> {
  const { live } = step.run;
  const outcome = live ? yield* live.perform(step, options, following) : perform(new Invocation(step, options));
  for (const effect of outcome.effects)
    if (effect.kind === 'inventory') for (const [key, value] of effect.settings ?? []) step.pending.set(key, value);
  return outcome;
}

/** In a live run, `work` may have to wait for the answer to a lookup. */
function* evaluate<T>({ run: { live }, path, number }: Step, host: Host, part: string, work: () => T): Walk<T> {
  if (!live) return work();
  const shared = part === 'loop' ? `step ${number}` : undefined;
  return yield* live.evaluate(host.name, { own: `${host.name}/${path} ${part}`, shared }, work);
}

/** Whether an item's result can decide if, or when, the next one runs. */
function goesItemByItem({ mapping, loop, inherited }: Task): boolean {
  return mapping.has('until') || inherited.settings.has('retries') || loop?.control.has('break_when') === true;
}

/** The task's result is then the fault alone (faults-in-loop-control). */
function endedBy(fault: VarforgeError, invocations: readonly Outcome[]): TaskOutcome {
  const last = failedBy(invocations.at(-1) as Outcome, fault);
  for (const { invocation } of invocations) invocation.failsEarly = true;
  const result = Dict.of({ failed: true, exception: '(traceback unavailable)', msg: fault.message });
  return {
    invocations: invocations.with(-1, last).map((each) => ({ ...each, failedWhen: undefined })),
    result: () => (last.failed ? result : new Unknown([last.invocation.resultNeed()])),
  };
}

/** A fault in `loop_control` fails the task before any item, and whatever its conditions say. */
function* runUncontrolledLoop(step: Step, host: Host, doubt: readonly Need[], fault: VarforgeError): Walk<TaskOutcome> {
  const outcome = yield* evaluate(step, host, 'loop', () => {
    const invocation = new Invocation(step, { host, tiers: NO_TIERS, doubt });
    [invocation.refutedBy, invocation.doubt, invocation.draft.faults] = [false, doubt, []];
    return perform(invocation);
  });
  return endedBy(fault, [outcome]);
}

function* runItems(
  step: Step,
  host: Host,
  outerDoubt: readonly Need[],
  control: LoopControl,
  items: Items,
  ofLoop: Pick<InvocationOptions, 'proviso' | 'previewLoop'>,
): Walk<TaskOutcome> {
  const { task, run } = step;
  const invocations: Outcome[] = [];
  const carried = new Carried();
  let doubt = outerDoubt;
  let isLoopInDoubt = false;
  const { proviso = NO_NEEDS } = ofLoop;
  function* following(index: number): Generator<InvocationOptions> {
    const awaited = new Unknown([{ kind: 'result', id: '', host: host.name, source: task.source }]);
    const registered = new Layer(
      'local',
      new Map(task.register === undefined ? [] : [[task.register, { raw: awaited }]]),
    );
    for (let later = index + 1; later < items.values.length; later++) {
      const tiers = [...carried.tiers, registered, new Layer('local', loopVariables(control, items, later, proviso))];
      yield { ...ofLoop, host, tiers, doubt, item: { value: items.values[later] as Value, index: later } };
    }
  }
  const label = templatedLabel(task);
  const looksAhead = run.live && control.pauseSeconds === 0 && !goesItemByItem(task);
  for (const [index, value] of items.values.entries()) {
    if (index > 0) run.live?.delay(host.name, control.pauseSeconds);
    const variables = loopVariables(control, items, index, proviso);
    const options: InvocationOptions = {
      proviso,
      previewLoop: ofLoop.previewLoop,
      host,
      tiers: [...carried.tiers, new Layer('local', variables)],
      doubt,
      isLoopInDoubt,
      item: { value, index },
    };
    const outcome = yield* carryOut(step, options, looksAhead ? following(index) : undefined);
    outcome.loopVariables = variables;
    carried.add(outcome);
    const scope = (): Scope => outcome.invocation.draft.scope.with(...carried.tiers, new Layer('local', variables));
    const fault = label && (yield* evaluate(step, host, `label ${index}`, () => faultInLabel(task, label, scope())));
    if (fault && fault.code !== 'undefined') return endedBy(fault, [...invocations, outcome]);
    invocations.push(fault ? failedBy(outcome, fault) : outcome);
    if (fault) carried.add(invocations.at(-1) as Outcome);
    if (!task.loop?.control.has('break_when')) continue;
    const ends = yield* evaluate(step, host, `break ${index}`, () => breaks(task.loop as Loop, outcome, carried));
    if (ends instanceof VarforgeError) return endedBy(ends, invocations);
    if (ends === true) break;
    if (ends !== false) [doubt, isLoopInDoubt] = [mergeNeeds(doubt, ends), true];
  }
  return { invocations, result: () => (doubt.length > 0 ? new Unknown(doubt) : loopResult(invocations)) };
}

/** An undefined loop is no fault where the task is skipped. Any other fault is. */
function* runBrokenLoop(step: Step, host: Host, doubt: readonly Need[], fault: VarforgeError): Walk<TaskOutcome> {
  const outcome = yield* evaluate(step, host, 'loop', () => {
    const invocation = new Invocation(step, { host, tiers: NO_TIERS, doubt });
    if (fault.code !== 'undefined') [invocation.refutedBy, invocation.doubt] = [undefined, doubt];
    if (invocation.refutedBy === undefined) invocation.draft.faults = [fault];
    return perform(invocation);
  });
  if (step.run.live) yield* step.run.live.holdUnlessCertain(outcome);
  return single(outcome);
}

/** Runs a task for one host, changing nothing yet. */
export function* runTask(step: Step, host: Host, doubt: readonly Need[]): Walk<TaskOutcome> {
  const { task, scopes } = step;
  const { loop } = task;
  if (!loop) return single(yield* carryOut(step, { host, tiers: NO_TIERS, doubt }));

  const { draft, control, items, faults } = yield* evaluate(step, host, 'loop', () => {
    const draft = new Draft(task, scopes.scope(host, task.inherited));
    const items = draft.shared(ITEMS, () => draft.field(() => itemsOf(loop, draft)));
    const { faults } = draft;
    const isControlled = loop.control.size > 0 && items?.values.length !== 0;
    const control = (isControlled && draft.field(() => loopControlOf(loop.control, draft))) || PLAIN_LOOP;
    return { draft, control, items, faults };
  });
  const [fault] = draft.faults;
  if (fault) return yield* (faults.length > 0 ? runBrokenLoop : runUncontrolledLoop)(step, host, doubt, fault);
  const { proviso } = draft;
  let preview: Preview | undefined;
  const previewOnce = (): Preview => (preview ??= previewLoop(loop, draft));
  if (items && draft.isClean && (items.values.length > 0 || proviso.length === 0)) {
    return yield* runItems(step, host, doubt, control, items, {
      proviso,
      previewLoop: items.isWhole ? undefined : previewOnce,
    });
  }

  const needs = mergeNeeds(draft.needs, proviso);
  const unknown = new Unknown(step.run.live ? needs : loggableNeeds(needs, draft));
  const variables = unknownLoopVariables(control, unknown);
  const tiers = [new Layer('local', variables)];
  const isEmpty = items !== undefined && draft.isClean;
  const options = isEmpty
    ? { host, tiers, doubt, proviso, isPresumedEmpty: true }
    : { host, tiers, doubt: mergeNeeds(doubt, needs), isLoopInDoubt: true, previewLoop: previewOnce };
  const outcome = yield* carryOut(step, options);
  return {
    invocations: [{ ...outcome, loopVariables: variables }],
    result: () => (isEmpty ? loopResult([]) : unknown),
  };
}
