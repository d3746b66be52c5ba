import { VarforgeError } from '../../diagnostics/errors.js';
import { forEachHost, isOutage } from '../../facts/bulk.js';
import type { FactCache, FactRecord, FactTimes } from '../../facts/cache.js';
import { expiryWarning } from '../../facts/expiry-warning.js';
import { updateFacts } from '../../facts/update.js';
import type { Dict } from '../../python/dict.js';
import type { Backend } from '../backend.js';
import { type Call, dictField } from '../protocol/call.js';
import { type ResponseBody, respondWith } from '../protocol/response-body.js';

export const DEFAULT_FACT_SCOPE = 'default';

export interface FactAddress {
  readonly project: string;
  readonly factScope?: string | undefined;
}

export function openFactCache(
  { project, factScope = DEFAULT_FACT_SCOPE }: FactAddress,
  backend: Backend,
): Promise<FactCache> {
  return backend.factCache(project, factScope);
}

/** A host whose facts are refused fails the request, but the other hosts are stored. Repeating a request is safe. */
export async function setFacts(call: Call<'facts.set'>, backend: Backend): Promise<ResponseBody> {
  const cache = await openFactCache(call.request, backend);
  const factsByHost = dictField(call, 'facts');
  const names = factsByHost.keys().map(String);
  const options = { replace: call.request.replace, reading: await cache.get(names) };
  const outcomes = new Map<string, FactTimes>();
  const refusals: unknown[] = [];
  await forEachHost(names, backend.deadline, async (host) => {
    try {
      outcomes.set(host, await updateFacts(cache, host, factsByHost.get(host) as Dict, options));
    } catch (error) {
      if (isOutage(error)) throw error;
      refusals.push(error);
    }
  });
  if (refusals.length > 0) throw refusals[0];
  return respondWith({ hosts: byHost(names, outcomes, shown) });
}

export async function getFacts({ request }: Call<'facts.get'>, backend: Backend): Promise<ResponseBody> {
  const cache = await openFactCache(request, backend);
  const { records, expired } = await cache.get(request.hostNames);
  const hosts = byHost(request.hostNames, records, (record) => ({ facts: record.facts, ...shown(record) }));
  const warning = expiryWarning(expired);
  return respondWith({ hosts, warnings: warning && [warning] });
}

export async function deleteFacts({ request }: Call<'facts.delete'>, backend: Backend): Promise<ResponseBody> {
  const cache = await openFactCache(request, backend);
  const { records, expired } = await cache.get(request.hostNames);
  await forEachHost([...records.keys(), ...expired.keys()], backend.deadline, (host) => cache.delete(host));
  const hosts = byHost(request.hostNames, records, (record) => ({ facts: readableFacts(record), ...shown(record) }));
  return respondWith({ hosts });
}

export async function listFacts({ request }: Call<'facts.list'>, backend: Backend): Promise<ResponseBody> {
  const cache = await openFactCache(request, backend);
  const names = (await cache.keys()).sort();
  const { records, expired } = await cache.get(names);
  const now = cache.retention.now();
  const hosts = byHost(names, new Map([...expired, ...records]), (times, host) => ({
    ...shown(times),
    ageSeconds: Math.max(0, Math.floor((now - times.updatedAt) / 1000)),
    expired: expired.has(host),
  }));
  return respondWith({ hosts });
}

function shown({ updatedAt, expiresAt }: FactTimes): Record<keyof FactTimes, string> {
  return { updatedAt: new Date(updatedAt).toISOString(), expiresAt: new Date(expiresAt).toISOString() };
}

/** In the order of `names`, since a store answers in its own. */
function byHost<T>(
  names: readonly string[],
  found: ReadonlyMap<string, T>,
  show: (each: T, host: string) => object,
): Map<string, object> {
  const hosts = new Map<string, object>();
  for (const host of names) {
    const each = found.get(host);
    if (each) hosts.set(host, show(each, host));
  }
  return hosts;
}

/** Deleting is the cure for damaged facts, so it must not fail on them. */
function readableFacts(record: FactRecord): Dict | undefined {
  try {
    return record.facts;
  } catch (error) {
    if (error instanceof VarforgeError) return undefined;
    throw error;
  }
}
