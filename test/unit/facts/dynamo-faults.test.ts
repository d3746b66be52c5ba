import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { UpdateItemCommand } from '@aws-sdk/client-dynamodb';
import { afterAll, beforeEach, describe, expect, it } from 'vitest';
import { clientConfig } from '../../../lib/adapters/aws/clients.js';
import { DynamoFactCache } from '../../../lib/adapters/facts/dynamo-cache.js';
import { createFactTable } from '../../../lib/adapters/facts/fact-table.js';
import { eraseFacts, updateFacts } from '../../../lib/facts/update.js';
import { dynamoClient, startDynamo } from '../../support/dynamo.js';
import { cached, cachedHosts, facts, numbered } from '../../support/facts.js';
import { type Fault, jsonError, jsonReply, loseReply, stall, startFaultProxy } from '../../support/fault-proxy.js';

const dynamo = await startDynamo();
const proxy = await startFaultProxy(dynamo.endpoint);
afterAll(() => Promise.all([proxy.close(), dynamo.close()]));

let scope: string;
/** `direct` goes round the proxy. */
let cache: DynamoFactCache;
let direct: DynamoFactCache;

function throughProxy(timeout: number, patienceMilliseconds = 100) {
  const client = dynamoClient(proxy.endpoint, clientConfig('DYNAMODB', { VARFORGE_AWS_TIMEOUT_MS: String(timeout) }));
  return new DynamoFactCache({ ...dynamo, client, project: 'shop', scope, patienceMilliseconds });
}

beforeEach(async () => {
  proxy.reset();
  scope = randomUUID();
  cache = throughProxy(30_000);
  direct = new DynamoFactCache({ ...dynamo, project: 'shop', scope });
  await updateFacts(direct, 'web', facts({ old: 1 }));
});

const THROTTLED = jsonError(400, 'ProvisionedThroughputExceededException');
const partitionOf = (host: string) => createHash('sha256').update(host).digest('hex')[0];
const calls = (operation: string) => proxy.requests.filter((seen) => seen.operation === operation);
const keysOf = (body: Buffer) => JSON.parse(body.toString()).RequestItems.facts.Keys;

/** Answers for the first `count` keys, and leaves the rest unprocessed. */
const processOnly =
  (count: number): Fault =>
  async ({ body }, forward) => {
    const keys = keysOf(body);
    const asking = (Keys: unknown[]) => ({ facts: { Keys, ConsistentRead: true } });
    const answered =
      count > 0 ? (await forward(JSON.stringify({ RequestItems: asking(keys.slice(0, count)) }))).body : '{}';
    const UnprocessedKeys = keys.length > count ? asking(keys.slice(count)) : {};
    return jsonReply(200, { ...JSON.parse(answered.toString()), UnprocessedKeys });
  };

describe.each([
  ['throttling', THROTTLED],
  ['a 500', jsonError(500, 'InternalServerError')],
  ['a dropped connection', (async () => 'hang up') as Fault],
])('%s', (_name, fault) => {
  it('is retried', async () => {
    proxy.inject(fault, { on: 'BatchGetItem', times: 2 });
    proxy.inject(fault, { on: 'PutItem', times: 2 });
    await updateFacts(cache, 'web', facts({ added: 1 }));
    expect(await cached(direct, 'web')).toEqual({ old: 1, added: 1 });
  });

  it.each(['BatchGetItem', 'PutItem'])('that lasts for %s is `unavailable`, and loses nothing', async (on) => {
    proxy.inject(fault, { on });
    await expect(updateFacts(cache, 'web', facts({ old: 2 }))).rejects.toMatchObject({ code: 'unavailable' });
    expect(await cached(direct, 'web')).toEqual({ old: 1 });
  });
});

it('gives up on a stalled server', async () => {
  proxy.inject(stall);
  await expect(throughProxy(100).get(['web'])).rejects.toMatchObject({ code: 'unavailable' });
});

it('reports a refusal as `forbidden`', async () => {
  proxy.inject(jsonError(400, 'AccessDeniedException'));
  await expect(cache.all()).rejects.toMatchObject({ code: 'forbidden' });
});

describe('a reply lost after the write was applied', () => {
  it.each(['web', 'new'])('is a success for the host %s, with no second merge', async (host) => {
    await updateFacts(direct, 'indexed', facts({ added: 1 }));
    proxy.inject(loseReply, { on: 'PutItem', times: 1 });
    await updateFacts(cache, host, facts({ added: 1 }));
    expect([calls('BatchGetItem').length, calls('PutItem').length]).toEqual([1, 2]);
    expect(await cached(direct, host)).toMatchObject({ added: 1 });
  });

  it('keeps the keys of a writer who came between', async () => {
    const fault: Fault = async (_seen, forward) => {
      await forward();
      await updateFacts(direct, 'web', facts({ between: 1 }));
      return 'hang up';
    };
    proxy.inject(fault, { on: 'PutItem', times: 1 });
    await updateFacts(cache, 'web', facts({ added: 1 }));
    expect(await cached(direct, 'web')).toEqual({ old: 1, added: 1, between: 1 });
  });
});

