import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { Unreadable } from './stored-record.js';

const HOSTS_NAMED = 5;

/** Why an answer went without facts that the cache has under a host's name. */
export type Gap = Unreadable | 'expired' | 'other-machine';

const WARNINGS: Readonly<Record<Gap, Diagnostic>> = {
  expired: {
    code: 'not-found',
    message: 'have expired',
    hint: 'Gather them again, or raise VARFORGE_FACT_TTL before storing them.',
  },
  'other-machine': {
    code: 'not-found',
    message: 'belong to another machine of the same name, and are not used',
    hint: 'Store facts for this inventory, as with `varforge facts import DIR -i INVENTORY`.',
  },
  damaged: { code: 'syntax', message: 'are damaged', hint: 'Store them again, or run `varforge facts delete`.' },
  newer: { code: 'unsupported', message: 'are stored in a newer format', hint: 'Upgrade Varforge.' },
};

/** One warning for all the hosts that have the same gap. */
export function gapWarnings(gaps: ReadonlyMap<string, Gap>): Diagnostic[] {
  return Object.entries(WARNINGS).flatMap(([gap, warning]) => {
    const hosts = [...gaps.keys()].filter((host) => gaps.get(host) === gap).sort();
    if (hosts.length === 0) return [];
    const others = hosts.length > HOSTS_NAMED ? ` and ${hosts.length - HOSTS_NAMED} more` : '';
    const named = `${hosts.slice(0, HOSTS_NAMED).join(', ')}${others}`;
    return { ...warning, message: `the cached facts of ${named} ${warning.message}` };
  });
}
