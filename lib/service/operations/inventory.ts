import { attempt, isSetback } from '../../eval/attempt.js';
import { finalize, withoutSecrets } from '../../eval/finalize.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Backend } from '../backend.js';
import { Compilation } from '../compilation.js';
import { selectHosts } from '../host-scopes.js';
import type { Call } from '../protocol/call.js';
import type { RequestOf } from '../protocol/request.js';
import { type ResponseBody, respondWith } from '../protocol/response-body.js';

export async function listInventory(call: Call<'inventory'>, backend: Backend): Promise<ResponseBody> {
  const compilation = await Compilation.open(call, backend);
  return compilation.compute((open) => {
    const fleet = open();
    const { inventory } = fleet;
    const hosts = selectHosts(fleet, call.request).map(({ name }) => name);
    const children = new Map(
      [...inventory.groups.values()].map((group) => [group.name, [...group.children].map(({ name }) => name)]),
    );
    return respondWith({ hosts, groups: inventory.groupMembers(), children, ...compilation.trailer() });
  });
}

/** Every host, with its `ansible_host` where that is known. */
export async function inventoryAddresses(
  { project, factScope, inventory, inventoryFiles }: RequestOf<'facts.refresh'>,
  backend: Backend,
): Promise<Map<string, string | undefined>> {
  const compilation = await Compilation.open(
    { request: { op: 'inventory', project, factScope, inventory, inventoryFiles }, data: new Dict() },
    backend,
  );
  return compilation.compute((open) => {
    const fleet = open();
    const addresses = new Map<string, string | undefined>();
    for (const host of fleet.inventory.hosts.values()) {
      const address = attempt(fleet.session, () => finalize(fleet.hostScope(host).slot('ansible_host') ?? null));
      addresses.set(host.name, address === null || isSetback(address) ? undefined : toText(withoutSecrets(address)));
    }
    return addresses;
  });
}
