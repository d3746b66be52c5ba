import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { expect, it, onTestFinished } from 'vitest';
import { DynamoFactCache } from '../../../lib/adapters/facts/dynamo-cache.js';
import { FileFactCache } from '../../../lib/adapters/facts/file-cache.js';
import type { FactCache } from '../../../lib/facts/cache.js';
import { updateFacts } from '../../../lib/facts/update.js';
import { startDynamo } from '../../support/dynamo.js';
import { cachedHosts, cachedText, facts, HOUR, liveFactsOf, START, testClock } from '../../support/facts.js';

// Users hold data in this form. Never change these fixtures: add a version.
const VERSION_1 = join(import.meta.dirname, '../../fixtures/facts/v1');
const HOST = 'web1.example.com';

async function expectVersion1(cache: FactCache): Promise<void> {
  const big = '"big": 123456789012345678901234567890';
  expect(await cachedHosts(cache)).toEqual([HOST]);
  expect((await liveFactsOf(cache, HOST)).get('big')).toMatchObject({
    observedAt: START,
    expiresAt: START + 24 * HOUR,
  });
  expect(await cache.index.read()).toBeUndefined();
  expect(await cachedText(cache, HOST)).toBe(`{"ansible_distribution": "Débian", "ratio": 1.0, ${big}}`);
  await updateFacts(cache, HOST, facts({ ratio: 2, big: 2 }), { observedAt: START - HOUR });
  expect(await cachedText(cache, HOST)).toBe(`{"ansible_distribution": "Débian", "ratio": 2, ${big}}`);
  expect((await cache.all()).get(HOST)).toEqual({ current: expect.objectContaining({ version: 2 }) });
}

it('opens and updates a version 1 item', async () => {
  const dynamo = await startDynamo();
  onTestFinished(dynamo.close);
  const text = readFileSync(join(VERSION_1, 'dynamodb-item.json'), 'utf8');
  const Item = JSON.parse(text, (key, value) => (key === 'B' ? Buffer.from(value, 'base64') : value));
  await dynamo.client.send(new PutItemCommand({ TableName: dynamo.table, Item }));
  await expectVersion1(new DynamoFactCache({ ...dynamo, project: 'shop', scope: 'prod', retention: testClock() }));
});

it('opens and updates a version 1 file', async () => {
  const directory = mkdtempSync(join(tmpdir(), 'varforge-facts-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  cpSync(VERSION_1, directory, { recursive: true });
  await expectVersion1(new FileFactCache({ directory, scope: 'prod', retention: testClock() }));
});
