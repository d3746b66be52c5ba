import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { S3Client } from '@aws-sdk/client-s3';
import type { Limits } from '../../diagnostics/limits.js';
import type { FactCache } from '../../facts/cache.js';
import { retentionFromEnvironment } from '../../facts/retention.js';
import { type Environment, requiredSetting } from '../environment.js';
import type { Snapshot } from '../files/memory-files.js';
import type { S3Location } from '../s3/location.js';
import type { S3Projects } from '../s3/projects.js';

/** Projects in S3 and facts in DynamoDB. Each client's code is loaded on first use, so that a process starts fast. */
export class AwsStores {
  #s3: S3Client | undefined;
  #dynamo: DynamoDBClient | undefined;
  #projects: S3Projects | undefined;

  constructor(
    private readonly environment: Environment,
    private readonly limits: Limits,
  ) {}

  async s3(): Promise<S3Client> {
    const { s3Client } = await import('../s3/bucket.js');
    this.#s3 ??= s3Client(this.environment);
    return this.#s3;
  }

  async snapshot(location: S3Location): Promise<Snapshot> {
    const [{ S3Projects }, client] = await Promise.all([import('../s3/projects.js'), this.s3()]);
    this.#projects ??= new S3Projects(client, this.limits);
    return this.#projects.snapshot(location);
  }

  async factCache(project: string, scope: string): Promise<FactCache> {
    const table = requiredSetting(this.environment, 'VARFORGE_FACT_TABLE');
    const [{ DynamoFactCache }, { dynamoClient }] = await Promise.all([
      import('../facts/dynamo-cache.js'),
      import('./dynamo-client.js'),
    ]);
    this.#dynamo ??= dynamoClient(this.environment);
    const retention = retentionFromEnvironment(this.environment);
    return new DynamoFactCache({ client: this.#dynamo, table, project, scope, retention });
  }
}
