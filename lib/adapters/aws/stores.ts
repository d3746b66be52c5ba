import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { S3Client } from '@aws-sdk/client-s3';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Limits } from '../../diagnostics/limits.js';
import type { FactCache } from '../../facts/cache.js';
import { retentionFromEnvironment } from '../../facts/retention.js';
import type { OpenProject, Pin } from '../../service/backend.js';
import type { RunStore } from '../../service/runs/store.js';
import { type Environment, requiredSetting } from '../environment.js';
import type { Snapshot } from '../files/memory-files.js';
import { openProject } from '../files/open-project.js';
import { isRevisionId, type S3Location, s3Url } from '../s3/location.js';
import type { S3Projects } from '../s3/projects.js';

/** Projects in S3, and facts and runs in DynamoDB. Each client's code is loaded on first use, so that a process starts fast. */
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

  /** With `pin`, the project as it was then. */
  async openProject(location: S3Location, pin: Pin | undefined): Promise<OpenProject> {
    const revision = isRevisionId(pin?.revision) ? pin.revision : location.revision;
    const { files, version } = await this.snapshot({ ...location, revision });
    if (!pin || pin.revision === version) return openProject(files, () => ({ revision: version }));
    throw new VarforgeError('conflict', `the files in ${s3Url(location)} have changed since the run started`, {
      hint: 'Start a new run. A run of a revision from `varforge publish` never has this problem.',
    });
  }

  async snapshot(location: S3Location): Promise<Snapshot> {
    const [{ S3Projects }, client] = await Promise.all([import('../s3/projects.js'), this.s3()]);
    this.#projects ??= new S3Projects(client, this.limits);
    return this.#projects.snapshot(location);
  }

  async runStore(project: string): Promise<RunStore> {
    const table = requiredSetting(this.environment, 'VARFORGE_RUN_TABLE');
    const [{ DynamoRunStore }, { dynamoClient }, { Bucket }] = await Promise.all([
      import('../runs/dynamo-store.js'),
      import('./dynamo-client.js'),
      import('../s3/bucket.js'),
    ]);
    this.#dynamo ??= dynamoClient(this.environment);
    const bucket = new Bucket(await this.s3(), requiredSetting(this.environment, 'VARFORGE_BUCKET'));
    return new DynamoRunStore({ client: this.#dynamo, table, bucket, project });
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
