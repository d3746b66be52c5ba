import { VarforgeError } from '../diagnostics/errors.js';
import type { Dict } from '../python/dict.js';
import type { Delivery, HostAddresses } from './source.js';

const INSTANCES_NAMED = 3;

/** A machine as a cloud API describes it. */
export interface CloudInstance {
  readonly id: string;
  /** What else an inventory might call it: addresses, DNS names, a Name tag. */
  readonly aliases: readonly (string | undefined)[];
  readonly facts: Dict;
  /** Epoch milliseconds. */
  readonly observedAt: number;
}

/**
 * A host is the machine that its `ansible_host` names, or else its own name. Where several machines fit, the host
 * fails: another machine's facts would be worse than none.
 */
export function matchInstances(instances: readonly CloudInstance[], hosts: HostAddresses): Delivery[] {
  const byAlias = indexByAlias(instances);
  const named = (alias: string | undefined): CloudInstance[] => byAlias.get(alias?.toLowerCase() ?? '') ?? [];
  const unmatched = new Set(instances);
  const deliveries: Delivery[] = [];
  for (const [host, address] of hosts) {
    const candidates = bestFit(named(address), named(host));
    for (const instance of candidates) unmatched.delete(instance);
    if (candidates.length > 0) deliveries.push(deliveryTo(host, candidates));
  }
  return [...deliveries, ...[...unmatched].map(({ id }) => ({ origin: id, open: async () => undefined }))];
}

function indexByAlias(instances: readonly CloudInstance[]): Map<string, CloudInstance[]> {
  const byAlias = new Map<string, CloudInstance[]>();
  for (const instance of instances) {
    for (const alias of new Set([instance.id, ...instance.aliases].map((name) => name?.toLowerCase()))) {
      if (!alias) continue;
      if (!byAlias.has(alias)) byAlias.set(alias, []);
      byAlias.get(alias)?.push(instance);
    }
  }
  return byAlias;
}

/** Private addresses repeat across networks, and then the name decides. */
function bestFit(byAddress: CloudInstance[], byName: CloudInstance[]): CloudInstance[] {
  const byBoth = byAddress.filter((instance) => byName.includes(instance));
  return [byBoth, byAddress].find(({ length }) => length > 0) ?? byName;
}

function deliveryTo(host: string, candidates: readonly CloudInstance[]): Delivery {
  return {
    origin: host,
    async open() {
      const [only, another] = candidates;
      if (only && !another) return { host, facts: only.facts, observedAt: only.observedAt, isPolled: true };
      const ids = candidates.slice(0, INSTANCES_NAMED).map(({ id }) => id);
      throw new VarforgeError('conflict', `${host} fits ${candidates.length} machines, such as ${ids.join(', ')}`, {
        hint: "Set the host's ansible_host, or narrow the source with filters.",
      });
    },
  };
}
