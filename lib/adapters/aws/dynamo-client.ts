import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { Environment } from '../environment.js';
import { clientConfig } from './clients.js';

/** In a file of its own so that it can be loaded late. An `import()` of the SDK package would bundle all of it. */
export function dynamoClient(environment: Environment): DynamoDBClient {
  return new DynamoDBClient(clientConfig('DYNAMODB', environment));
}
