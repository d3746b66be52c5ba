import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { DynamoDBClient, type DynamoDBClientConfig } from '@aws-sdk/client-dynamodb';
import dynalite from 'dynalite';
import { createFactTable } from '../../lib/adapters/facts/fact-table.js';

export interface DynamoServer {
  endpoint: string;
  client: DynamoDBClient;
  /** A fact table that already exists. */
  table: string;
  close(): Promise<void>;
}

export function dynamoClient(endpoint: string, config: DynamoDBClientConfig = {}): DynamoDBClient {
  const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
  return new DynamoDBClient({ endpoint, region: 'us-east-1', credentials, ...config });
}

/** Starts dynalite on a free loopback port. */
export async function startDynamo(table = 'facts'): Promise<DynamoServer> {
  const server = dynalite({ createTableMs: 0 });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const client = dynamoClient(endpoint);
  await createFactTable(client, table);
  return {
    endpoint,
    client,
    table,
    async close() {
      client.destroy();
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** What a file in test/fixtures/facts holds, with its binary attributes decoded. */
export function fixtureItems(path: string) {
  const text = readFileSync(new URL(`../fixtures/facts/${path}`, import.meta.url), 'utf8');
  return [JSON.parse(text, (key, value) => (key === 'B' ? Buffer.from(value, 'base64') : value))].flat();
}

export const version1Item = () => fixtureItems('v1/dynamodb-item.json')[0];
