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
  #summary: string | undefined;
  #gap: Gap | undefined;
  readonly #parsed = new Map<string, CachedFact | undefined>();

  constructor(
    private readonly entry: CacheEntry,
    private readonly machine: Machine,
    private readonly now: number,
  ) {}

  /** Lets go of all but the facts that were asked for. If more are asked for later, it decodes again and stays so. */
  shrink(): void {
    this.#summary = undefined;
  }

  /** With those that have expired. */
  names(): string[] {
    return Array.from(this.#summarised().matchAll(/\n([^\t]*)/g), ([, name]) => JSON.parse(name as string));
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

  #summarised(): string {
    if (this.#summary !== undefined) return this.#summary;
    const { now } = this;
    const record = decodeEntry(this.entry);
    const facts = typeof record === 'string' ? new Map<string, Fact>() : newestFacts(partsFor(record, this.machine));
    if (typeof record === 'string') this.#gap = record;
    else if (facts.size === 0 && allFacts(record).some(({ expiresAt }) => expiresAt > now)) this.#gap = 'other-machine';
    this.#summary = Array.from(facts, ([name, { observedAt, expiresAt, json = WITHHELD }]) => {
      const kept = expiresAt <= now ? EXPIRED : json.length > KEPT_CHARACTERS ? LONG : json;
      return `\n${JSON.stringify(name)}\t${observedAt}\t${kept}`;
    }).join('');
    return this.#summary;
  }

  #line(name: string): { observedAt: number; kept: string } | undefined {
    const summary = this.#summarised();
    const start = summary.indexOf(`\n${JSON.stringify(name)}\t`);
    if (start < 0) return undefined;
    const end = summary.indexOf('\n', start + 1);
    const [, time, kept = WITHHELD] = summary.slice(start, end < 0 ? undefined : end).split('\t');
    return { observedAt: Number(time), kept };
  }

  #parse(name: string): CachedFact | undefined {
    const line = this.#line(name);
    if (!line || line.kept === EXPIRED) return undefined;
    const json = line.kept === LONG ? this.#longJson(name) : line.kept;
    // A copy, since a slice would keep in memory all the text that it was cut from.
    const value = json === WITHHELD ? undefined : parseJson(Buffer.from(json).toString());
    return { value, observedAt: line.observedAt };
  }

  #longJson(name: string): string {
    const record = decodeEntry(this.entry);
    const fact = typeof record === 'string' ? undefined : newestFacts(partsFor(record, this.machine)).get(name);
    return fact?.json ?? WITHHELD;
  }
}
