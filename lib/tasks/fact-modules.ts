import type { Need } from '../diagnostics/unknown.js';
import { withoutSecrets } from '../eval/finalize.js';
import { lastPart } from '../formats/plugin-names.js';
import type { FactDoubt, HostFacts } from '../hosts/host-facts.js';
import { factKey, isFactName, isSetupFact } from '../hosts/setup-facts.js';
import { Dict } from '../python/dict.js';
import { matchesWildcard } from '../python/fnmatch.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';
import type { Effect } from './effects.js';

const GATHERS = /^(?:(?:ansible\.windows\.)?setup|gather_facts)$/;

/** The facts of the modules whose names for them do not start with `ansible_`. */
const OWN_FACTS = new Map([
  ['package_facts', /^packages$/],
  ['service_facts', /^services$/],
  ['mount_facts', /^(?:mount_points|aggregate_mounts)$/],
  ['listen_ports_facts', /^(?:tcp|udp)_listen$/],
  ['getent', /^getent_/],
  ['deploy_helper', /^deploy_helper$/],
]);

export function isFactModule(action: string): boolean {
  return GATHERS.test(action) || action.endsWith('_facts') || OWN_FACTS.has(lastPart(action));
}

/** What a result says of its host. */
export function factsEffect(action: string, result: Dict): Effect | undefined {
  const given = result.get('ansible_facts');
  const gathers = action === 'gather_facts';
  if (!(given instanceof Dict) && !gathers) return undefined;
  const facts = given instanceof Dict ? given : new Dict();
  const change = (known: HostFacts): HostFacts => (gathers ? known.withGathered(facts) : known.with(facts));
  return { kind: 'facts', change, saved: facts.size > 0 ? facts : undefined, isFromModule: true };
}

function filtersOf(args: Dict | undefined): string[] {
  const filter: Value = withoutSecrets(args?.get('filter') ?? []);
  return (Array.isArray(filter) ? filter : toText(filter).split(',')).map(toText).filter((pattern) => pattern !== '*');
}

/**
 * A fact module has no result. Facts that are known keep their values, as they do when a play gathers, except
 * those that the task is plainly there to read again: the module's own, and those that a `filter` names.
 */
export function pendingFactsEffect(action: string, args: Dict | undefined, needs: readonly Need[]): Effect {
  const database = action.endsWith('getent') ? args?.get('database') : undefined;
  const ownNames = OWN_FACTS.get(lastPart(action));
  const own = (name: string): boolean =>
    typeof database === 'string' ? name === `getent_${database}` : (ownNames?.test(name) ?? false);
  const filters = GATHERS.test(action) ? filtersOf(args) : [];
  const isFiltered = (name: string): boolean =>
    filters.some((pattern) => matchesWildcard(name, pattern) || matchesWildcard(factKey(name), pattern));
  const isGathered = (name: string): boolean =>
    GATHERS.test(action) && isSetupFact(name) && (filters.length === 0 || isFiltered(name));
  const doubt: FactDoubt = {
    needs,
    isGathering: action === 'gather_facts',
    covers: (name) => isFactName(name) || own(name),
    returns: (name) => (name.startsWith('ansible_') ? isGathered(name) : own(name)),
    replaces: (name) => own(name) || isFiltered(name),
  };
  return { kind: 'facts', change: (known) => known.awaiting(doubt), awaited: doubt };
}
