import { VarforgeError } from '../diagnostics/errors.js';
import type { Need } from '../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS } from '../diagnostics/unknown.js';
import { attempt, isSetback, presumed } from '../eval/attempt.js';
import { holdsSecret } from '../eval/finalize.js';
import { Layer } from '../eval/layers.js';
import { addMarks, provisoMarks } from '../eval/marks.js';
import { concealIfSecret } from '../eval/secrets/conceal.js';
import { Unknown } from '../formats/source-values.js';
import { factTiers } from '../hosts/layers/facts.js';
import type { Definitions } from '../project/definitions.js';
import { isInclude } from '../project/playbook/task.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import { controllerWriteOf } from './controller-writes.js';
import { Draft } from './draft.js';
import type { Effect } from './effects.js';
import { ANY_HOST } from './effects.js';
import { factsEffect, isFactModule, pendingFactsEffect } from './fact-modules.js';
import type { Arguments } from './fields/arguments.js';
import { argumentsOf } from './fields/arguments.js';
import { flagOf, refuseAsync } from './fields/keywords.js';
import type { Invocation } from './invocation.js';
import type { LocalAction } from './local/action.js';
import { SOPS_LOADER } from './local/include-vars.js';
import { LOCAL_ACTIONS } from './local/index.js';
import type { Fields } from './payload-fields.js';
import { evaluateFields } from './payload-fields.js';
import { previewPayload, skippedPreview } from './payload-preview.js';
import { amendedEffects, asProvisos, possibleEffects, provisionalEffects } from './possible-effects.js';
import type { JudgedResult } from './result-conditions.js';
import { hasConditions, judgeResult, says } from './result-conditions.js';
import { withNoLog, withSecretsOfModule } from './secret-results.js';
/** What came of one invocation. */
export interface Outcome extends JudgedResult {
  readonly invocation: Invocation;
  effects: readonly Effect[];
  /** For a task that surely runs if the host gets here: what holds for as long as that is in doubt. */
  readonly effectsIfReached?: readonly Effect[] | undefined;
  /** What the result rests on. */
  readonly proviso?: readonly Need[] | undefined;
  /** For `add_host` and `group_by`: what they report before the inventory has changed. */
  readonly changedEarly?: JudgedResult['changed'] | undefined;
  /** Absent where the task is skipped. */
  args?: Arguments | undefined;
  /** Set for an item of a loop. */
  loopVariables?: Definitions | undefined;
}

const NO_EFFECTS: readonly Effect[] = [];

function outcomeOf(
  invocation: Invocation,
  { result, failed, changed, fault, retryAfter }: JudgedResult,
  effects: readonly Effect[],
  proviso: readonly Need[] = NO_NEEDS,
): Outcome {
  return {
    invocation,
    result,
    failed,
    changed,
    fault,
    retryAfter,
    effects: failed ? NO_EFFECTS : effects,
    proviso,
    args: undefined,
    loopVariables: undefined,
  };
}

function skipped(invocation: Invocation): Outcome {
  const { payload, draft, doubt, proviso } = invocation;
  payload.status = 'skipped';
  const known = Dict.of({
    changed: false,
    skipped: true,
    skip_reason: 'Conditional result was False',
    false_condition: invocation.refutedBy as Value,
  });
  const result = doubt.length > 0 ? new Unknown(doubt) : known;
  if (proviso.length === 0) return { invocation, result, failed: false, changed: false, effects: NO_EFFECTS };
  const local = LOCAL_ACTIONS.get(payload.action);
  Object.assign(payload, { status: 'deferred', needs: proviso, local: local !== undefined, preview: skippedPreview() });
  const mayAct = local?.doubt !== undefined || isFactModule(payload.action);
  const possible = mayAct
    ? possibleEffects(invocation, argumentsOf(payload.action, new Draft(draft.task, draft.scope)), proviso)
    : NO_EFFECTS;
  const bringsTasks = isInclude(payload.action) || draft.task.unopened !== undefined;
  const effects = bringsTasks ? [anythingMayBeSet(proviso)] : asProvisos(possible, proviso);
  return { invocation, result, failed: false, changed: proviso, effects, proviso };
}

