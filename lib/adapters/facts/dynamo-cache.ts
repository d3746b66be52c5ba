import {
  type AttributeValue,
  BatchGetItemCommand,
  DeleteItemCommand,
  type DynamoDBClient,
  PutItemCommand,
  type PutItemCommandInput,
  QueryCommand,
} from '@aws-sdk/client-dynamodb';
import pLimit from 'p-limit';
import { VarforgeError } from '../../diagnostics/errors.js';
import { backOff } from '../../facts/back-off.js';
import { batchesOf } from '../../facts/bulk.js';
import type { FactCache, FactReading, FactRecord } from '../../facts/cache.js';
import { DEFAULT_RETENTION, type Retention } from '../../facts/retention.js';
import { encodeRecord, isStorableHost, readingOf, type StoredRecord } from '../../facts/stored-record.js';
import { callAws } from '../aws/clients.js';
import { succeeds } from './fact-table.js';

type Item = Record<string, AttributeValue>;

const CONCURRENT_BATCHES = 16;
const MAX_FRUITLESS_READS = 10;
const MAX_PARTITION_KEY_BYTES = 2048;

export interface DynamoFactCacheOptions {
  readonly client: DynamoDBClient;
  readonly table: string;
  /** The project's name, without a revision. */
  readonly project: string;
  readonly scope: string;
  readonly retention?: Retention | undefined;
}

/** One item for each host; a project's scope is one partition. */
export class DynamoFactCache implements FactCache {
  readonly retention: Retention;
  readonly #client: DynamoDBClient;
  readonly #table: string;
  readonly #space: AttributeValue;

  constructor({ client, table, project, scope, retention = DEFAULT_RETENTION }: DynamoFactCacheOptions) {
    this.retention = retention;
    this.#client = client;
    this.#table = table;
    this.#space = { S: partitionKey(project, scope) };
  }

  async get(hosts: readonly string[]): Promise<FactReading> {
    const keys = [...new Set(hosts)].filter(isStorableHost).map((host) => this.#key(host));
    const limit = pLimit(CONCURRENT_BATCHES);
    const items = await limit.map(batchesOf(keys), (batch) => this.#readBatch(batch)).finally(limit.clearQueue);
    return readingOf(items.flat().map(recordOf), this.retention.now());
  }

  async set(host: string, record: FactRecord, replaces: string | undefined): Promise<boolean> {
    const put = new PutItemCommand({
      TableName: this.#table,
      Item: { ...this.#key(host), ...attributesOf(encodeRecord(host, record)) },
      ...writeCondition(record.revision, replaces, this.retention.now()),
    });
    return this.#call('write to', () => succeeds(this.#client.send(put), 'ConditionalCheckFailedException'));
  }

  async delete(host: string): Promise<void> {
    if (!isStorableHost(host)) return;
    const deletion = new DeleteItemCommand({ TableName: this.#table, Key: this.#key(host) });
    await this.#call('delete from', () => this.#client.send(deletion));
  }

  async keys(): Promise<string[]> {
    const items: Item[] = [];
    let start: Item | undefined;
    do {
      const query = new QueryCommand({
        TableName: this.#table,
        KeyConditionExpression: '#space = :space',
        ProjectionExpression: '#host',
        ExpressionAttributeNames: { '#space': 'space', '#host': 'host' },
        ExpressionAttributeValues: { ':space': this.#space },
        ExclusiveStartKey: start,
        ConsistentRead: true,
      });
      const page = await this.#call('list', () => this.#client.send(query));
      items.push(...(page.Items ?? []));
      start = page.LastEvaluatedKey;
    } while (start);
    return items.flatMap((item) => item.host?.S ?? []);
  }

  #call<T>(verb: string, call: () => Promise<T>): Promise<T> {
    return callAws(`${verb} the fact table ${this.#table}`, call);
  }

  #key(host: string): Item {
    return { space: this.#space, host: { S: host } };
  }

  /** A successful call may leave keys unprocessed: through throttling, or because the reply reached 16 MB. */
  async #readBatch(batch: Item[]): Promise<Item[]> {
    const items: Item[] = [];
    let keys = batch;
    let fruitlessReads = 0;
    for (;;) {
      const read = new BatchGetItemCommand({ RequestItems: { [this.#table]: { Keys: keys, ConsistentRead: true } } });
      const reply = await this.#call('read', () => this.#client.send(read));
      items.push(...(reply.Responses?.[this.#table] ?? []));
      const unprocessed = reply.UnprocessedKeys?.[this.#table]?.Keys ?? [];
      if (unprocessed.length === 0) return items;
      fruitlessReads = unprocessed.length < keys.length ? 0 : fruitlessReads + 1;
      if (fruitlessReads === MAX_FRUITLESS_READS) {
        throw new VarforgeError('unavailable', `DynamoDB keeps putting off reads from the table ${this.#table}`, {
          hint: 'The table is being throttled. Try again later.',
        });
      }
      keys = unprocessed;
      await backOff(fruitlessReads);
    }
  }
}

/** Escaped, so that no two pairs of names meet in one key. */
function partitionKey(project: string, scope: string): string {
  const key = [project, scope].map((name) => name.replace(/[%#]/g, encodeURIComponent)).join('#');
  if (Buffer.byteLength(key) > MAX_PARTITION_KEY_BYTES) {
    throw new VarforgeError('limit', `the project's name and factScope are over ${MAX_PARTITION_KEY_BYTES} bytes`);
  }
  return key;
}

/** When a reply is lost the SDK sends the write again, so finding our own revision is a success too. */
function writeCondition(mine: string, replaces: string | undefined, now: number): Partial<PutItemCommandInput> {
  return replaces === undefined
    ? {
        ConditionExpression: 'attribute_not_exists(expiresAt) OR expiresAt <= :now OR revision = :mine',
        ExpressionAttributeValues: { ':now': { N: String(now / 1000) }, ':mine': { S: mine } },
      }
    : {
        ConditionExpression: 'revision IN (:replaces, :mine)',
        ExpressionAttributeValues: { ':replaces': { S: replaces }, ':mine': { S: mine } },
      };
}

function attributesOf(stored: StoredRecord): Item {
  return {
    version: { N: String(stored.version) },
    revision: { S: stored.revision },
    gathered: { BOOL: stored.gathered },
    updatedAt: { N: String(stored.updatedAt) },
    expiresAt: { N: String(stored.expiresAt / 1000) },
    facts: { B: stored.facts },
    history: { B: stored.history },
  };
}

/** An item that lacks attributes reads as expired or damaged, and spoils no other host's facts. */
function recordOf(item: Item): StoredRecord {
  return {
    host: item.host?.S ?? '',
    version: Number(item.version?.N ?? 0),
    revision: item.revision?.S ?? '',
    gathered: item.gathered?.BOOL ?? true,
    updatedAt: Number(item.updatedAt?.N ?? 0),
    expiresAt: Number(item.expiresAt?.N ?? 0) * 1000,
    facts: item.facts?.B ?? new Uint8Array(),
    history: item.history?.B ?? new Uint8Array(),
  };
}
