import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { callAws } from '../aws/clients.js';
import { createTable } from '../facts/fact-table.js';

/** Creates the table that infra/ describes for a deployment. @returns false if it was there already. */
export function createRunTable(client: DynamoDBClient, table: string): Promise<boolean> {
  return callAws(`create the run table ${table}`, () => createTable(client, table, { log: 'S', index: 'N' }));
}