/** After tasks that cannot be seen, the host may have any variable, or be out of the run. */
export function anythingMayBeSet(needs: readonly Need[]): Effect {
  return { kind: 'proviso', layer: 'set-fact', needs };
}

function failed(invocation: Invocation): Outcome {
  invocation.payload.status = 'failed';
  const msg = `Task failed: ${invocation.draft.faults[0]?.message}`;
  const result = Dict.of({ failed: true, msg, exception: '(traceback unavailable)', changed: false });
  return { invocation, result, failed: true, changed: false, effects: NO_EFFECTS };
}

/** It may run, or it runs with arguments that are not known. Whatever it could do becomes unknown. */
function deferred(invocation: Invocation, args: Arguments, needs: readonly Need[]): Outcome {
  const { payload, draft } = invocation;
  const local = LOCAL_ACTIONS.get(payload.action);
  const awaited = local || isInclude(payload.action) ? needs : mergeNeeds(needs, [invocation.resultNeed()]);
  const effects = possibleEffects(invocation, args, awaited);
  const judged = judgeResult(new Unknown(awaited), draft);
  const isInert = local && !draft.task.mapping.has('changed_when') && !local.doubt;
  const changed = isInert || judged.changed === false ? false : awaited;
  return {
    invocation,
    result: judged.result,
    failed: false,
    changed,
    effects,
    effectsIfReached: effectsIfReached(invocation, args),
  };
}

/** Later tasks of an include that may not be reached still see what its `set_fact` and `include_vars` set. */
function effectsIfReached(invocation: Invocation, args: Arguments): readonly Effect[] | undefined {
  const { payload, draft, step, doubt, hasOwnDoubt, proviso } = invocation;
  const action =
    payload.action === 'set_fact' || payload.action === 'include_vars' ? LOCAL_ACTIONS.get(payload.action) : undefined;
  if (
    !action ||
    doubt.length === 0 ||
    hasOwnDoubt ||
    proviso.length > 0 ||
    draft.faults.length > 0 ||
    hasConditions(draft)
  )
    return undefined;
  const call = { run: step.run, draft, host: payload.host, args, surelyRuns: true };
  const done = draft.isClean ? presumed(attempt(draft.scope.place.session, () => action.perform(call))) : undefined;
  if (isSetback(done) || (done && args.values.has('cacheable'))) return undefined;
  const effects = done
    ? provisionalEffects(invocation, args, done.effects ?? NO_EFFECTS, NO_NEEDS)
    : (action.doubt?.(call, draft.needs) ?? NO_EFFECTS);
  return amendedEffects(effects, (definition) => ({ ...definition, doubt }));
}

function performLocally(invocation: Invocation, action: LocalAction, args: Arguments): Outcome | undefined {
  const { payload, draft, step } = invocation;
  const done = draft.field(() => {
    for (const proviso of args.provisional.values()) addMarks(provisoMarks(proviso));
    refuseAsync(draft, payload.action);
    const outcome = action.perform({ run: step.run, draft, host: payload.host, args, pending: step.pending });
    return outcome.failure
      ? { ...outcome, failure: concealIfSecret(outcome.failure, draft.scope.place.session) }
      : outcome;
  });
  if (!done) return undefined;
  const proviso = mergeNeeds(invocation.proviso, draft.lastProviso);
  if (args.provisional.size === 0) payload.args = done.shown ?? payload.args;
  const effects = provisionalEffects(invocation, args, done.effects ?? NO_EFFECTS, invocation.proviso);
  if (hasConditions(draft)) {
    // The task's own conditions already see what it sets.
    const layers = effects.flatMap((effect) =>
      effect.kind === 'define' ? new Layer('local', effect.definitions) : [],
    );
    draft.scope = draft.scope.with(...layers);
  }
  const judge = (result: Dict): JudgedResult => judgeResult(withNoLog(result, invocation), draft, invocation.attempt);
  // Only once the task is over is it known to change the inventory, and then it is judged again (inventory-changes).
  const isLate = done.effects?.some(({ kind }) => kind === 'inventory');
  const early = isLate && hasConditions(draft) ? judge(done.result.copy().set('changed', false)) : undefined;
  const judged = early?.failed || early?.retryAfter !== undefined ? early : judge(done.result);
  if (judged.result instanceof Unknown) {
    draft.needs = mergeNeeds(draft.needs, judged.result.needs);
    return undefined;
  }
  if (judged.failed) {
    const fault =
      judged.fault ?? done.failure ?? new VarforgeError('failed', 'the task fails by its own failed_when or until');
    if (proviso.length > 0) {
      // A task is taken to succeed unless it is known to fail.
      draft.gaps.addFault(fault.locatedAt(payload.source), 'provisional');
      draft.needs = mergeNeeds(draft.needs, proviso);
      return undefined;
    }
    draft.fail(fault);
  }
  const changedEarly = isLate ? (early?.changed ?? false) : undefined;
  if (early && judged !== early)
    return { ...outcomeOf(invocation, judged, NO_EFFECTS), effects, proviso, changedEarly };
  payload.status = judged.failed ? 'failed' : says(done.result, 'skipped') ? 'skipped' : 'ready';
  const outcome = outcomeOf(invocation, judged, effects, proviso);
  return isLate ? { ...outcome, changedEarly } : outcome;
}

