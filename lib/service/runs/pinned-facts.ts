import * as z from 'zod/mini';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { FactCache } from '../../facts/cache.js';
import { RECORD_JSON, recordJson } from '../../facts/record-json.js';
import type { Dict } from '../../python/dict.js';
import { RequestFacts } from '../request-facts.js';

const ENTRY_JSON = z.object({ host: z.string(), current: z.optional(RECORD_JSON), version1: z.optional(RECORD_JSON) });

/** The cache as a run finds it. Each line is one host's entry, with its facts still compressed. */
export interface PinnedFacts {
  /** Epoch milliseconds. What had not expired by then stays fresh for the whole run. */
  readonly time: number;
  readonly ttlSeconds: number;
  readonly index: readonly string[] | undefined;
}

/** All hosts are kept, since a template may read any of them through `hostvars` at any time. */
export async function pinFacts(cache: FactCache): Promise<[PinnedFacts, string[]]> {
  const entries = await cache.all();
  const index = await cache.index.read();
  const lines = [...entries].map(([host, { current, version1 }]) =>
    JSON.stringify({ host, current: current && recordJson(current), version1: version1 && recordJson(version1) }),
  );
  return [{ time: cache.retention.now(), ttlSeconds: cache.retention.ttlSeconds, index: index && [...index] }, lines];
}

function refuseWrite(): never {
  throw new VarforgeError('internal', "the facts of a run's start never change");
}

export async function openPinnedFacts(
  given: Dict,
  { time, ttlSeconds, index }: PinnedFacts,
  lines: readonly string[],
): Promise<RequestFacts> {
  const entries = new Map(lines.map((line) => ENTRY_JSON.parse(JSON.parse(line))).map((entry) => [entry.host, entry]));
  const cache: FactCache = {
    retention: { ttlSeconds, now: () => time },
    index: { read: async () => index && new Set(index), add: refuseWrite },
    get: async () => entries,
    all: async () => entries,
    set: refuseWrite,
  };
  const facts = await RequestFacts.open(given, cache, { asAnsible: true });
  await facts.load(entries.keys());
  return facts;
}
