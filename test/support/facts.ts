import type { FactCache } from '../../lib/facts/cache.js';
import { PlainSources } from '../../lib/facts/plain-sources.js';
import { allFacts, liveFacts, newestFacts, partsFor } from '../../lib/facts/record.js';
import { decodeEntry } from '../../lib/facts/stored-record.js';
import { VaultScreen } from '../../lib/facts/vault-screen.js';
import type { Machine } from '../../lib/hosts/machine.js';
import { Dict } from '../../lib/python/dict.js';
import { dumpJson, parseJson } from '../../lib/python/json.js';
import { fromPlain } from '../../lib/python/plain.js';

export const START = Date.UTC(2026, 0, 1);
export const HOUR = 3_600_000;

/** Facts from JSON text, which keeps `1.0` and key order, or from a plain object. */
export const facts = (source: string | object) =>
  (typeof source === 'string' ? parseJson(source) : fromPlain(source)) as Dict;

/** A retention of one day, on a clock that the test moves. */
export function testClock() {
  const clock = { time: START, ttlSeconds: 24 * 3600, now: () => clock.time };
  return clock;
}

/** A host's live facts, with their times. */
export async function liveFactsOf(cache: FactCache, host: string, machine?: Machine) {
  const record = decodeEntry((await cache.get([host])).get(host) ?? {});
  if (typeof record === 'string') throw new Error(record);
  return liveFacts(newestFacts(partsFor(record, machine ?? record.at(-1)?.machine)), cache.retention.now());
}

export async function cachedText(cache: FactCache, host: string, machine?: Machine): Promise<string | undefined> {
  const all = await liveFactsOf(cache, host, machine);
  const stored = [...all].flatMap(([name, { json }]) => (json ? [[name, parseJson(json)]] : []));
  return all.size > 0 ? dumpJson(new Dict(stored), { ensureAscii: false }) : undefined;
}

export async function cachedHosts(cache: FactCache): Promise<string[]> {
  const hosts = [...(await cache.all())].filter(([, entry]) => allFacts(decodeEntry(entry)).length > 0);
  return hosts.map(([host]) => host).sort();
}

/** For a project that has no vault. */
export const screen = new VaultScreen(async () => new PlainSources([], false));

export async function cached(cache: FactCache, host: string, machine?: Machine) {
  const text = await cachedText(cache, host, machine);
  return text && JSON.parse(text);
}

export const numbered = (prefix: string, length: number) => Array.from({ length }, (_, index) => `${prefix}${index}`);
