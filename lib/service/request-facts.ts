import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { FactCache, FactRecord, FactTimes } from '../facts/cache.js';
import { expiryWarning } from '../facts/expiry-warning.js';
import type { FactSupply } from '../hosts/fleet.js';
import { HostFacts } from '../hosts/host-facts.js';
import type { Dict } from '../python/dict.js';

/** The facts of one request: those that it gives, and those of the cache as far as they have been read. */
export class RequestFacts implements FactSupply {
  readonly #read = new Map<string, FactRecord | undefined>();
  readonly #expired = new Map<string, FactTimes>();
  readonly #neededExpired = new Map<string, FactTimes>();
  /** Hosts that were taken to have no facts, although the cache has not been asked. */
  readonly #assumed = new Set<string>();

  constructor(
    private readonly given: Dict,
    private readonly cache: FactCache,
  ) {}

  factsOf(host: string): HostFacts {
    const given = this.given.get(host);
    if (given !== undefined) return new HostFacts(given as Dict, true);
    const record = this.#read.get(host);
    if (record) return new HostFacts(record.facts, record.gathered, [], record.updatedAt);
    if (!this.#read.has(host)) this.#assumed.add(host);
    return HostFacts.NONE;
  }

  onExpiredNeeded(host: string): (() => void) | undefined {
    const times = this.#expired.get(host);
    return times && (() => void this.#neededExpired.set(host, times));
  }

  /** @returns Whether any of the hosts has facts in the cache, even expired ones. */
  async load(hosts: Iterable<string>): Promise<boolean> {
    const unread = [...hosts].filter((host) => !this.#read.has(host) && !this.given.has(host));
    if (unread.length === 0) return false;
    const { records, expired } = await this.cache.get(unread);
    for (const host of unread) this.#read.set(host, records.get(host));
    for (const [host, times] of expired) this.#expired.set(host, times);
    return records.size + expired.size > 0;
  }

  /** Reads the facts that the work so far did without. @returns Whether that work must be done again. */
  async checkAssumptions(): Promise<boolean> {
    const assumed = [...this.#assumed];
    this.#assumed.clear();
    const isStale = await this.load(assumed);
    if (isStale) this.#neededExpired.clear();
    return isStale;
  }

  warning(): Diagnostic | undefined {
    return expiryWarning(this.#neededExpired);
  }
}
