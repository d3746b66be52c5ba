import type { VarforgeError } from '../../diagnostics/errors.js';
import type { Comparison } from './comparison.js';
import { PayloadCauses, type WalkAgain } from './payload-causes.js';
import type { PayloadLog } from './payload-log.js';
import { PayloadComparison } from './payloads.js';
import { comparePlays } from './plays.js';
import { onBoth, type Sides } from './sides.js';

/** @returns Whether a fault that stops the run comes or goes. */
function compareFaults(logs: Sides<PayloadLog>, { changes }: Comparison): boolean {
  const isAmong = (fault: VarforgeError, { fatal }: PayloadLog): boolean =>
    fatal.some(({ message }) => message === fault.message);
  const own = onBoth(logs, ({ fatal }, side) => fatal.filter((fault) => !isAmong(fault, logs[1 - side] as PayloadLog)));
  const hosts = logs.flatMap(({ byHost }) => [...byHost.keys()]);
  for (const [side, faults] of own.entries()) {
    for (const fault of faults) {
      const { source, message } = fault;
      const errors = { [side === 0 ? 'beforeError' : 'afterError']: fault.toDiagnostic() };
      changes.add(hosts, `fatal ${side} ${source} ${message}`, () => ({
        kind: 'flow',
        name: 'the playbook stops',
        source,
        ...errors,
      }));
    }
  }
  return own.flat().length > 0;
}

/**
 * Compares two walks of one playbook.
 * @param skippedHosts Those that only one side has.
 */
export function compareWalks(
  logs: Sides<PayloadLog>,
  skippedHosts: ReadonlySet<string>,
  comparison: Comparison,
  walkAgain: WalkAgain,
): void {
  // All that lies behind such a fault would seem to come or go, and bury it.
  if (compareFaults(logs, comparison)) return;
  comparePlays(
    onBoth(logs, ({ plays }) => plays),
    comparison,
  );
  const byHost = onBoth(logs, (log) => log.byHost);
  const payloads = new PayloadComparison(comparison);
  for (const host of new Set([...byHost[1].keys(), ...byHost[0].keys()]))
    if (!skippedHosts.has(host))
      payloads.compare(
        host,
        onBoth(byHost, (side) => side.get(host) ?? []),
      );
  new PayloadCauses(byHost, comparison).trace(payloads.changed, walkAgain);
}
