import {
  CreateTableCommand,
  DescribeTimeToLiveCommand,
  type DynamoDBClient,
  UpdateTimeToLiveCommand,
  waitUntilTableExists,
} from '@aws-sdk/client-dynamodb';
import { callAws } from '../aws/clients.js';

/** Creates the table that infra/ describes for a deployment. @returns false if it was there already. */
export function createFactTable(client: DynamoDBClient, table: string): Promise<boolean> {
  return callAws(`create the fact table ${table}`, () => createTable(client, table, { space: 'S', host: 'S' }));
}

/** @param keys The types of the partition key and then the sort key, by name. Items expire by `expiresAt`. */
export async function createTable(
  client: DynamoDBClient,
  table: string,
  keys: Record<string, 'S' | 'N'>,
): Promise<boolean> {
  const creation = new CreateTableCommand({
    TableName: table,
    BillingMode: 'PAY_PER_REQUEST',
    AttributeDefinitions: Object.entries(keys).map(([AttributeName, AttributeType]) => ({
      AttributeName,
      AttributeType,
    })),
    KeySchema: Object.keys(keys).map((AttributeName, index) => ({
      AttributeName,
      KeyType: index === 0 ? 'HASH' : 'RANGE',
    })),
  });
  const created = await succeeds(client.send(creation), 'ResourceInUseException');
  await waitUntilTableExists({ client, minDelay: 0.1, maxDelay: 2, maxWaitTime: 120 }, { TableName: table });
  // Some local servers have no TTL. It only frees space: readers check expiry themselves.
  await succeeds(enableExpiry(client, table), 'UnknownOperationException');
  return created;
}

async function enableExpiry(client: DynamoDBClient, table: string): Promise<void> {
  const { TimeToLiveDescription: current } = await client.send(new DescribeTimeToLiveCommand({ TableName: table }));
  if (current?.TimeToLiveStatus !== 'DISABLED') return;
  const expiry = { Enabled: true, AttributeName: 'expiresAt' };
  await client.send(new UpdateTimeToLiveCommand({ TableName: table, TimeToLiveSpecification: expiry }));
}

/** False if the call fails with the error that is named. */
export async function succeeds(call: Promise<unknown>, refusal: string): Promise<boolean> {
  try {
    await call;
    return true;
  } catch (error) {
    if (error instanceof Error && error.name === refusal) return false;
    throw error;
  }
}
