import type { NameIndex } from '../../facts/cache.js';

/** Where a cache keeps its index. Keys are only ever added, so writers need no lock. */
export interface IndexStore {
  keys(): Promise<readonly string[]>;
  /** Whether the keys cover every record. */
  isWhole(keys: readonly string[]): Promise<boolean>;
  append(key: string): Promise<void>;
}

/** Appends each key once, however many hosts are being written. */
export class StoredIndex implements NameIndex {
  #appended: Promise<Map<string, Promise<void>>> | undefined;

  constructor(private readonly store: IndexStore) {}

  async read(): Promise<ReadonlySet<string> | undefined> {
    const keys = await this.store.keys();
    return (await this.store.isWhole(keys)) ? new Set(keys) : undefined;
  }

  async add(keys: readonly string[]): Promise<void> {
    try {
      this.#appended ??= this.store.keys().then((known) => new Map(known.map((key) => [key, Promise.resolve()])));
      const appended = await this.#appended;
      for (const key of keys) {
        if (!appended.has(key)) appended.set(key, this.store.append(key));
        await appended.get(key);
      }
    } catch (error) {
      this.#appended = undefined;
      throw error;
    }
  }
}