describe('reads', () => {
  it('go in batches of 100, at the same time', async () => {
    let release = () => {};
    const allAsked = new Promise<void>((resolve) => {
      release = resolve;
    });
    proxy.inject(
      async (_seen, forward) => {
        if (calls('BatchGetItem').length === 3) release();
        await allAsked;
        return forward();
      },
      { on: 'BatchGetItem' },
    );
    await cache.get(numbered('web', 250));
    expect(
      calls('BatchGetItem')
        .map(({ body }) => keysOf(body).length)
        .sort(),
    ).toEqual([100, 100, 50]);
  });

  it('ask again for unprocessed keys', async () => {
    const hosts = numbered('web', 30);
    await Promise.all(hosts.map((host) => updateFacts(direct, host, facts({ host }))));
    proxy.inject(processOnly(0), { on: 'BatchGetItem', times: 2 });
    proxy.inject(processOnly(2), { on: 'BatchGetItem' });
    expect([...(await throughProxy(30_000, 20_000).get(hosts)).keys()].sort()).toEqual(hosts.sort());
  });

  it('never take unprocessed keys for hosts without facts', async () => {
    proxy.inject(processOnly(0), { on: 'BatchGetItem' });
    await expect(cache.get(['web'])).rejects.toMatchObject({ code: 'unavailable' });
  });

  it('follow the pages of a large listing, and go on from a page that was throttled', async () => {
    const hosts = numbered('big', 200)
      .filter((host) => partitionOf(host) === 'a')
      .slice(0, 5);
    const bulk = randomBytes(300_000).toString('base64');
    for (const host of hosts) await updateFacts(direct, host, facts({ bulk }));
    const isLaterPage = ({ body }) => body.includes('ExclusiveStartKey');
    proxy.inject(THROTTLED, { on: isLaterPage, times: 4 });
    expect(await cachedHosts(throughProxy(30_000, 20_000))).toEqual([...hosts, 'web'].sort());
    expect(calls('Query').filter(isLaterPage)).toHaveLength(5);
  });
});

it("waits out throttling that outlasts the SDK's own attempts", async () => {
  for (const on of ['Query', 'BatchGetItem', 'PutItem']) proxy.inject(THROTTLED, { on, times: 4 });
  await updateFacts(throughProxy(30_000, 20_000), 'web', facts({ old: 2 }));
  expect(await cached(direct, 'web')).toEqual({ old: 2 });
});

it('serves ten readers at once from a table that is slower than they are', async () => {
  const hosts = numbered('web', 60);
  await Promise.all(hosts.map((host) => updateFacts(direct, host, facts({ host }))));
  // It serves 20 keys for every 15 calls that it throttles, so that readers get part of a batch or nothing.
  let [units, refused] = [0, 0];
  const slow: Fault = (seen, forward) => {
    if (units === 0 && ++refused % 15 !== 0) return THROTTLED(seen, forward);
    units ||= 20;
    const count = Math.min(units, keysOf(seen.body).length);
    units -= count;
    return processOnly(count)(seen, forward);
  };
  proxy.inject(slow, { on: 'BatchGetItem' });
  const shards = numbered('', 10).map((_, shard) => hosts.slice(shard * 6, shard * 6 + 6));
  const readings = await Promise.all(shards.map((shard) => throughProxy(30_000, 20_000).get(shard)));
  expect(readings.map((reading) => [...reading.keys()].sort())).toEqual(shards.map((shard) => shard.toSorted()));
});

it('spreads a scope over 16 partitions', async () => {
  await cache.get(numbered('web', 100));
  const keys = calls('BatchGetItem').flatMap(({ body }) => keysOf(body));
  expect(new Set(keys.map(({ space }) => space.S)).size).toBe(16);
});

describe('an item that cannot be read', () => {
  async function spoil(AttributeUpdates) {
    await updateFacts(direct, 'db', facts({ a: 1 }));
    const Key = { space: { S: `shop#${scope}#${partitionOf('web')}` }, host: { S: 'web' } };
    await dynamo.client.send(new UpdateItemCommand({ TableName: dynamo.table, Key, AttributeUpdates }));
    expect(await cached(direct, 'db')).toEqual({ a: 1 });
  }

  it.each([{ Action: 'DELETE' }, { Value: { N: '1' } }, { Value: { S: 'kept' } }])(
    'is replaced by the next write if it is damaged, with the revision %j',
    async (revision) => {
      await spoil({ facts: { Value: { B: Buffer.from('not gzip') } }, revision });
      await expect(cached(direct, 'web')).rejects.toThrow('damaged');
      await updateFacts(direct, 'web', facts({ a: 1 }));
      expect(await cached(direct, 'web')).toEqual({ a: 1 });
    },
  );

  it('is not written over if it is of a newer format, but can be deleted', async () => {
    await spoil({ version: { Value: { N: '3' } } });
    await expect(updateFacts(direct, 'web', facts({ a: 1 }))).rejects.toMatchObject({ code: 'unsupported' });
    await eraseFacts(direct, 'web');
    expect(await cachedHosts(direct)).toEqual(['db']);
  });
});

it('keeps apart projects and scopes whose names run together', async () => {
  const open = (project: string, own: string) => new DynamoFactCache({ ...dynamo, project, scope: own });
  await updateFacts(open('a#b', 'c'), 'web', facts({ a: 1 }));
  expect(await cachedHosts(open('a', 'b#c'))).toEqual([]);
  expect(() => open('a', 'x'.repeat(2048))).toThrow(/over 2042 bytes/);
});

it('creates the table once, and asks for expiry', async () => {
  const client = dynamoClient(proxy.endpoint);
  expect([await createFactTable(client, 'second'), await createFactTable(client, 'second')]).toEqual([true, false]);
  const { TimeToLiveSpecification } = JSON.parse(String(calls('UpdateTimeToLive')[0]?.body));
  expect(TimeToLiveSpecification).toEqual({ Enabled: true, AttributeName: 'expiresAt' });
});
