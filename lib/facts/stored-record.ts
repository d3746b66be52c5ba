import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import { VarforgeError } from '../diagnostics/errors.js';
import type { CacheEntry, StoredRecord } from './cache.js';
import { compress, decompress } from './compression.js';
import { type Fact, type FactRecord, type MachineFacts, newestFacts } from './record.js';
import { namesInVersion1, readVersion1 } from './version-1.js';

// The facts are lines of text, as docs/facts.md describes, so that one value can be parsed without the others.
// The Ansible plugin in infra/ansible reads and writes the same format.
const FORMAT_VERSION = 2;

const MAX_HOST_NAME_BYTES = 1024;

const HEADING = z.array(
  z.object({
    machine: z.optional(z.object({ route: z.optional(z.string()), inventory: z.optional(z.string()) })),
    replacedAt: z.number(),
    deletedAt: z.number(),
  }),
);

type Label = [part: number, name: string, observedAt: number, expiresAt: number];

/** Whether DynamoDB takes it as a key. Half a surrogate pair has no UTF-8 form. */
export function isStorableHost(host: string): boolean {
  return host !== '' && Buffer.byteLength(host) <= MAX_HOST_NAME_BYTES && !/\p{Cs}/u.test(host);
}

export function encodeRecord(host: string, record: FactRecord, expiresAt: number): StoredRecord {
  if (!isStorableHost(host)) {
    throw new VarforgeError('bad-request', `a host's name must be 1 to ${MAX_HOST_NAME_BYTES} bytes of UTF-8`);
  }
  const heading = record.map(({ machine, replacedAt, deletedAt }) => ({
    machine: machine && { route: machine.route, inventory: machine.inventory },
    replacedAt,
    deletedAt,
  }));
  const lines = record.flatMap(({ facts }, part) =>
    Array.from(facts, ([name, fact]) => {
      const label: Label = [part, name, fact.observedAt, fact.expiresAt];
      return `${JSON.stringify(label)}\t${fact.json ?? ''}`;
    }),
  );
  const facts = compress(host, [JSON.stringify(heading), ...lines].join('\n'));
  return { version: FORMAT_VERSION, revision: randomUUID(), expiresAt, facts };
}

/** Why a record cannot be read. It spoils no other host's facts. */
export type Unreadable = 'damaged' | 'newer';

export function decodeEntry({ current, version1 }: CacheEntry): FactRecord | Unreadable {
  if (current && current.version > FORMAT_VERSION) return 'newer';
  try {
    const record = current ? readLines(decompress(current.facts)) : [];
    return version1 ? withVersion1(record, readVersion1(version1)) : record;
  } catch {
    return 'damaged';
  }
}

/** The names of all its facts, for whichever machine. `undefined` if it cannot be read. */
export function namesInEntry(entry: CacheEntry): string[] | undefined {
  const record = decodeEntry({ current: entry.current });
  if (typeof record === 'string') return undefined;
  try {
    return [...newestFacts(record).keys(), ...(entry.version1 ? namesInVersion1(entry.version1) : [])];
  } catch {
    return undefined;
  }
}

function readLines(text: string): FactRecord {
  const [heading = '', ...lines] = text.split('\n');
  const parts = HEADING.parse(JSON.parse(heading)).map((part) => ({
    machine: undefined,
    ...part,
    facts: new Map<string, Fact>(),
  }));
  for (const line of lines) {
    const tab = line.indexOf('\t');
    const [part, name, observedAt, expiresAt] = JSON.parse(line.slice(0, tab)) as Label;
    const { facts } = parts[part] as (typeof parts)[number];
    facts.set(name, { json: line.slice(tab + 1) || undefined, observedAt, expiresAt });
  }
  return parts;
}

/** Both exist where an earlier release has written since, or where a writer stopped before it had moved the record. */
function withVersion1(record: FactRecord, old: MachineFacts): FactRecord {
  const clearedAt = Math.max(0, ...record.flatMap(({ replacedAt, deletedAt }) => [replacedAt, deletedAt]));
  const kept = { ...old, facts: new Map([...old.facts].filter(([, fact]) => fact.observedAt >= clearedAt)) };
  const byName = record.find(({ machine }) => !machine);
  if (!byName) return [kept, ...record];
  return record.map((part) => (part === byName ? { ...part, facts: newestFacts([kept, part]) } : part));
}
