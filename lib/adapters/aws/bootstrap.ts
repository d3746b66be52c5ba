import { type BucketLocationConstraint, CreateBucketCommand } from '@aws-sdk/client-s3';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Environment } from '../environment.js';
import { createFactTable, succeeds } from '../facts/fact-table.js';
import { createRunTable } from '../runs/run-table.js';
import { s3Client } from '../s3/bucket.js';
import { callAws } from './clients.js';
import { dynamoClient } from './dynamo-client.js';

export interface BootstrappedResource {
  readonly kind: 'bucket' | 'table';
  readonly name: string;
  /** False if it was there already. */
  readonly created: boolean;
}

/** Creates the configured bucket and tables, for local servers. On AWS the stack makes them, with their safeguards. */
export async function bootstrap(environment: Environment): Promise<BootstrappedResource[]> {
  const { VARFORGE_BUCKET: bucket, VARFORGE_FACT_TABLE: table, VARFORGE_RUN_TABLE: runTable } = environment;
  if (!bucket && !table && !runTable) {
    throw new VarforgeError('bad-request', 'there is nothing to create', {
      hint: 'Set VARFORGE_BUCKET, VARFORGE_FACT_TABLE or VARFORGE_RUN_TABLE.',
    });
  }
  const resources: BootstrappedResource[] = [];
  if (bucket) resources.push({ kind: 'bucket', name: bucket, created: await createBucket(bucket, environment) });
  if (table)
    resources.push({ kind: 'table', name: table, created: await createFactTable(dynamoClient(environment), table) });
  if (runTable)
    resources.push({
      kind: 'table',
      name: runTable,
      created: await createRunTable(dynamoClient(environment), runTable),
    });
  return resources;
}

function createBucket(name: string, environment: Environment): Promise<boolean> {
  const client = s3Client(environment);
  return callAws(`create the bucket ${name}`, async () => {
    const region = await client.config.region();
    // S3 wants the region named, except its first, which it refuses.
    const place = region === 'us-east-1' ? undefined : { LocationConstraint: region as BucketLocationConstraint };
    const command = new CreateBucketCommand({ Bucket: name, CreateBucketConfiguration: place });
    return succeeds(client.send(command), 'BucketAlreadyOwnedByYou');
  });
}
