import { mergeNeeds, type Need, NO_NEEDS } from '../../diagnostics/unknown.js';
import type { Walk } from '../run.js';
import type { Batch, Position } from './batch.js';
import { type Runner, running, underDoubt } from './runner.js';

/**
 * Runs notified handlers in the order in which they are defined.
 * @param doubts For a host that may not flush here: its handlers may also still be waiting afterwards.
 */
export function* flushHandlers(
  batch: Batch,
  runners: readonly Runner[],
  position: Position,
  doubts: ReadonlyMap<Runner, readonly Need[]> = new Map(),
): Walk {
  const { notifications } = batch;
  const seen = new Map<string, number>();
  for (const handler of notifications.all) {
    const present = running(runners);
    notifications.resolveNames(present);
    const notified = notifications.take(handler, present);
    if (notified.size === 0) continue;
    for (const [runner, own] of notified) {
      const doubt = doubts.get(runner) ?? NO_NEEDS;
      notified.set(runner, mergeNeeds(own, doubt));
      if (doubt.length > 0) notifications.add(handler, runner, mergeNeeds(own, doubt));
    }
    // Its position in the list could change, since results decide which roles are included.
    const repeat = (seen.get(handler.source) ?? 0) + 1;
    seen.set(handler.source, repeat);
    const path = `${position.path}.h(${handler.source}${repeat > 1 ? `,${repeat}` : ''})`;
    yield* underDoubt(notified, (hosts) => batch.walk([handler], hosts, { ...position, path, inHandler: true }));
  }
}
