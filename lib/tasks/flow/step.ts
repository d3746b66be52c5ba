import { checkLimit } from '../../diagnostics/budget.js';
import { mergeAllNeeds, mergeNeeds, type Need, NO_NEEDS } from '../../diagnostics/unknown.js';
import { addProviso, observed } from '../../eval/session.js';
import { Unknown } from '../../formats/source-values.js';
import type { Host } from '../../project/inventory/index.js';
import type { Task } from '../../project/playbook/nodes.js';
import { isInclude } from '../../project/playbook/task.js';
import type { Value } from '../../python/values.js';
import { Draft } from '../draft.js';
import { ANY_HOST, announceFacts, applyEffect, type Effect } from '../effects.js';
import { flagAsWritten, flagOf } from '../fields/keywords.js';
import { applyNoLog } from '../fields/no-log.js';
import type { Invocation } from '../invocation.js';
import { Blocked } from '../live/questions.js';
import { anythingMayBeSet, hasFailedLate, type Outcome } from '../outcome.js';
import { type Mishap, mishapOf } from '../recap.js';
import { type Step, type Walk, withoutPause } from '../run.js';
import { runTask, type TaskOutcome } from '../task.js';
import { type Batch, beginStep, hostOf, type Position } from './batch.js';
import { faultInScheduling } from './early-keywords.js';
import { checkFailPercentage, describeFailure, failEveryone, failHost, failWithTheOne } from './failures.js';
import { Includes } from './includes.js';
import { notifyHandlers } from './notify.js';
import { type Runner, underDoubt } from './runner.js';

/** These run for the first host alone, although only it gets their result. */
const RUNS_ONCE = new Set(['add_host', 'pause']);

interface Failure {
  readonly runner: Runner;
  readonly invocation: Invocation;
  readonly result: Value;
}

/** What came of the task for one host. */
interface Report {
  readonly outcome: TaskOutcome;
  readonly mishap: Mishap | undefined;
  /** Those who get its result and its facts. */
  readonly receivers: readonly string[];
}

/** A task that a fact may fail is, before a `rescue`, the playbook's way of branching on that fact. */
function needsOfGuard({ payload, draft, step }: Invocation): readonly Need[] {
  const { action, status } = payload;
  if (status !== 'deferred' || flagAsWritten(step.task, 'ignore_errors')) return NO_NEEDS;
  const needs =
    action === 'include_vars' ? draft.needs : action === 'assert' || action === 'fail' ? payload.needs : NO_NEEDS;
  return needs.filter(({ kind }) => kind === 'facts');
}

/** One task for all the hosts that reach it together. */
class TaskStep {
  readonly #effects: [Effect, readonly string[]][] = [];
  readonly #failures: Failure[] = [];
  readonly #includes: Includes | undefined;
  /** Even this takes everyone under `any_errors_fatal` and `run_once` (ignored-loss-takes-everyone). */
  #hasIgnoredLoss = false;
  #ignored: Set<Runner> | undefined;
  /** These go on, but take the others along as a failure would (late-failure-takes-the-others). */
  readonly #failedLate: Runner[] = [];

  constructor(
    private readonly batch: Batch,
    private readonly step: Step,
    private readonly position: Position,
    private readonly first: Host,
  ) {
    this.#includes = isInclude(step.task.action.name) ? new Includes(batch, step, position) : undefined;
  }

  /** @param receivers With `run_once`: those who get the result and the facts of the one host that runs it. */
  *runFor(runners: readonly Runner[], receivers?: readonly string[]): Walk {
    const { step } = this;
    const { live, listener, fleet } = step.run;
    const task = (runner: Runner): Walk<TaskOutcome> => runTask(step, hostOf(this.batch, runner), runner.doubt);
    if (live) {
      // Hosts finish in any order, and what they leave is noted in the play's.
      const works = runners.map((runner) => [runner.name, this.#awaited(runner, task(runner), receivers)] as const);
      const reports = yield* live.together(new Map(works));
      for (const runner of runners) this.#note(runner, reports.get(runner.name) as Report);
      return;
    }
    const run = (runner: Runner): TaskOutcome =>
      observed(fleet.session, listener.observerFor?.(step.task, runner.name), () => withoutPause(task(runner)));
    // Noting an include loads its role, whose variables the next host must not see yet (public-role-for-several-hosts).
    const ahead = this.#includes && runners.map(run);
    for (const [index, runner] of runners.entries())
      this.#note(runner, this.#report(runner, ahead?.[index] ?? run(runner), receivers));
  }

  *#awaited(runner: Runner, task: Walk<TaskOutcome>, receivers: readonly string[] | undefined): Walk<Report> {
    const report = this.#report(runner, yield* task, receivers);
    // Whether a failure is ignored must not be guessed.
    const { mishap } = report;
    const needs = mishap ? mergeNeeds(mishap.outcome.invocation.draft.needs, mishap.needs) : NO_NEEDS;
    if (needs.length > 0) throw new Blocked(needs);
    return report;
  }

  /** Makes known at once how the task went for one host. It changes nothing that another host could read. */
  #report(runner: Runner, outcome: TaskOutcome, receivers: readonly string[] = [runner.name]): Report {
    const { step } = this;
    const mishap = step.run.policy.onFailure === 'halt' ? mishapOf(outcome) : undefined;
    step.run.recap?.count(step, runner.name, outcome, mishap);
    if (step.run.listener.facts && !mishap)
      for (const effect of outcome.invocations.flatMap(({ effects }) => effects))
        announceFacts(effect, receivers, step.run);
    return { outcome, mishap, receivers };
  }

