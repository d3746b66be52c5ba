import type { Source } from '../../diagnostics/diagnostic.js';
import { type Batch, needsOfCourse, type Position } from './batch.js';
import type { Runner } from './runner.js';

const MAY_RESUME = {
  code: 'unsupported',
  message: 'Ansible may take a failed host back to tasks that it has missed, so the rest of its play is deferred',
  hint: 'Use `ignore_errors`, `ignore_unreachable` or a `rescue`.',
} as const;

/** Whether the host was lost at the task before, and is still among those that go through this list of tasks. */
function hasMissedNothing({ halt, setback }: Runner, { run }: Batch, { path }: Position): boolean {
  const list = path.slice(0, path.lastIndexOf('.') + 1);
  return halt === 'unreachable' && setback?.steps === run.steps - 1 && setback.position.path.startsWith(list);
}

/**
 * Every host is back for the next play. Within this one, a host that failed at its top level stays out, and any other
 * goes on from where it stopped (clear-host-errors-within-a-play). Under `force_handlers`, every host may go on.
 */
export function clearHostErrors(batch: Batch, position: Position, source: Source): void {
  for (const runner of batch.runners.filter(({ isOut }) => isOut)) {
    const isAtTopLevel = !batch.forcesHandlers && (runner.setback?.position.nesting ?? 0) < 2;
    const isOver = runner.halt !== 'unreachable' && isAtTopLevel;
    if (!isOver && !hasMissedNothing(runner, batch, position)) {
      runner.beginDoubt(batch.scopes, needsOfCourse(runner, position, source));
      batch.run.fleet.session.project.warn({ ...MAY_RESUME, source });
    }
    if (runner.halt !== undefined) runner.halt = isOver ? 'ended' : undefined;
    runner.isOut = false;
    batch.unlisted.add(runner);
  }
  batch.countedFailures.clear();
  batch.rosterChanged();
}
