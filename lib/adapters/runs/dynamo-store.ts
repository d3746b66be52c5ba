import { randomUUID } from 'node:crypto';
import { type AttributeValue, type DynamoDBClient, PutItemCommand, QueryCommand } from '@aws-sdk/client-dynamodb';
import pLimit from 'p-limit';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { LogEntry, RunStore } from '../../service/runs/store.js';
import { callAws } from '../aws/clients.js';
import { succeeds } from '../facts/fact-table.js';
import type { Bucket } from '../s3/bucket.js';

type Item = Record<string, AttributeValue>;

/** Far below DynamoDB's 400 KB, since a log is one partition, which takes 1,000 KB of writes a second. */
const LARGEST_INLINE_BYTES = 16 * 1024;
const CONCURRENT_READS = 16;

export interface DynamoRunStoreOptions {
  readonly client: DynamoDBClient;
  readonly table: string;
  readonly bucket: Bucket;
  /** The project's name, without a revision. */
  readonly project: string;
}

/** An item for each entry. A large one is put in S3 first, so that no item ever names an object that is not there. */
export class DynamoRunStore implements RunStore {
  constructor(private readonly options: DynamoRunStoreOptions) {}

  async read(log: string, first: number, last = Number.MAX_SAFE_INTEGER): Promise<LogEntry[]> {
    const { client, table } = this.options;
    const items: Item[] = [];
    let start: Item | undefined;
    do {
      const query = new QueryCommand({
        TableName: table,
        KeyConditionExpression: '#log = :log AND #index BETWEEN :first AND :last',
        ExpressionAttributeNames: { '#log': 'log', '#index': 'index' },
        ExpressionAttributeValues: { ':log': this.#key(log), ':first': { N: `${first}` }, ':last': { N: `${last}` } },
        ExclusiveStartKey: start,
        ConsistentRead: true,
      });
      const page = await callAws(`read the run table ${table}`, () => client.send(query));
      items.push(...(page.Items ?? []));
      start = page.LastEvaluatedKey;
    } while (start);
    const limit = pLimit(CONCURRENT_READS);
    return limit.map(items, (item) => this.#entryOf(item)).finally(limit.clearQueue);
  }

  async write(log: string, { index, bytes }: LogEntry, expiresAt: number): Promise<boolean> {
    const { client, table } = this.options;
    const content: Item =
      bytes.length > LARGEST_INLINE_BYTES ? { object: { S: await this.#upload(bytes) } } : { bytes: { B: bytes } };
    const put = new PutItemCommand({
      TableName: table,
      Item: {
        log: this.#key(log),
        index: { N: `${index}` },
        expiresAt: { N: `${Math.ceil(expiresAt / 1000)}` },
        ...content,
      },
      ConditionExpression: 'attribute_not_exists(expiresAt)',
    });
    return callAws(`write to the run table ${table}`, () =>
      succeeds(client.send(put), 'ConditionalCheckFailedException'),
    );
  }

  /** A log's name holds no slash, so no two pairs of names meet in one key. */
  #key(log: string): AttributeValue {
    return { S: `${this.options.project}/${log}` };
  }

  /** Each write has a key of its own, so that the loser of a race replaces nothing. */
  async #upload(bytes: Uint8Array): Promise<string> {
    const key = `runs/${randomUUID()}.gz`;
    await this.options.bucket.write(key, bytes, 'application/gzip');
    return key;
  }

  async #entryOf(item: Item): Promise<LogEntry> {
    const { bucket } = this.options;
    const key = item.object?.S ?? '';
    const bytes = item.bytes?.B ?? (await bucket.read(key, { maxBytes: Number.POSITIVE_INFINITY }));
    if (bytes) return { index: Number(item.index?.N), bytes };
    throw new VarforgeError('not-found', `a part of the run is gone: there is no ${bucket.url(key)}`);
  }
}
