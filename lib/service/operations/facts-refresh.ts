import { attempt, isSetback } from '../../eval/attempt.js';
import { finalize, withoutSecrets } from '../../eval/finalize.js';
import { refreshFrom } from '../../facts/refresh.js';
import type { HostAddresses, RefreshOptions } from '../../facts/source.js';
import type { SourceReport } from '../../facts/source-report.js';
import { VaultScreen } from '../../facts/vault-screen.js';
import type { Fleet } from '../../hosts/fleet.js';
import { toText } from '../../python/text.js';
import type { Backend } from '../backend.js';
import { DEFAULT_FACT_SCOPE, openFactCache } from '../fact-address.js';
import { machinesOf, readInventory, tellsMachines } from '../inventory-machines.js';
import type { Call } from '../protocol/call.js';
import { type ResponseBody, respondWith } from '../protocol/response-body.js';
import { readPlainSources } from '../read-plain-sources.js';

/** One source's failure is part of the answer, and the other sources go on. */
export async function refreshFacts({ request }: Call<'facts.refresh'>, backend: Backend): Promise<ResponseBody> {
  const setup = await backend.refreshSetup(request.project, request.factScope ?? DEFAULT_FACT_SCOPE);
  const choice = { ...request, inventory: request.inventory ?? setup.inventory };
  const { hosts, machines } = await readInventory(choice, backend, (fleet) => ({
    hosts: addressesOf(fleet),
    machines: tellsMachines(choice) ? machinesOf(fleet) : undefined,
  }));
  const cache = await openFactCache(request, backend);
  const options: RefreshOptions = {
    dropFacts: setup.dropFacts,
    keepFacts: setup.keepFacts,
    screen: new VaultScreen(() => readPlainSources(request.project, backend)),
    machines,
    isRefresh: true,
    deadline: backend.deadline,
  };
  const sources = new Map<string, SourceReport>();
  for (const [name, source] of setup.sources) {
    sources.set(name, await refreshFrom(() => source.deliveries(hosts), cache, options));
  }
  return respondWith({ sources });
}

function addressesOf(fleet: Fleet): HostAddresses {
  const addresses = new Map<string, string | undefined>();
  for (const host of fleet.inventory.hosts.values()) {
    const address = attempt(fleet.session, () => finalize(fleet.hostScope(host).slot('ansible_host') ?? null));
    addresses.set(host.name, address === null || isSetback(address) ? undefined : toText(withoutSecrets(address)));
  }
  return addresses;
}
