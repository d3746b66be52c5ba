import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import pLimit from 'p-limit';
import { afterAll, beforeEach, expect } from 'vitest';
import { cleanEnvironment, ROOT, varforge } from './cli.js';
import { startDynamo } from './dynamo.js';
import { startFaultProxy } from './fault-proxy.js';
import { startMinio } from './programs.js';
import { startS3 } from './s3-server.js';

/** So that a service which a test has not started is never sought elsewhere. */
const UNSET_SERVICE = { status: 501, body: 'this test has started no such service' };

/**
 * A deployment on loopback for the tests of one file: S3 and DynamoDB behind fault proxies, and the built bundles in
 * processes of their own. S3 is MinIO where TEST_S3=minio.
 */
export async function startStack() {
  const [store, dynamo] = await Promise.all([
    process.env.TEST_S3 === 'minio' ? startMinio() : startS3(),
    startDynamo(),
  ]);
  const [s3, table, other] = await Promise.all([store, dynamo, store].map(({ endpoint }) => startFaultProxy(endpoint)));
  const env = {
    AWS_ENDPOINT_URL: other.endpoint,
    AWS_ENDPOINT_URL_S3: s3.endpoint,
    AWS_ENDPOINT_URL_DYNAMODB: table.endpoint,
    VARFORGE_BUCKET: 'estate',
    VARFORGE_FACT_TABLE: 'estate-facts',
    VARFORGE_RUN_TABLE: 'estate-runs',
  };
  const client = new S3Client({ endpoint: store.endpoint, forcePathStyle: true });
  const children = [];
  const reset = () => {
    for (const proxy of [s3, table, other]) proxy.reset();
    other.inject(async () => UNSET_SERVICE, { on: (seen) => !stack.answers.has(seen.operation) });
    other.inject((seen) => stack.answers.get(seen.operation)(seen));
  };

  const stack = {
    env,
    s3,
    table,
    /** Stands for SSM and EC2, and answers the operations in `answers`. */
    other,
    answers: new Map(),

    cli: (args, options = {}) => varforge(args, { ...options, env: { ...env, ...options.env } }),

    put: (Key: string, Body: string | Buffer) =>
      client.send(new PutObjectCommand({ Bucket: env.VARFORGE_BUCKET, Key, Body })),

    /** As `aws s3 sync`. */
    async sync(directory: string, project: string) {
      const entries = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) =>
        entry.isFile(),
      );
      await pLimit(16).map(entries, ({ parentPath, name }) => {
        const path = join(parentPath, name);
        return stack.put(`projects/${project}/${relative(directory, path)}`, readFileSync(path));
      });
    },

    /** @returns `name@revision`. */
    async publish(directory: string, project: string): Promise<string> {
      const { stdout, status, stderr } = await stack.cli(['publish', project], { cwd: directory });
      expect(status, stderr).toBe(0);
      return stdout.trim();
    },

    async startFunction(name: 'compile' | 'http' | 'refresh', settings = {}) {
      const bundle = join(ROOT, `dist/functions/${name}.mjs`);
      const options = { env: cleanEnvironment({ ...env, ...settings }), silent: true, execArgv: [] };
      const child = fork(join(import.meta.dirname, 'lambda-runtime.mjs'), [bundle], options);
      children.push(child);
      let log = '';
      for (const stream of [child.stdout, child.stderr]) {
        stream.on('data', (chunk) => {
          log += chunk;
        });
      }
      const [port] = await once(child, 'message');
      const endpoint = `http://127.0.0.1:${port}`;
      async function invoke(event: unknown, timeout = 60_000) {
        const headers = { 'x-timeout': String(timeout) };
        return (await fetch(endpoint, { method: 'POST', headers, body: JSON.stringify(event) })).json();
      }
      return { endpoint, invoke, log: () => log };
    },
  };

  reset();
  beforeEach(reset);
  afterAll(async () => {
    for (const child of children) child.kill();
    client.destroy();
    await Promise.all([s3, table, other, store, dynamo].map((server) => server.close()));
  });
  expect(await stack.cli('bootstrap')).toMatchObject({ status: 0 });
  return stack;
}

/** An event of an HTTP API, in payload format 2.0, as curl's default content type makes it. */
export function httpEvent(path: string, body: object | string, method = 'POST') {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  return {
    version: '2.0',
    rawPath: path,
    rawQueryString: '',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    requestContext: { domainName: 'api.example', http: { method, path } },
    body: Buffer.from(text).toString('base64'),
    isBase64Encoded: true,
  };
}
