import type { Backend } from '../backend.js';
import { Compilation } from '../compilation.js';
import { selectHosts } from '../host-scopes.js';
import type { Call } from '../protocol/call.js';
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
