import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { forEachHost, isOutage } from '../../facts/bulk.js';
import type { FactReading } from '../../facts/cache.js';
import {
  allFacts,
  type FactRecord,
  type FactTimes,
  liveFacts,
  type MachineFacts,
  newestFacts,
  partsFor,
  timesOf,
} from '../../facts/record.js';
import { decodeEntry } from '../../facts/stored-record.js';
import { eraseFacts, updateFacts } from '../../facts/update.js';
import { type Gap, gapWarnings } from '../../facts/warnings.js';
import type { Machine } from '../../hosts/machine.js';
import { Dict } from '../../python/dict.js';
import { parseJson } from '../../python/json.js';
import type { Backend } from '../backend.js';
import { openFactCache } from '../fact-address.js';
import { machinesToWrite, namedMachines } from '../inventory-machines.js';
import { type Call, dictField } from '../protocol/call.js';
import { type ResponseBody, respondWith } from '../protocol/response-body.js';

/** A host whose facts are refused fails the request, but the other hosts are stored. Repeating a request is safe. */
export async function setFacts(call: Call<'facts.set'>, backend: Backend): Promise<ResponseBody> {
  const { request } = call;
  const cache = await openFactCache(request, backend);
  const factsByHost = dictField(call, 'facts');
  const names = factsByHost.keys().map(String);
  const machines = await machinesToWrite(request, backend, names);
  const reading = await cache.get(names);
  const outcomes = new Map<string, object>();
  const refusals: unknown[] = [];
  await forEachHost(names, backend.deadline, async (host) => {
    try {
      const options = { machine: machines.get(host), replace: request.replace, reading };
      outcomes.set(host, shown(await updateFacts(cache, host, factsByHost.get(host) as Dict, options)));
    } catch (error) {
      if (isOutage(error)) throw error;
      refusals.push(error);
    }
  });
  if (refusals.length > 0) throw refusals[0];
  return respondWith({ hosts: new Map(names.map((host) => [host, outcomes.get(host)])) });
}

export async function getFacts({ request }: Call<'facts.get'>, backend: Backend): Promise<ResponseBody> {
  const cache = await openFactCache(request, backend);
  const machines = await namedMachines(request, backend, request.hostNames);
  const reading = await cache.get(request.hostNames);
  const { hosts, warnings } = describe(request.hostNames, reading, machines, cache.retention.now());
  return respondWith({ hosts, warnings: warnings.length > 0 ? warnings : undefined });
}

export async function deleteFacts({ request }: Call<'facts.delete'>, backend: Backend): Promise<ResponseBody> {
  const cache = await openFactCache(request, backend);
  const machines = await namedMachines(request, backend, request.hostNames);
  const reading = await cache.get(request.hostNames);
  const { hosts, gaps } = describe(request.hostNames, reading, machines, cache.retention.now());
  await forEachHost([...reading.keys()], backend.deadline, (host) =>
    eraseFacts(cache, host, { machine: machines?.get(host), reading }),
  );
  for (const [host, gap] of gaps) if (gap === 'damaged' || gap === 'newer') hosts.set(host, UNKNOWN_TIMES);
  return respondWith({ hosts });
}

export async function listFacts({ request }: Call<'facts.list'>, backend: Backend): Promise<ResponseBody> {
  const cache = await openFactCache(request, backend);
  const reading = await cache.all();
  const now = cache.retention.now();
  const hosts = new Map<string, object>();
  const gaps = new Map<string, Gap>();
  for (const host of [...reading.keys()].sort()) {
    const record = decodeEntry(reading.get(host) ?? {});
    if (typeof record === 'string') gaps.set(host, record);
    else if (allFacts(record).length > 0) hosts.set(host, summaryOf(record, now));
  }
  return respondWith({ hosts, warnings: gaps.size > 0 ? gapWarnings(gaps) : undefined });
}

const UNKNOWN_TIMES = shown({ updatedAt: 0, expiresAt: 0 });

function shown({ updatedAt, expiresAt }: FactTimes): Record<keyof FactTimes, string> {
  return { updatedAt: new Date(updatedAt).toISOString(), expiresAt: new Date(expiresAt).toISOString() };
}

function summaryOf(record: FactRecord, now: number): object {
  const all = allFacts(record);
  const live = all.filter(({ expiresAt }) => expiresAt > now);
  const times = timesOf(all);
  const ageOf = (time: number): number => Math.max(0, Math.floor((now - time) / 1000));
  const inventories = inventoriesOf(liveParts(record, now));
  return {
    ...shown(times),
    ageSeconds: ageOf(times.updatedAt),
    oldestSeconds: ageOf(live.reduce((oldest, { observedAt }) => Math.min(oldest, observedAt), times.updatedAt)),
    expired: live.length === 0,
    ...(inventories.length > 0 && { inventories }),
  };
}

/** The machines that have facts now. */
function liveParts(record: FactRecord, now: number): MachineFacts[] {
  return record.filter(({ machine, facts }) => machine && timesOf(facts.values()).expiresAt > now);
}

function inventoriesOf(parts: FactRecord): string[] {
  return [...new Set(parts.flatMap(({ machine }) => machine?.inventory ?? []))];
}

/** @param machines Without them, a name stands for the machine whose facts were written last. */
function describe(
  names: readonly string[],
  reading: FactReading,
  machines: ReadonlyMap<string, Machine> | undefined,
  now: number,
): { hosts: Map<string, object>; gaps: Map<string, Gap>; warnings: Diagnostic[] } {
  const hosts = new Map<string, object>();
  const gaps = new Map<string, Gap>();
  const shared: Diagnostic[] = [];
  for (const host of names) {
    const record = decodeEntry(reading.get(host) ?? {});
    if (typeof record === 'string') {
      gaps.set(host, record);
      continue;
    }
    const live = liveParts(record, now);
    const parts = partsFor(record, machines?.get(host) ?? (live.at(-1) ?? record.at(-1))?.machine);
    const newest = newestFacts(parts);
    const facts = liveFacts(newest, now);
    if (facts.size > 0) hosts.set(host, { ...valuesOf(facts), ...shown(timesOf(facts.values())) });
    else if (newest.size > 0) gaps.set(host, 'expired');
    else if (live.length > 0) gaps.set(host, 'other-machine');
    if (!machines && live.some((part) => !parts.includes(part))) shared.push(sharedName(host, live));
  }
  return { hosts, gaps, warnings: [...gapWarnings(gaps), ...shared] };
}

function valuesOf(facts: MachineFacts['facts']): { facts: Dict; withheld?: string[] } {
  const values = new Dict();
  const withheld: string[] = [];
  for (const [name, { json }] of facts) {
    if (json === undefined) withheld.push(name);
    else values.set(name, parseJson(json));
  }
  return { facts: values, ...(withheld.length > 0 && { withheld }) };
}

function sharedName(host: string, live: FactRecord): Diagnostic {
  return {
    code: 'conflict',
    message: `${live.length} machines are called ${host}, and these are the facts of the one written last`,
    hint: `Name an inventory to choose: ${inventoriesOf(live).join(', ')}.`,
  };
}
