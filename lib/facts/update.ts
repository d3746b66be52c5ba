import { VarforgeError } from '../diagnostics/errors.js';
import type { Machine } from '../hosts/machine.js';
import type { Dict } from '../python/dict.js';
import { backOff } from './back-off.js';
import { type CacheEntry, type FactCache, type FactReading, indexKey, type StoredRecord } from './cache.js';
import { DROPPED_FACTS, factJson } from './fact-json.js';
import { type MergeOptions, merge, withDeletion } from './merge.js';
import {
  allFacts,
  type FactRecord,
  type FactTimes,
  liveFacts,
  type MachineFacts,
  newestFacts,
  partsFor,
  timesOf,
} from './record.js';
import { expiryOf, type Retention } from './retention.js';
import { decodeEntry, encodeRecord, type Unreadable } from './stored-record.js';

/** Some writer wins every round, so this many racing writers all succeed. */
const MAX_ATTEMPTS = 100;

/** A host that is rebuilt every day gets a new address each time, and its record must not grow with them. */
const MAX_MACHINES = 16;

export interface UpdateOptions extends MergeOptions {
  /** Facts whose values are not stored. Default: `ansible_env`. */
  readonly dropFacts?: readonly string[] | undefined;
  /** A recent reading that asked for this host, so that many updates can share one read. */
  readonly reading?: FactReading | undefined;
}

export interface UpdateOutcome extends FactTimes {
  readonly written: boolean;
  /** Whether any of the facts gave way to something newer. */
  readonly isOlder: boolean;
}

/** The one way in which facts are stored: it merges top-level keys. A secret's value is never among them. */
export async function updateFacts(
  cache: FactCache,
  host: string,
  facts: Dict,
  options: UpdateOptions = {},
): Promise<UpdateOutcome> {
  const { dropFacts = DROPPED_FACTS, machine, reading } = options;
  const incoming = new Map(
    facts.entries().map(([key, value]) => [String(key), factJson(String(key), value, dropFacts)]),
  );
  let isOlder = false;
  const { record, written } = await rewrite(cache, host, reading, (before) => {
    if (before === 'newer') {
      const message = `the facts of ${host} are stored in a newer format`;
      throw new VarforgeError('unsupported', message, { hint: 'Upgrade Varforge.' });
    }
    const merged = merge(before === 'damaged' ? [] : before, incoming, options, cache.retention);
    isOlder = merged.isOlder;
    return merged.record;
  });
  const kept = newestFacts(partsFor(record, machine));
  const now = cache.retention.now();
  return { written, isOlder, ...(kept.size > 0 ? timesOf(kept.values()) : { updatedAt: now, expiresAt: now }) };
}

/** It leaves a note of the time, so that a refresh does not bring the facts back. Without `machine`, all go. */
export async function eraseFacts(
  cache: FactCache,
  host: string,
  { machine, reading }: { machine?: Machine | undefined; reading?: FactReading | undefined } = {},
): Promise<void> {
  await rewrite(cache, host, reading, (before) => {
    if (typeof before === 'string') return withDeletion([], undefined, cache.retention.now());
    return before.length === 0 ? before : withDeletion(before, machine, cache.retention.now());
  });
}

/** Reads, changes and writes, and starts again after a lost race. `change` returns its argument to write nothing. */
async function rewrite(
  cache: FactCache,
  host: string,
  reading: FactReading | undefined,
  change: (before: FactRecord | Unreadable) => FactRecord,
): Promise<{ record: FactRecord; written: boolean }> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const entry: CacheEntry = ((attempt === 0 && reading) || (await cache.get([host]))).get(host) ?? {};
    const before = decodeEntry(entry);
    const record = change(before);
    if (record === before) return { record, written: false };
    const kept = withoutExpired(record, cache.retention).slice(-MAX_MACHINES);
    const stored = encodeToFit(host, kept, cache.retention);
    await cache.index.add([...new Set([...newestFacts(kept).keys()].map(indexKey))]);
    if (await cache.set(host, stored, entry)) return { record: kept, written: true };
    await backOff(attempt);
  }
  throw new VarforgeError('conflict', `other writers kept changing the facts of ${host}`, { hint: 'Try again.' });
}

/** The note of a deletion or a replacement outlasts every file that it could keep out. */
function lastUse(part: MachineFacts, retention: Retention): number {
  const clearedAt = Math.max(part.replacedAt, part.deletedAt);
  return Math.max(timesOf(part.facts.values()).expiresAt, clearedAt && expiryOf(clearedAt, retention));
}

function withoutExpired(record: FactRecord, retention: Retention): FactRecord {
  const now = retention.now();
  return record
    .filter((part) => lastUse(part, retention) > now)
    .map((part) => ({ ...part, facts: liveFacts(part.facts, now) }));
}

/** The facts of other machines make room, the longest unwritten first. */
function encodeToFit(host: string, record: FactRecord, retention: Retention): StoredRecord {
  try {
    return encodeRecord(host, record, Math.max(0, ...record.map((part) => lastUse(part, retention))));
  } catch (error) {
    const own = partsFor(record, record.at(-1)?.machine);
    const other = record.slice(0, -1).find((part) => !own.includes(part) && allFacts([part]).length > 0);
    if (!other) throw error;
    return encodeToFit(
      host,
      record.filter((part) => part !== other),
      retention,
    );
  }
}