  #note(runner: Runner, { outcome, mishap, receivers }: Report): void {
    const { batch, step } = this;
    const { register, source } = step.task;
    runner.invocations += outcome.invocations.length + 1;
    checkLimit('hostTasks', runner.invocations);
    this.#noteFailure(runner, outcome, mishap);
    // An item that changes the inventory is known to have done so only after it has notified (inventory-loop-notifies-late).
    let loopChanged = outcome.invocations.some(({ changed, changedEarly = changed }) => changedEarly === true);
    for (const each of outcome.invocations) {
      const { invocation } = each;
      if (!mishap) this.#noteEffects(runner, each, receivers);
      if (!mishap) notifyHandlers(batch, runner, each, loopChanged);
      loopChanged ||= each.changed === true;
      if (invocation.refutedBy === undefined || invocation.proviso.length > 0) this.#noteRoleWork(runner, invocation);
      const isShown = this.#includes ? this.#includes.add(runner, each) : true;
      if (isShown) emit(invocation);
    }
    if (register === undefined) return;
    const proviso = mergeAllNeeds(outcome.invocations.map((each) => each.proviso ?? NO_NEEDS));
    const definitions = new Map([[register, { raw: outcome.result(), source, isData: true, proviso }]]);
    this.#effects.push([{ kind: 'define', layer: 'set-fact', definitions }, receivers]);
  }

  /** While its doubt lasts, the host is either not here or has run the task. Afterwards, either may hold. */
  #noteEffects(runner: Runner, { effects, effectsIfReached }: Outcome, receivers: readonly string[]): void {
    const isOwn = receivers.length === 1 && effects.every(({ to }) => to === undefined);
    const now = effectsIfReached && isOwn ? effectsIfReached : effects;
    for (const effect of now) this.#effects.push([effect, receivers]);
    if (now === effects) return;
    runner.afterDoubt(() => {
      for (const effect of effects) applyEffect(effect, receivers, this.step.run);
    });
  }

  #noteRoleWork(runner: Runner, invocation: Invocation): void {
    const doubt = mergeNeeds(invocation.doubt, invocation.proviso);
    const identity = this.step.task.inherited.roleUse?.role.identity;
    const work = identity === undefined ? undefined : this.batch.roleWork.get(identity);
    if (work && work.get(runner)?.length !== 0)
      work.set(runner, doubt.length === 0 ? doubt : mergeNeeds(work.get(runner) ?? [], doubt));
  }

  #noteFailure(runner: Runner, outcome: TaskOutcome, mishap: Mishap | undefined): void {
    const mayHaveFailed = ({ failed, result }: Outcome): boolean => failed || result instanceof Unknown;
    if (this.step.run.policy.onFailure === 'go-on' && outcome.invocations.some(mayHaveFailed)) runner.stumbles++;
    if (this.position.rescued && this.step.run.policy.onFailure === 'halt')
      for (const { invocation } of outcome.invocations)
        runner.beginDoubt(this.position.rescued, needsOfGuard(invocation));
    if (!mishap) {
      if (this.step.run.policy.onFailure === 'halt' && outcome.invocations.some(hasFailedLate))
        this.#failedLate.push(runner);
      return;
    }
    if (mishap.needs.length > 0) this.#noteDoubtfulFailure(runner, mishap);
    this.#hasIgnoredLoss ||= mishap.isIgnored && mishap.kind === 'unreachable' && mishap.needs.length === 0;
    if (mishap.isIgnored) {
      this.#ignored = (this.#ignored ?? new Set()).add(runner);
      return;
    }
    // If the task was not to run after all, the host has not failed.
    const { proviso } = mishap.outcome.invocation;
    if (proviso.length > 0) this.#effects.push([{ kind: 'proviso', layer: 'set-fact', needs: proviso }, [runner.name]]);
    const isLost = mishap.kind === 'unreachable';
    if (isLost) {
      if (runner.isOut) this.batch.countedTwice.add(runner);
      [runner.halt, runner.isOut] = ['unreachable', true];
      runner.setback = { position: this.position, steps: this.step.run.steps };
      this.batch.rosterChanged();
    }
    this.#failures.push({ runner, invocation: mishap.outcome.invocation, result: isLost ? null : outcome.result() });
  }

  /** Where it is not known whether a failure is ignored, the host may go on, be rescued, or be out of the run. */
  #noteDoubtfulFailure(runner: Runner, { kind, needs }: Mishap): void {
    const { rescued } = this.position;
    if (kind === 'failed' && rescued) runner.beginDoubt(rescued, needs);
    else this.#effects.push([anythingMayBeSet(needs), [runner.name]]);
  }

  #applyEffects(): void {
    // What one host may do to any other, every host may, so it is said once.
    const first = this.#effects.find(([{ to }]) => to === ANY_HOST)?.[1];
    for (const [effect, receivers] of this.#effects) {
      if (effect.to === ANY_HOST && receivers !== first) continue;
      applyEffect(effect, receivers, this.step.run);
      this.#noteAddedHosts(effect);
    }
  }

  #noteAddedHosts(effect: Effect): void {
    const { batch } = this;
    if (effect.kind === 'inventory' && effect.addedHost !== undefined) {
      batch.added.names.add(effect.addedHost);
      batch.rosterChanged();
    } else if (effect.kind === 'groups' && effect.newHosts) {
      batch.added.needs = mergeNeeds(batch.added.needs, effect.newHosts.needs);
      batch.rosterChanged();
    }
  }

  /** @param others With `run_once`: the hosts that fail with the one that ran it. */
  *finish(others?: readonly Runner[]): Walk {
    const { batch, step, position } = this;
    this.#applyEffects();
    for (const { runner, invocation, result } of this.#failures) {
      if (runner.halt === 'unreachable') continue;
      if (position.isRescued) describeFailure(batch, invocation, result, this.first);
      failHost(batch, runner, position);
      failWithTheOne(batch, others ?? [], position, !flagAsWritten(step.task, 'ignore_errors'));
    }
    const hasGoneWrong = this.#failures.length + this.#failedLate.length > 0 || this.#hasIgnoredLoss;
    if (hasGoneWrong) {
      const { task, run } = step;
      const endsAll =
        flagAsWritten(task, 'any_errors_fatal') ?? run.fleet.session.project.config.get('ANY_ERRORS_FATAL');
      const culprits = new Set([...this.#failures.map(({ runner }) => runner), ...this.#failedLate]);
      const isLost = this.#hasIgnoredLoss || [...culprits].some(({ halt }) => halt === 'unreachable');
      const takesAll = endsAll || RUNS_ONCE.has(task.action.name as string) || (isLost && others !== undefined);
      if (takesAll && !flagAsWritten(task, 'ignore_errors')) failEveryone(batch, position, culprits);
    }
    if (hasGoneWrong || batch.hasSpared) checkFailPercentage(batch, position, step.task.source, this.#ignored);
    if (this.#includes) yield* this.#includes.follow();
  }
}

export function emit(invocation: Invocation): void {
  applyNoLog(invocation);
  invocation.step.run.listener.payload(invocation.payload, invocation.step);
}

export function* runStep(batch: Batch, task: Task, runners: readonly Runner[], position: Position): Walk {
  const step = beginStep(batch, task, position);
  const firstHost = hostOf(batch, runners[0] as Runner);
  const work = new TaskStep(batch, step, position, firstHost);
  const runsOnce = RUNS_ONCE.has(task.action.name as string);
  const fault = faultInScheduling(task, runsOnce, () => batch.scopes.scope(firstHost, task.inherited));
  if (fault && runners[0]?.doubt.length === 0) batch.run.policy.onFatal(fault);
  const [first] = task.inherited.settings.has('run_once') || runsOnce ? runners : [];
  const draft = first && new Draft(task, batch.scopes.scope(firstHost, task.inherited));
  const isOnce = draft && flagOf(draft, 'run_once');
  if (draft?.proviso.length) addProviso(batch.run.fleet.session, 'variables', draft.proviso);
  if (first && (isOnce || runsOnce)) {
    // Its outcome is that of the whole batch, even of hosts that are elsewhere in the play (generated-flow).
    const sharing = isOnce ? batch.runners.filter(({ halt }) => halt !== 'unreachable') : [first];
    yield* work.runFor(
      [first],
      sharing.map(({ name }) => name),
    );
    yield* work.finish(sharing.filter((runner) => runner !== first));
  } else if (draft?.needs.length) {
    yield* underDoubt(new Map(runners.map((runner) => [runner, draft.needs])), () => runEach(work, runners));
  } else {
    yield* runEach(work, runners);
  }
}

function* runEach(work: TaskStep, runners: readonly Runner[]): Walk {
  yield* work.runFor(runners);
  yield* work.finish();
}
