import {
  type AttributeValue,
  BatchGetItemCommand,
  DeleteItemCommand,
  type DynamoDBClient,
  PutItemCommand,
  type PutItemCommandInput,
  paginateQuery,
  QueryCommand,
  type QueryCommandInput,
} from '@aws-sdk/client-dynamodb';
import pLimit from 'p-limit';
import { batchesOf } from '../../facts/bulk.js';
import { callAws } from '../aws/clients.js';
import { succeeds } from './fact-table.js';
import { Patience } from './throttling.js';

export type Item = Record<string, AttributeValue>;
export type Condition = Pick<PutItemCommandInput, 'ConditionExpression' | 'ExpressionAttributeValues'>;

const CONCURRENT_BATCHES = 8;
const CONDITION_FAILED = 'ConditionalCheckFailedException';

/** The calls that the fact cache makes. Reads are consistent, and throttling makes a call slower but does not fail it. */
export class DynamoTable {
  readonly #patience: Patience;

  constructor(
    private readonly client: DynamoDBClient,
    private readonly name: string,
    patienceMilliseconds: number,
  ) {
    this.#patience = new Patience(name, patienceMilliseconds);
  }

  async get(keys: readonly Item[]): Promise<Item[]> {
    const limit = pLimit(CONCURRENT_BATCHES);
    const batches = limit.map(batchesOf(keys), (batch) => this.#call('read', () => this.#getBatch(batch)));
    return (await batches.finally(limit.clearQueue)).flat();
  }

  partition(space: string): Promise<Item[]> {
    const items: Item[] = [];
    let startingToken: Item | undefined;
    const readOn = async (): Promise<void> => {
      for await (const page of paginateQuery({ client: this.client, startingToken }, this.#query(space))) {
        items.push(...(page.Items ?? []));
        startingToken = page.LastEvaluatedKey;
        this.#patience.noteProgress();
      }
    };
    return this.#call('list', () => this.#patience.persist(readOn).then(() => items));
  }

  async isEmpty(space: string): Promise<boolean> {
    const query = new QueryCommand({ ...this.#query(space), Limit: 1, Select: 'COUNT' });
    return (await this.#call('list', () => this.#patience.persist(() => this.client.send(query)))).Count === 0;
  }

  /** @returns false if the condition does not hold. */
  put(item: Item, condition?: Condition): Promise<boolean> {
    const put = new PutItemCommand({ TableName: this.name, Item: item, ...condition });
    return this.#call('write to', () =>
      this.#patience.persist(() => succeeds(this.client.send(put), CONDITION_FAILED)),
    );
  }

  delete(key: Item, condition: Condition): Promise<boolean> {
    const deletion = new DeleteItemCommand({ TableName: this.name, Key: key, ...condition });
    return this.#call('delete from', () =>
      this.#patience.persist(() => succeeds(this.client.send(deletion), CONDITION_FAILED)),
    );
  }

  #call<T>(verb: string, call: () => Promise<T>): Promise<T> {
    return callAws(`${verb} the fact table ${this.name}`, call);
  }

  #query(space: string): QueryCommandInput {
    return {
      TableName: this.name,
      KeyConditionExpression: '#space = :space',
      ExpressionAttributeNames: { '#space': 'space' },
      ExpressionAttributeValues: { ':space': { S: space } },
      ConsistentRead: true,
    };
  }

  /** A successful call may leave keys unprocessed: through throttling, or because the reply reached 16 MB. */
  async #getBatch(batch: Item[]): Promise<Item[]> {
    const items: Item[] = [];
    let keys = batch;
    while (keys.length > 0) {
      const read = new BatchGetItemCommand({ RequestItems: { [this.name]: { Keys: keys, ConsistentRead: true } } });
      const reply = await this.#patience.persist(
        () => this.client.send(read),
        ({ UnprocessedKeys }) => UnprocessedKeys?.[this.name]?.Keys?.length === keys.length,
      );
      items.push(...(reply.Responses?.[this.name] ?? []));
      keys = reply.UnprocessedKeys?.[this.name]?.Keys ?? [];
    }
    return items;
  }
}