function performRemotely(invocation: Invocation, args: Arguments): Outcome {
  const { payload, draft, step } = invocation;
  const { id, host, source, action } = payload;
  const found = step.run.results.find({ id, host, source, action, register: step.task.register });
  const given = found && withSecretsOfModule(found, invocation);
  const isImplicit = action === 'gather_facts';
  const needs: readonly Need[] = given
    ? NO_NEEDS
    : [isImplicit ? { kind: 'facts', host, id } : invocation.resultNeed()];
  // The task's own conditions wait for the result, since a lookup in them must see what the task did.
  if (!given && step.run.live)
    return outcomeOf(invocation, { result: new Unknown(needs), failed: false, changed: needs }, NO_EFFECTS);
  const factNeeds = (): Need[] => [{ kind: 'facts', host: invocation.delegate?.name ?? host, id }];
  const effect = given
    ? factsEffect(action, given)
    : isFactModule(action)
      ? pendingFactsEffect(action, args.values, factNeeds())
      : undefined;
  if (effect?.kind === 'facts') {
    // The task's own conditions already see its facts.
    const facts = effect.change(step.run.fleet.stateOf(host).facts);
    const injectsAll = draft.scope.place.session.project.config.get('INJECT_FACTS_AS_VARS');
    draft.scope = draft.scope.with(...factTiers(facts, injectsAll));
  }
  const judged = judgeResult(given ?? new Unknown(needs), draft, invocation.attempt);
  if (judged.fault) draft.fail(judged.fault);

  const { proviso } = invocation;
  const loaded = action === SOPS_LOADER && !given ? possibleEffects(invocation, args, needs) : NO_EFFECTS;
  return outcomeOf(invocation, judged, effect ? [effect] : loaded, proviso);
}

function includeResult(action: string, args: Dict): Dict {
  if (action !== 'include_tasks') return Dict.of({ include_args: args, changed: false });
  return Dict.of({
    include: args.get('file') ?? args.get('_raw_params') ?? null,
    include_args: new Dict(),
    changed: false,
  });
}

function decide(invocation: Invocation, local: LocalAction | undefined, args: Arguments): Outcome {
  const { payload, draft, doubt, proviso } = invocation;
  const goesOn = invocation.step.run.policy.onFailure === 'go-on';
  if (draft.isClean && doubt.length === 0) {
    if (isInclude(payload.action)) {
      const result = includeResult(payload.action, args.values);
      return {
        invocation,
        result,
        failed: false,
        changed: false,
        effects: NO_EFFECTS,
        proviso: mergeNeeds(proviso, draft.proviso),
      };
    }
    const outcome = local ? performLocally(invocation, local, args) : performRemotely(invocation, args);
    if (outcome && !(goesOn && payload.status === 'failed')) return outcome;
  }
  const isFailure = draft.faults.length > 0 && doubt.length + proviso.length === 0;
  if (isFailure && !goesOn) return failed(invocation);
  payload.status = isFailure ? 'failed' : 'deferred';
  payload.needs = isFailure ? NO_NEEDS : [doubt, draft.needs, proviso, draft.proviso].reduce(mergeNeeds);
  // Where the host goes on, what a failed task would have set is unknown, so that its readers are not blamed too.
  const outcome = deferred(invocation, args, isFailure ? [invocation.resultNeed()] : payload.needs);
  return { ...outcome, failed: isFailure };
}

