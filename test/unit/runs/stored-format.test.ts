import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { expect, it, onTestFinished, vi } from 'vitest';
import { localBackend } from '../../../lib/adapters/local-backend.js';
import { DynamoRunStore } from '../../../lib/adapters/runs/dynamo-store.js';
import { createRunTable } from '../../../lib/adapters/runs/run-table.js';
import { temporaryDirectory } from '../../support/directories.js';
import { startDynamo } from '../../support/dynamo.js';
import { commandOf, runClient } from '../../support/runs.js';

// Users hold runs in this form. Never change these fixtures: add a version.
// The run has cached facts, an answer, a failed first attempt, and the result of one of two looped includes.
const VERSION_1 = join(import.meta.dirname, '../../fixtures/runs/v1');

async function expectVersion1(prepare): Promise<void> {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse('2026-12-01T01:00:00Z') });
  onTestFinished(() => void vi.useRealTimers());
  const project = temporaryDirectory();
  cpSync(join(VERSION_1, 'project'), project, { recursive: true });
  const backend = { ...localBackend({}), ...(await prepare(project)) };
  const client = runClient(project, () => backend);
  const { next } = await client.ask('run.get');
  expect(next.map(commandOf)).toEqual(['a step 2 Débian v1 1.0 2']);
  expect(await client.send(next)).toMatchObject({ state: 'succeeded', hosts: { a: { ok: 5 } } });
}

it('opens and continues a version 1 run in files', () =>
  expectVersion1((project) => cpSync(join(VERSION_1, 'runs'), join(project, '.varforge/runs'), { recursive: true })));

it('opens and continues a version 1 run in DynamoDB', async () => {
  const { client, close } = await startDynamo();
  onTestFinished(close);
  await createRunTable(client, 'runs');
  const text = readFileSync(join(VERSION_1, 'dynamodb-items.json'), 'utf8');
  for (const Item of JSON.parse(text, (key, value) => (key === 'B' ? Buffer.from(value, 'base64') : value)))
    await client.send(new PutItemCommand({ TableName: 'runs', Item }));
  await expectVersion1(() => ({
    runStore: async () => new DynamoRunStore({ client, table: 'runs', project: 'shop' }),
  }));
});
