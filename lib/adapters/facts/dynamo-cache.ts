import { createHash } from 'node:crypto';
import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { CacheEntry, FactCache, FactReading, NameIndex, StoredRecord } from '../../facts/cache.js';
import { DEFAULT_RETENTION, type Retention } from '../../facts/retention.js';
import { isStorableHost } from '../../facts/stored-record.js';
import { type Condition, DynamoTable, type Item } from './dynamo-table.js';
import { StoredIndex } from './name-index.js';
import { DEFAULT_PATIENCE_MILLISECONDS } from './throttling.js';

/** One partition serves 3,000 read units a second, so a scope is spread over one for each hexadecimal digit. */
const PARTITIONS = [...'0123456789abcdef'];
const INDEX_PARTITION = 'names';

/** DynamoDB's 2,048 bytes, less the longest suffix. */
const MAX_SCOPE_KEY_BYTES = 2048 - `#${INDEX_PARTITION}`.length;

export interface DynamoFactCacheOptions {
  readonly client: DynamoDBClient;
  readonly table: string;
  /** The project's name, without a revision. */
  readonly project: string;
  readonly scope: string;
  readonly retention?: Retention | undefined;
  /** How long it waits while DynamoDB throttles every call. */
  readonly patienceMilliseconds?: number | undefined;
}

/** One item for each host name. */
export class DynamoFactCache implements FactCache {
  readonly retention: Retention;
  readonly index: NameIndex;
  readonly #table: DynamoTable;
  /** Every partition key starts with it, and version 1 has it as its whole key. */
  readonly #scopeKey: string;
  #lacksVersion1: Promise<boolean> | undefined;

  constructor({ client, table, project, scope, retention, patienceMilliseconds }: DynamoFactCacheOptions) {
    this.retention = retention ?? DEFAULT_RETENTION;
    this.#table = new DynamoTable(client, table, patienceMilliseconds ?? DEFAULT_PATIENCE_MILLISECONDS);
    this.#scopeKey = scopeKey(project, scope);
    const space = `${this.#scopeKey}#${INDEX_PARTITION}`;
    this.index = new StoredIndex({
      keys: async () => (await this.#table.partition(space)).map(hostOf),
      isWhole: () => this.#isMigrated(),
      append: async (key) => void (await this.#table.put(keyOf(space, key))),
    });
  }

  async get(hosts: readonly string[]): Promise<FactReading> {
    const names = [...new Set(hosts)].filter(isStorableHost);
    if (names.length === 0) return new Map();
    // Version 1 goes first, since a writer stores the new item before it deletes the old.
    const old = (await this.#isMigrated()) ? [] : await this.#table.get(names.map((host) => this.#version1Key(host)));
    return readingOf(await this.#table.get(names.map((host) => this.#key(host))), old);
  }

  async all(): Promise<FactReading> {
    const old = await this.#table.partition(this.#scopeKey);
    const items = await Promise.all(PARTITIONS.map((digit) => this.#table.partition(`${this.#scopeKey}#${digit}`)));
    return readingOf(items.flat(), old);
  }

  async set(host: string, record: StoredRecord, { current, version1 }: CacheEntry): Promise<boolean> {
    // When a reply is lost the SDK sends the write again, so finding our own revision is a success too.
    const condition = atRevision(current?.revision ?? '', record.revision);
    if (!(await this.#table.put({ ...this.#key(host), ...attributesOf(record) }, condition))) return false;
    if (version1) await this.#table.delete(this.#version1Key(host), atRevision(version1.revision, record.revision));
    return true;
  }

  #isMigrated(): Promise<boolean> {
    this.#lacksVersion1 ??= this.#table.isEmpty(this.#scopeKey).catch((error: unknown) => {
      this.#lacksVersion1 = undefined;
      throw error;
    });
    return this.#lacksVersion1;
  }

  #key(host: string): Item {
    return keyOf(`${this.#scopeKey}#${createHash('sha256').update(host).digest('hex')[0]}`, host);
  }

  #version1Key(host: string): Item {
    return keyOf(this.#scopeKey, host);
  }
}

/** Escaped, so that no two pairs of names meet in one key. */
function scopeKey(project: string, scope: string): string {
  const key = [project, scope].map((name) => name.replace(/[%#]/g, encodeURIComponent)).join('#');
  if (Buffer.byteLength(key) > MAX_SCOPE_KEY_BYTES) {
    throw new VarforgeError('limit', `the project's name and factScope are over ${MAX_SCOPE_KEY_BYTES} bytes`);
  }
  return key;
}

function keyOf(space: string, host: string): Item {
  return { space: { S: space }, host: { S: host } };
}

function hostOf(item: Item): string {
  return item.host?.S ?? '';
}

/** @param read Empty where there was no item, or one so damaged that it has no revision. */
function atRevision(read: string, mine: string): Condition {
  const isUnchanged = read ? 'revision = :read' : 'NOT attribute_type(revision, :read)';
  return {
    ConditionExpression: `${isUnchanged} OR revision = :mine`,
    ExpressionAttributeValues: { ':read': { S: read || 'S' }, ':mine': { S: mine } },
  };
}

function readingOf(items: readonly Item[], version1Items: readonly Item[]): FactReading {
  const reading = new Map<string, CacheEntry>(
    version1Items.map((item) => [hostOf(item), { version1: recordOf(item) }]),
  );
  for (const item of items) reading.set(hostOf(item), { ...reading.get(hostOf(item)), current: recordOf(item) });
  return reading;
}

function attributesOf({ version, revision, expiresAt, facts }: StoredRecord): Item {
  return {
    version: { N: String(version) },
    revision: { S: revision },
    expiresAt: { N: String(expiresAt / 1000) },
    facts: { B: facts },
  };
}

/** An item that lacks attributes reads as damaged. */
function recordOf(item: Item): StoredRecord {
  return {
    version: Number(item.version?.N ?? 0),
    revision: item.revision?.S ?? '',
    expiresAt: Number(item.expiresAt?.N ?? 0) * 1000,
    facts: item.facts?.B ?? new Uint8Array(),
    history: item.history?.B,
  };
}
