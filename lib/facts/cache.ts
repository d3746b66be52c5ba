import type { Retention } from './retention.js';

/** A host's facts as a cache keeps them. Only `stored-record.ts` looks inside. */
export interface StoredRecord {
  readonly version: number;
  /** Different for every write. It is empty in a record that is too damaged to say. */
  readonly revision: string;
  /** Epoch milliseconds, always a whole second, after which the cache may delete the record. */
  readonly expiresAt: number;
  readonly facts: Uint8Array;
  /** In version 1 only. */
  readonly history?: Uint8Array | undefined;
}

/** All that a cache holds under one host's name. Version 1 had a place of its own, which the next write empties. */
export interface CacheEntry {
  readonly current?: StoredRecord | undefined;
  readonly version1?: StoredRecord | undefined;
}

/** By host. One that is left out has no facts. */
export type FactReading = ReadonlyMap<string, CacheEntry>;

/** The facts of one project and scope. Write through `updateFacts`, which merges and retries. */
export interface FactCache {
  readonly retention: Retention;
  /** It lets a request leave the hosts unread until a template asks for a name that one of them may have. */
  readonly index: NameIndex;
  get(hosts: readonly string[]): Promise<FactReading>;
  /** Every host, in no particular order. */
  all(): Promise<FactReading>;
  /**
   * Stores `record` whole in place of the entry that was read, or nothing.
   * @returns false if another writer came first.
   */
  set(host: string, record: StoredRecord, replaces: CacheEntry): Promise<boolean>;
}

/** The `indexKey` of every fact that a cache has ever held. A key is added before its first fact is stored. */
export interface NameIndex {
  /** `undefined` where the cache may hold facts that it does not list, such as those of version 1. */
  read(): Promise<ReadonlySet<string> | undefined>;
  add(keys: readonly string[]): Promise<void>;
}

/** Gathered facts share one key, since their names differ from host to host. */
export function indexKey(name: string): string {
  return name.startsWith('ansible_') ? 'ansible_' : (/^\w{1,64}/.exec(name)?.[0] ?? '_');
}