/** A task that stands for those of a role or file that cannot be read. */
function unopened(invocation: Invocation, needs: readonly Need[]): Outcome {
  const { payload, draft, step, doubt, proviso } = invocation;
  const { inline } = draft.task.action;
  Object.assign(payload, { status: 'deferred', needs: [needs, doubt, proviso].reduce(mergeNeeds), args: inline });
  if (!step.run.live) payload.preview = previewPayload(invocation, { slots: inline });
  return { invocation, result: new Unknown(needs), failed: false, changed: false, effects: [anythingMayBeSet(needs)] };
}

/** Defers a payload that rests on an unopened source, and gives a preview to one that does not say everything. */
function conclude(invocation: Invocation, fields: Fields): void {
  const { payload, draft, step } = invocation;
  const { session } = step.run.fleet;
  const proviso = mergeNeeds(mergeNeeds(invocation.proviso, draft.proviso), step.run.fleet.provisoOf(payload.host));
  if (proviso.length > 0 && payload.status !== 'failed') {
    if (payload.status === 'skipped') payload.preview = skippedPreview();
    payload.status = 'deferred';
    payload.needs = mergeNeeds(payload.needs, proviso);
  }
  const isMasked = (): boolean =>
    !session.reveal && (holdsSecret(payload.args ?? null) || holdsSecret(payload.content ?? null));
  const isPastLimit = draft.faults.some(({ code }) => code === 'limit');
  if (
    step.run.live ||
    payload.preview ||
    isPastLimit ||
    payload.status === 'skipped' ||
    (payload.status === 'ready' && !isMasked())
  )
    return;
  payload.preview = previewPayload(invocation, fields);
  if (payload.status === 'deferred') payload.needs = mergeNeeds(payload.needs, payload.preview.gaps.needs);
}

function performFields(invocation: Invocation): Outcome {
  const { payload, draft, step } = invocation;
  const local = LOCAL_ACTIONS.get(payload.action);
  payload.local = local !== undefined;
  const { faults } = draft;
  const fields = evaluateFields(invocation, local);
  // After a fault in its condition, nothing says that the task would have run.
  if (faults.length > 0) draft.faults = faults;
  const { scope } = draft;
  const outcome = decide(invocation, local, fields.args);
  const afterwards = draft.scope;
  draft.scope = scope;
  conclude(invocation, fields);
  draft.scope = afterwards;
  const shown = payload.status === 'deferred' ? payload.preview?.args : undefined;
  const write =
    local || payload.status === 'failed'
      ? undefined
      : controllerWriteOf(
          payload.action,
          shown ?? fields.args.values,
          fields.reach,
          step.run.fleet.playbookFolder,
          invocation.hasUnknownDelegate,
        );
  outcome.args = fields.args;
  if (write) outcome.effects = [...outcome.effects, { kind: 'write', write }];
  return outcome;
}

/** Evaluates the rest of an invocation, and fills in its payload. */
export function perform(invocation: Invocation): Outcome {
  const { payload, draft, delegate, refutedBy } = invocation;
  const needs = draft.task.unopened;
  const outcome =
    refutedBy !== undefined ? skipped(invocation) : needs ? unopened(invocation, needs) : performFields(invocation);
  payload.faults = draft.faults;
  const isDelegated = delegate !== undefined || invocation.hasUnknownDelegate;
  if (outcome.effects.length === 0 || !isDelegated || !flagOf(draft, 'delegate_facts')) return outcome;
  // Any host may get the variables, and so none surely does.
  const effects = delegate
    ? outcome.effects
    : amendedEffects(outcome.effects, ({ source }) => ({ raw: new Unknown(draft.needs), source }));
  return { ...outcome, effects: effects.map((effect) => ({ ...effect, to: delegate?.name ?? ANY_HOST })) };
}
