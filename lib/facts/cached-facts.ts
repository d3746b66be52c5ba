import type { Machine } from '../hosts/machine.js';
import { parseJson } from '../python/json.js';
import type { Value } from '../python/values.js';
import type { CacheEntry } from './cache.js';
import { allFacts, type Fact, newestFacts, partsFor } from './record.js';
import { decodeEntry } from './stored-record.js';
import type { Gap } from './warnings.js';

/** A longer value is decompressed again if it is asked for. Most of a host's bytes are in a few such facts. */
const KEPT_CHARACTERS = 400;

// In the summary these stand in place of a fact's JSON.
const [WITHHELD, LONG, EXPIRED] = ['', '+', '-'];

export interface CachedFact {
  /** `undefined` where it is withheld. */
  readonly value: Value | undefined;
  /** Epoch milliseconds. */
  readonly observedAt: number;
}

/** One machine's facts. It holds little and parses only what is asked for, since a request may have thousands. */
export class CachedFacts {
  /** For each fact, a newline and then its name, time and JSON between tabs. A `Map` would take four times the room. */
  readonly #summary: string;
  readonly #gap: Gap | undefined;
  readonly #parsed = new Map<string, CachedFact | undefined>();

  constructor(
    private readonly entry: CacheEntry,
    private readonly machine: Machine,
    now: number,
  ) {
    const record = decodeEntry(entry);
    const facts = typeof record === 'string' ? new Map<string, Fact>() : newestFacts(partsFor(record, machine));
    if (typeof record === 'string') this.#gap = record;
    else if (facts.size === 0 && allFacts(record).some(({ expiresAt }) => expiresAt > now)) this.#gap = 'other-machine';
    this.#summary = Array.from(facts, ([name, { observedAt, expiresAt, json = WITHHELD }]) => {
      const kept = expiresAt <= now ? EXPIRED : json.length > KEPT_CHARACTERS ? LONG : json;
      return `\n${JSON.stringify(name)}\t${observedAt}\t${kept}`;
    }).join('');
  }

  /** With those that have expired. */
  names(): string[] {
    return Array.from(this.#summary.matchAll(/\n([^\t]*)/g), ([, name]) => JSON.parse(name as string));
  }

  stateOf(name: string): 'stored' | 'withheld' | 'expired' | undefined {
    const kept = this.#line(name)?.kept;
    if (kept === undefined) return undefined;
    return kept === EXPIRED ? 'expired' : kept === WITHHELD ? 'withheld' : 'stored';
  }

  /** Why it lacks the fact, if the cache has anything under the host's name that may be it. */
  gapFor(name: string): Gap | undefined {
    return this.stateOf(name) === 'expired' ? 'expired' : this.#gap;
  }

  get(name: string): CachedFact | undefined {
    if (!this.#parsed.has(name)) this.#parsed.set(name, this.#parse(name));
    return this.#parsed.get(name);
  }

  #line(name: string): { observedAt: number; kept: string } | undefined {
    const start = this.#summary.indexOf(`\n${JSON.stringify(name)}\t`);
    if (start < 0) return undefined;
    const end = this.#summary.indexOf('\n', start + 1);
    const [, time, kept = WITHHELD] = this.#summary.slice(start, end < 0 ? undefined : end).split('\t');
    return { observedAt: Number(time), kept };
  }

  #parse(name: string): CachedFact | undefined {
    const line = this.#line(name);
    if (!line || line.kept === EXPIRED) return undefined;
    const json = line.kept === LONG ? this.#longJson(name) : line.kept;
    return { value: json === WITHHELD ? undefined : parseJson(json), observedAt: line.observedAt };
  }

  #longJson(name: string): string {
    const record = decodeEntry(this.entry);
    const fact = typeof record === 'string' ? undefined : newestFacts(partsFor(record, this.machine)).get(name);
    // A copy, since a slice would keep the whole decompressed record in memory.
    return Buffer.from(fact?.json ?? WITHHELD).toString();
  }
}
