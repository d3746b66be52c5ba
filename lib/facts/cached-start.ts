import { type Need, NO_NEEDS } from '../diagnostics/unknown.js';
import { allowingSecrets } from '../eval/marks.js';
import { PartlyKnownDict } from '../eval/unknown/doubts.js';
import { Unknown } from '../formats/source-values.js';
import type { StartingFacts } from '../hosts/host-facts.js';
import type { Machine } from '../hosts/machine.js';
import { naming } from '../hosts/namespaced-facts.js';
import { isPassingFact } from '../hosts/setup-facts.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import type { CacheEntry } from './cache.js';
import { CachedFacts } from './cached-facts.js';
import { DROPPED_FACTS } from './fact-json.js';
import type { Gap } from './warnings.js';

/** What all the hosts of one request share. */
export interface CacheAccess {
  /** Epoch milliseconds. */
  readonly now: number;
  readonly asAnsible: boolean;
  mayHave(name: string): boolean;
  mayBeCached(name: string): boolean;
  /** It may unwind the work, to read the cache. */
  entryOf(host: string): CacheEntry | undefined;
  /** The host that was opened last. `vars` is done with it by the time that it opens the next. */
  lastOpened?: CachedFacts | undefined;
  noteGap(host: string, gap: Gap): void;
  noteUse(observedAt: number): void;
}

/** One host's cached facts, as a template may rely on them. Nothing is read until it asks for one. */
export class CachedStart implements StartingFacts {
  #facts: CachedFacts | undefined;
  #isOpened = false;

  constructor(
    private readonly host: string,
    private readonly machine: () => Machine,
    private readonly access: CacheAccess,
  ) {}

  get needs(): readonly Need[] {
    return this.access.asAnsible ? NO_NEEDS : [{ kind: 'facts', host: this.host }];
  }

  mayHave(name: string): boolean {
    return this.access.mayHave(name);
  }

  has(name: string): boolean {
    const state = this.#opened(name)?.stateOf(name);
    return state === 'stored' || (state === 'withheld' && !this.access.asAnsible);
  }

  get(name: string): Value | undefined {
    const { access } = this;
    const isNeverKnown = !access.asAnsible && isPassingFact(name);
    // A record may have been stripped of these before it was stored, so their absence says nothing.
    const mayBeStripped = isNeverKnown || (!access.asAnsible && DROPPED_FACTS.includes(name));
    if (mayBeStripped && !this.has(name) && this.has('module_setup')) return new Unknown(this.needs);
    const facts = this.#opened(name);
    const fact = facts?.get(name);
    if (!fact) {
      const gap = facts?.gapFor(name);
      if (gap) access.noteGap(this.host, gap);
      return undefined;
    }
    if (fact.value === undefined || isNeverKnown) return access.asAnsible ? undefined : new Unknown(this.needs);
    access.noteUse(fact.observedAt);
    return name === 'ansible_memory_mb' && !access.asAnsible ? onlyTotals(fact.value, this.needs) : fact.value;
  }

  names(): string[] {
    return (this.#opened()?.names() ?? []).filter((name) => this.has(name));
  }

  observedAt(name: string): number | undefined {
    return this.#opened(name)?.get(name)?.observedAt;
  }

  #opened(name?: string): CachedFacts | undefined {
    if (name !== undefined && !this.access.mayBeCached(name)) return undefined;
    if (this.#isOpened) return this.#facts;
    const entry = this.access.entryOf(this.host);
    this.#facts = entry && new CachedFacts(entry, allowingSecrets(this.machine), this.access.now);
    this.#isOpened = true;
    this.access.lastOpened?.shrink();
    this.access.lastOpened = this.#facts;
    return this.#facts;
  }
}

/** The other figures of `real`, `swap` and `nocache` pass in minutes. */
function onlyTotals(memory: Value, needs: readonly Need[]): Value {
  if (!(memory instanceof Dict)) return memory;
  const passing = [{ needs: naming(needs, 'ansible_memory_mb'), covers: (key: string) => key !== 'total' }];
  return new Dict(
    memory
      .entries()
      .map(([kind, figures]) => [kind, figures instanceof Dict ? new PartlyKnownDict(figures, passing) : figures]),
  );
}
