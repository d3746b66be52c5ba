import { VarforgeError } from '../diagnostics/errors.js';
import type { Fleet } from '../hosts/fleet.js';
import type { Machine } from '../hosts/machine.js';
import { Dict } from '../python/dict.js';
import type { Backend } from './backend.js';
import { Compilation } from './compilation.js';
import { DEFAULT_FACT_SCOPE, type FactAddress } from './fact-address.js';
import type { RequestOf } from './protocol/request.js';

export type InventoryChoice = FactAddress & Pick<RequestOf<'inventory'>, 'inventory' | 'inventoryFiles'>;

export function namesInventory({ inventory = [], inventoryFiles = [] }: InventoryChoice): boolean {
  return inventory.length + inventoryFiles.length > 0;
}

/** The default inventory says nothing of another scope, whose hosts the caller keeps apart by that scope. */
export function tellsMachines(choice: InventoryChoice): boolean {
  return namesInventory(choice) || (choice.factScope ?? DEFAULT_FACT_SCOPE) === DEFAULT_FACT_SCOPE;
}

export async function readInventory<T>(
  { project, factScope, inventory, inventoryFiles }: InventoryChoice,
  backend: Backend,
  read: (fleet: Fleet) => T,
): Promise<T> {
  const request = { op: 'inventory', project, factScope, inventory, inventoryFiles } as const;
  return (await Compilation.open({ request, data: new Dict() }, backend)).compute((open) => read(open()));
}

/** Of those hosts that the inventory has. */
export function machinesOf(fleet: Fleet, hosts: Iterable<string> = fleet.inventory.hosts.keys()): Map<string, Machine> {
  const listed = [...hosts].filter((host) => fleet.inventory.hosts.has(host));
  return new Map(listed.map((host) => [host, fleet.machineOf(host)]));
}

/** The hosts' machines, if the request names an inventory. It must have them all. */
export async function namedMachines(
  choice: InventoryChoice,
  backend: Backend,
  hosts?: readonly string[],
): Promise<Map<string, Machine> | undefined> {
  if (!namesInventory(choice)) return undefined;
  const machines = await readInventory(choice, backend, (fleet) => machinesOf(fleet, hosts));
  const missing = hosts?.find((host) => !machines.has(host));
  if (missing !== undefined) throw new VarforgeError('not-found', `the inventory has no host '${missing}'`);
  return machines;
}

/** The machines that facts from outside a play describe: those of the inventory that is named, or of the default one. */
export async function machinesToWrite(
  choice: InventoryChoice,
  backend: Backend,
  hosts?: readonly string[],
): Promise<Map<string, Machine>> {
  const named = await namedMachines(choice, backend, hosts);
  if (named || !tellsMachines(choice)) return named ?? new Map();
  try {
    return await readInventory(choice, backend, (fleet) => machinesOf(fleet, hosts));
  } catch (error) {
    // Facts may arrive before their project is published, or while its inventory cannot be read.
    if (error instanceof VarforgeError && error.code !== 'unavailable') return new Map();
    throw error;
  }
}
