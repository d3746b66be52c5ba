import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { expect, it, onTestFinished } from 'vitest';
import { DynamoFactCache } from '../../../lib/adapters/facts/dynamo-cache.js';
import { FileFactCache } from '../../../lib/adapters/facts/file-cache.js';
import type { FactCache } from '../../../lib/facts/cache.js';
import { allFacts } from '../../../lib/facts/record.js';
import { decodeEntry } from '../../../lib/facts/stored-record.js';
import { eraseFacts, updateFacts } from '../../../lib/facts/update.js';
import { temporaryDirectory } from '../../support/directories.js';
import { fixtureItems, startDynamo } from '../../support/dynamo.js';
import { cached, cachedHosts, cachedText, facts, HOUR, liveFactsOf, START, testClock } from '../../support/facts.js';

// Users hold data in this form. Never change these fixtures: add a version.
const FIXTURES = join(import.meta.dirname, '../../fixtures/facts');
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

async function expectVersion2(cache: FactCache): Promise<void> {
  const machine = { route: '0123456789abcdef0123456789abcdef' };
  expect(await cachedText(cache, HOST, machine)).toBe(
    '{"team": "shop", "ansible_distribution": "Débian", "ratio": 1.0}',
  );
  expect(await cachedText(cache, HOST, { route: 'another' })).toBe('{"team": "shop"}');
  expect(Object.fromEntries(await liveFactsOf(cache, HOST, machine))).toMatchObject({
    team: { observedAt: START - HOUR, expiresAt: START + 23 * HOUR },
    ansible_env: { json: undefined, observedAt: START },
  });
  expect([...(await cache.index.read())]).toEqual(expect.arrayContaining(['ansible_', 'ratio', 'team']));
}

async function tableWith(fixture: string) {
  const dynamo = await startDynamo();
  onTestFinished(dynamo.close);
  const put = () =>
    Promise.all(
      fixtureItems(fixture).map((Item) => dynamo.client.send(new PutItemCommand({ TableName: dynamo.table, Item }))),
    );
  await put();
  return {
    put,
    open: (retention = testClock()) => new DynamoFactCache({ ...dynamo, project: 'shop', scope: 'prod', retention }),
  };
}

function filesOf(version: string): FactCache {
  const directory = temporaryDirectory();
  cpSync(join(FIXTURES, version), directory, { recursive: true });
  return new FileFactCache({ directory, scope: 'prod', retention: testClock() });
}

it('opens and moves a version 1 item', async () => expectVersion1((await tableWith('v1/dynamodb-item.json')).open()));
it('opens and moves a version 1 file', () => expectVersion1(filesOf('v1')));
it('opens version 2 items', async () => expectVersion2((await tableWith('v2/dynamodb-items.json')).open()));
it('opens version 2 files', () => expectVersion2(filesOf('v2')));

it('merges in what an earlier release writes after the move, but not after a deletion', async () => {
  const { open, put } = await tableWith('v1/dynamodb-item.json');
  await updateFacts(open(), HOST, facts({ ratio: 3 }));
  await put();
  expect(await cached(open(), HOST)).toMatchObject({ ansible_distribution: 'Débian', ratio: 3 });
  await eraseFacts(open(), HOST);
  await put();
  expect(await cached(open(), HOST)).toBeUndefined();
});

it('withholds the environment that a version 1 record holds', () => {
  const [stored, history] = ['{"ansible_env": {"TOKEN": "x"}}', '{"observedAt": {"ansible_env": 1}, "replacedAt": 0}'];
  const version1 = { version: 1, revision: 'r', expiresAt: 2, facts: gzipSync(stored), history: gzipSync(history) };
  expect(allFacts(decodeEntry({ version1 }))).toEqual([{ json: undefined, observedAt: 1, expiresAt: 2 }]);
});
