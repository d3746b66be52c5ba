import { forEachHost } from '../facts/bulk.js';
import { updateFacts } from '../facts/update.js';
import type { Machine } from '../hosts/machine.js';
import type { Dict } from '../python/dict.js';
import type { Backend } from './backend.js';
import { type FactAddress, openFactCache } from './fact-address.js';

/** Facts that a task set or a module returned. */
export interface FactUpdate {
  readonly host: string;
  /** From `Fleet.machineOf`. */
  readonly machine: Machine;
  readonly facts: Dict;
}

/**
 * Writes each host once, with its later updates over its earlier ones.
 * @param observedAt Epoch milliseconds. With it, saving the same updates again undoes and renews nothing.
 */
export async function saveFacts(
  updates: readonly FactUpdate[],
  address: FactAddress,
  backend: Backend,
  observedAt?: number,
): Promise<void> {
  if (updates.length === 0) return;
  const byHost = new Map<string, FactUpdate>();
  for (const update of updates) {
    const earlier = byHost.get(update.host)?.facts;
    byHost.set(update.host, earlier ? { ...update, facts: earlier.copy().update(update.facts) } : update);
  }
  const cache = await openFactCache(address, backend);
  const reading = await cache.get([...byHost.keys()]);
  await forEachHost([...byHost.values()], backend.deadline, ({ host, machine, facts }) =>
    updateFacts(cache, host, facts, { machine, reading, observedAt, receivedAt: observedAt }),
  );
}
