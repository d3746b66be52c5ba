import { refreshFrom } from '../../facts/refresh.js';
import type { SourceReport } from '../../facts/source-report.js';
import type { Backend } from '../backend.js';
import type { Call } from '../protocol/call.js';
import { type ResponseBody, respondWith } from '../protocol/response-body.js';
import { DEFAULT_FACT_SCOPE, openFactCache } from './facts.js';
import { inventoryAddresses } from './inventory.js';

/** One source's failure is part of the answer, and the other sources go on. */
export async function refreshFacts({ request }: Call<'facts.refresh'>, backend: Backend): Promise<ResponseBody> {
  const setup = await backend.refreshSetup(request.project, request.factScope ?? DEFAULT_FACT_SCOPE);
  const hosts = await inventoryAddresses({ ...request, inventory: request.inventory ?? setup.inventory }, backend);
  const cache = await openFactCache(request, backend);
  const options = { dropFacts: setup.dropFacts, deadline: backend.deadline };
  const sources = new Map<string, SourceReport>();
  for (const [name, source] of setup.sources) {
    sources.set(name, await refreshFrom(() => source.deliveries(hosts), cache, options));
  }
  return respondWith({ sources });
}
