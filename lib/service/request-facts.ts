import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { Signal } from '../diagnostics/errors.js';
import { NO_NEEDS } from '../diagnostics/unknown.js';
import { type CacheEntry, type FactCache, indexKey } from '../facts/cache.js';
import { type CacheAccess, CachedStart } from '../facts/cached-start.js';
import { namesInEntry } from '../facts/stored-record.js';
import { type Gap, gapWarnings } from '../facts/warnings.js';
import type { FactSupply } from '../hosts/fleet.js';
import { HostFacts, type StartingFacts } from '../hosts/host-facts.js';
import type { Machine } from '../hosts/machine.js';
import type { Dict } from '../python/dict.js';

/** Unwinds synchronous work at the first fact that it needs, so that those of all its hosts are read in batches. */
export class FactsNeeded extends Signal {
  constructor() {
    super('the cached facts have not been read yet');
  }
}

export interface RequestFactsOptions {
  /** For a run, which cannot ask for a fact: one that is missing is undefined, and a cached one is used as it is. */
  readonly asAnsible?: boolean | undefined;
}

/** The facts of one request: those that it gives, and those of the cache as far as the work has needed them. */
export class RequestFacts implements FactSupply {
  readonly #entries = new Map<string, CacheEntry | undefined>();
  /** The hosts that the work is about, until they have been read. */
  #expected: readonly string[] = [];
  /** Hosts that were taken to have no facts, although the cache has not been asked. */
  readonly #assumed = new Set<string>();
  /** The `indexKey` of each cached fact. Where the cache has no index, that is of the hosts that have been read. */
  readonly #cachedKeys: Set<string>;
  readonly #givenNames = new Set<string>();
  readonly #mayBeCached = new Map<string, boolean>();
  readonly #gaps = new Map<string, Gap>();
  readonly #access: CacheAccess;
  #oldest: number | undefined;

  private constructor(
    private readonly given: Dict,
    private readonly cache: FactCache,
    private readonly index: ReadonlySet<string> | undefined,
    private readonly options: RequestFactsOptions,
  ) {
    this.#cachedKeys = new Set(index);
    for (const facts of given.values()) (facts as Dict).forEach((_, name) => void this.#givenNames.add(String(name)));
    if ([...this.#givenNames].some((name) => name.startsWith('ansible_'))) this.#givenNames.add('ansible_');
    this.#access = {
      now: cache.retention.now(),
      asAnsible: options.asAnsible ?? false,
      mayHave: (name) => this.mayHave(name),
      mayBeCached: (name) => this.#isCachedName(name),
      entryOf: (host) => this.#entryOf(host),
      noteGap: (host, gap) => void this.#gaps.set(host, gap),
      noteUse: (observedAt) => {
        this.#oldest = Math.min(observedAt, this.#oldest ?? observedAt);
      },
    };
  }

  static async open(given: Dict, cache: FactCache, options: RequestFactsOptions = {}): Promise<RequestFacts> {
    return new RequestFacts(given, cache, await cache.index.read(), options);
  }

  /** Whether the cache may have facts for any host. */
  get mayBeRead(): boolean {
    return this.index?.size !== 0;
  }

  mayHave(name: string): boolean {
    return this.#givenNames.has(name) || this.#isCachedName(name);
  }

  factsOf(host: string, machine: () => Machine): HostFacts {
    const given = this.given.get(host);
    if (given !== undefined) return new HostFacts(this.#givenStart(host, given as Dict));
    // Without an index, any variable may be a fact of this host.
    if (!this.index) this.#entryOf(host);
    return new HostFacts(new CachedStart(host, machine, this.#access));
  }

  /** Names the hosts that are to be read together, as soon as one of them is needed. */
  expect(hosts: readonly string[]): void {
    this.#expected = hosts.filter((host) => !this.given.has(host));
  }

  /** @returns Whether any of the hosts has an entry in the cache. */
  async load(hosts: Iterable<string>): Promise<boolean> {
    const unread = [...new Set(hosts)].filter((host) => !this.#entries.has(host) && !this.given.has(host));
    if (unread.length === 0 || !this.mayBeRead) return false;
    const reading = await this.cache.get(unread);
    for (const host of unread) this.#entries.set(host, reading.get(host));
    if (!this.index) for (const entry of reading.values()) this.#learnKeys(entry);
    return reading.size > 0;
  }

  /** Reads the facts that the work so far did without. @returns Whether that work must be done again. */
  async checkAssumptions(wasUnwound: boolean): Promise<boolean> {
    const hosts = [...(wasUnwound ? this.#expected : []), ...this.#assumed];
    if (wasUnwound) this.#expected = [];
    this.#assumed.clear();
    const isStale = (await this.load(hosts)) || wasUnwound;
    if (isStale) {
      this.#gaps.clear();
      this.#oldest = undefined;
    }
    return isStale;
  }

  warnings(): Diagnostic[] {
    return gapWarnings(this.#gaps);
  }

  /** When the oldest of the cached facts that the work used was observed, in epoch milliseconds. */
  get oldestUsed(): number | undefined {
    return this.#oldest;
  }

  #entryOf(host: string): CacheEntry | undefined {
    if (this.#entries.has(host) || !this.mayBeRead) return this.#entries.get(host);
    this.#assumed.add(host);
    if (this.#expected.length > 0) throw new FactsNeeded();
    return undefined;
  }

  #isCachedName(name: string): boolean {
    if (this.#cachedKeys.size === 0) return false;
    let isCached = this.#mayBeCached.get(name);
    if (isCached === undefined) {
      isCached = this.#cachedKeys.has(indexKey(name));
      this.#mayBeCached.set(name, isCached);
    }
    return isCached;
  }

  /** A record that cannot be read is reported to whoever looks for a gathered fact in it. */
  #learnKeys(entry: CacheEntry): void {
    for (const name of namesInEntry(entry) ?? ['ansible_', 'module_setup']) this.#cachedKeys.add(indexKey(name));
    this.#mayBeCached.clear();
  }

  #givenStart(host: string, facts: Dict): StartingFacts {
    return {
      mayHave: this.#access.mayHave,
      has: (name) => facts.has(name),
      get: (name) => facts.get(name),
      names: () => facts.keys().map(String),
      observedAt: () => undefined,
      needs: this.options.asAnsible ? NO_NEEDS : [{ kind: 'facts', host }],
    };
  }
}
