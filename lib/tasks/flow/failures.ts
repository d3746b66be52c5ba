import type { Diagnostic, Source } from '../../diagnostics/diagnostic.js';
import { addProviso } from '../../eval/session.js';
import type { Host } from '../../project/inventory/index.js';
import type { Value } from '../../python/values.js';
import type { Invocation } from '../invocation.js';
import { type Batch, needsOfCourse, type Position } from './batch.js';
import { describeTask } from './failed-task.js';
import type { Runner } from './runner.js';

/** It counts as failed from now on, whatever it still runs. */
export function countOut(batch: Batch, runner: Runner): void {
  runner.isOut = true;
  batch.countedFailures.add(runner);
}

/** Forced handlers count only where the host has notified one (max-fail-percentage-with-forced-handlers). */
function hasMoreAfterFailing({ forcesHandlers, notifications }: Batch, runner: Runner, position: Position): boolean {
  return position.hasAlways || (forcesHandlers && !position.inHandler && notifications.awaits(runner));
}

/** Halts a host until a `rescue` takes it, or for good. */
export function failHost(batch: Batch, runner: Runner, position: Position): void {
  const { isRescued } = position;
  runner.setback = { position, steps: batch.run.steps };
  runner.halt = 'failing';
  [runner.isRescuable, runner.missedSections] = [isRescued, 0];
  if (isRescued) return;
  runner.isOut = true;
  if (!hasMoreAfterFailing(batch, runner, position)) batch.countedFailures.add(runner);
  batch.rosterChanged();
}

/**
 * Gives a `rescue` its `ansible_failed_task` and `ansible_failed_result`.
 * @param first The first host that met the task.
 */
export function describeFailure({ run }: Batch, invocation: Invocation, result: Value, first: Host): void {
  const { task } = invocation.step;
  const layer = run.fleet.layerToChange(invocation.host.name, 'set-fact');
  layer.define('ansible_failed_task', { raw: describeTask(invocation, first), source: task.source, isData: true });
  layer.define('ansible_failed_result', { raw: result, source: task.source, isData: true });
}

/** A host fails where it is, which may be elsewhere than the task that takes it along (failure-takes-waiting-hosts). */
function takeAlong(batch: Batch, runner: Runner, position: Position, times: number): void {
  const awaitsRescue = runner.halt === 'failing' && runner.isRescuable && runner.setback?.steps !== batch.run.steps;
  if (awaitsRescue && runner.setback) {
    runner.missedSections += times;
    runner.setback = { ...runner.setback, steps: batch.run.steps };
  } else if (runner.halt === undefined || runner.halt === 'role-ended') {
    failHost(batch, runner, runner.waitsAt ?? position);
    runner.missedSections = times - 1;
  }
}

/** `any_errors_fatal`: the other hosts fail with it. They run a `rescue` too, but count as failed (any-errors-fatal-rescued). */
export function failEveryone(batch: Batch, position: Position, culprits: ReadonlySet<Runner>): void {
  for (const runner of batch.runners.filter((each) => !culprits.has(each))) {
    takeAlong(batch, runner, position, 1);
    if (runner.halt === 'failing') countOut(batch, runner);
  }
  batch.rosterChanged();
  const lost = [...culprits].filter(({ halt }) => halt === 'unreachable');
  for (const runner of lost) batch.countedTwice.add(runner);
  const allFail = [...culprits].every(({ halt }) => halt === 'failing');
  if (!position.isRescued && allFail) batch.stop = 'playbook';
}

/**
 * `run_once`: the other hosts fail twice, once with the host that ran it and once as under `any_errors_fatal`. So they
 * miss the `rescue`, or else the `always`, of the task's own block (run-once-fails-in-nested-blocks).
 * @param isFatal A template under `ignore_errors` spares them the second time (run-once-fails-under-a-template).
 */
export function failWithTheOne(batch: Batch, others: readonly Runner[], position: Position, isFatal: boolean): void {
  for (const runner of others) {
    takeAlong(batch, runner, position, isFatal ? 2 : 1);
    if (isFatal) countOut(batch, runner);
    else batch.unlisted.add(runner);
  }
  if (others.length > 0) batch.rosterChanged();
}

/** For a course that Ansible takes by rules which are not followed here. What comes after is provisional. */
export function doubtTheRest(
  { run }: Batch,
  runner: Runner,
  position: Position,
  warning: Diagnostic & { source: Source },
): void {
  const { session } = run.fleet;
  addProviso(session, 'flow', needsOfCourse(runner, position, warning.source));
  session.project.warn(warning);
}

const STOPS_MIDWAY = {
  code: 'unsupported',
  message:
    'max_fail_percentage is passed while hosts have a rescue, an always or forced handlers left, of which Ansible runs only some, so the rest is provisional',
} as const;

/** @param spared Those whose failure of this task is ignored. They go on to the next (ignored-failure-outlasts-the-limit). */
export function checkFailPercentage(
  batch: Batch,
  position: Position,
  source: Source,
  spared?: ReadonlySet<Runner>,
): void {
  const { runners, maxFailPercentage, countedFailures } = batch;
  if (maxFailPercentage === undefined || (100 * countedFailures.size) / runners.length <= maxFailPercentage) return;
  const hasMoreToRun = (runner: Runner): boolean => {
    const { halt, waitsAt, isRescuable } = runner;
    if (halt !== undefined && halt !== 'failing') return false;
    const hasRescue = (halt === 'failing' && isRescuable) || position.isRescued || waitsAt?.isRescued === true;
    return hasRescue || hasMoreAfterFailing(batch, runner, position);
  };
  batch.hasSpared = spared !== undefined;
  const unfinished = runners.find(hasMoreToRun);
  if (unfinished) doubtTheRest(batch, unfinished, position, { ...STOPS_MIDWAY, source });
  for (const runner of runners) {
    if (runner.halt === undefined && !spared?.has(runner)) failHost(batch, runner, runner.waitsAt ?? position);
    if (runner.halt === 'failing') runner.isOut = true;
  }
  batch.rosterChanged();
  batch.stop = 'playbook';
}
