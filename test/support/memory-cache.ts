import type { CacheEntry, FactCache, StoredRecord } from '../../lib/facts/cache.js';
import { DEFAULT_RETENTION, type Retention } from '../../lib/facts/retention.js';

export class MemoryFactCache implements FactCache {
  readonly entries = new Map<string, CacheEntry>();
  readonly #keys = new Set<string>();

  readonly index = {
    read: async () => ([...this.entries.values()].some(({ version1 }) => version1) ? undefined : new Set(this.#keys)),
    add: async (keys: readonly string[]) => {
      for (const key of keys) this.#keys.add(key);
    },
  };

  constructor(readonly retention: Retention = DEFAULT_RETENTION) {}

  async get(hosts: readonly string[]) {
    return new Map(hosts.filter((host) => this.entries.has(host)).map((host) => [host, this.entries.get(host)]));
  }

  async all() {
    return new Map(this.entries);
  }

  async set(host: string, record: StoredRecord, replaces: CacheEntry) {
    if (this.entries.get(host)?.current?.revision !== replaces.current?.revision) return false;
    this.entries.set(host, { current: record });
    return true;
  }
}
