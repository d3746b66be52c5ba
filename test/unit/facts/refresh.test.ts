import { randomBytes } from 'node:crypto';
import { afterAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { refreshSetup } from '../../../lib/adapters/facts/refresh-sources.js';
import { refreshTargets } from '../../../lib/adapters/facts/refresh-targets.js';
import { VarforgeError } from '../../../lib/diagnostics/errors.js';
import { DEFAULT_LIMITS } from '../../../lib/diagnostics/limits.js';
import { refreshFrom } from '../../../lib/facts/refresh.js';
import type { FactSource, RefreshOptions } from '../../../lib/facts/source.js';
import { eraseFacts, updateFacts } from '../../../lib/facts/update.js';
import { cached, facts, HOUR, liveFactsOf, numbered, screen } from '../../support/facts.js';
import { jsonError, jsonReply, replyWith, startFaultProxy } from '../../support/fault-proxy.js';
import { MemoryFactCache } from '../../support/memory-cache.js';
import { startS3 } from '../../support/s3-server.js';

const s3 = await startS3();
// The proxy also plays EC2 and SSM, through injected replies.
const proxy = await startFaultProxy(s3.endpoint);
afterAll(() => Promise.all([proxy.close(), s3.close()]));

let cache: MemoryFactCache;
beforeEach(() => {
  proxy.reset();
  s3.objects.clear();
  cache = new MemoryFactCache();
});

async function refresh(source: object, hosts: string[] | Record<string, string | undefined>, options?: RefreshOptions) {
  const environment = {
    AWS_ENDPOINT_URL: proxy.endpoint,
    VARFORGE_BUCKET: s3.bucket,
    VARFORGE_REFRESH: JSON.stringify([{ project: 'shop', sources: [{ ...source, name: 'tested' }] }]),
  };
  const context = { environment, limits: DEFAULT_LIMITS, project: 'shop', scope: 'default' };
  const tested = (await refreshSetup(context)).sources.get('tested') as FactSource;
  const addresses = new Map(Array.isArray(hosts) ? hosts.map((host) => [host, undefined]) : Object.entries(hosts));
  return refreshFrom(() => tested.deliveries(addresses), cache, { screen, isRefresh: true, ...options });
}

describe('the drop folder', () => {
  const DROP = { type: 'drop' };
  const drop = (path: string, given: object, hoursAgo = 1) =>
    s3.put(
      `facts/shop/default/${path}`,
      JSON.stringify({ ansible_facts: given }),
      new Date(Date.now() - hoursAgo * HOUR),
    );

  it('counts each outcome, and changes nothing when it runs again', async () => {
    drop('tree/web', { a: 1, ansible_env: { TOKEN: 'x' } });
    drop('stranger', { a: 1 });
    drop('stale', { a: 1 }, 8 * 24);
    drop('huge', { bulk: randomBytes(450_000).toString('base64') });
    s3.put('facts/shop/default/broken', '{');
    s3.put('facts/shop/default/tree/', '');
    s3.put('facts/shop/default-2/web', '{"other": 1}');
    const hosts = ['web', 'stale', 'huge', 'broken'];
    const rest = { unmatched: 1, unmatchedOrigins: ['stranger'], expired: 1, failed: 2, error: undefined };
    expect(await refresh(DROP, hosts)).toMatchObject({ updated: 1, unchanged: 0, ...rest });
    expect(await refresh(DROP, hosts)).toMatchObject({ updated: 0, unchanged: 1, ...rest });
    expect(await cached(cache, 'web')).toEqual({ a: 1 });
  });

  it('keeps the newer of two files, and of a file and an update', async () => {
    drop('monday/web', { a: 'monday', b: 'monday', c: 'monday' }, 48);
    drop('tuesday/web', { a: 'tuesday', b: 'tuesday' }, 24);
    await updateFacts(cache, 'web', facts({ a: 'now' }));
    await refresh(DROP, ['web']);
    expect(await cached(cache, 'web')).toEqual({ a: 'now', b: 'tuesday', c: 'monday' });
  });

  it('does not bring back a deleted host, until its file is uploaded again', async () => {
    drop('web', { a: 1 });
    await refresh(DROP, ['web']);
    await eraseFacts(cache, 'web');
    expect(await refresh(DROP, ['web'])).toMatchObject({ updated: 0, older: 1 });
    expect(await cached(cache, 'web')).toBeUndefined();
    drop('web', { a: 2 }, -0.001);
    await refresh(DROP, ['web']);
    expect(await cached(cache, 'web')).toEqual({ a: 2 });
  });

  it('reads more than 1,000 files, and the cache in batches', async () => {
    const hosts = numbered('web', 1010);
    for (const host of hosts) drop(host, { host });
    const get = vi.spyOn(cache, 'get');
    expect(await refresh(DROP, hosts)).toMatchObject({ updated: 1010, failed: 0 });
    expect(get).toHaveBeenCalledTimes(11);
  });

  it('goes on past a file that S3 refuses', async () => {
    for (const host of ['web', 'db']) drop(host, { host });
    proxy.inject(replyWith({ status: 403, body: '<Error><Code>AccessDenied</Code></Error>' }), {
      on: ({ url }) => url.includes('/db'),
    });
    expect(await refresh(DROP, ['web', 'db'])).toMatchObject({
      updated: 1,
      failures: [{ error: { code: 'forbidden' } }],
    });
  });

  it('stops when the cache goes down halfway, erases nothing, and is finished by the next run', async () => {
    const hosts = numbered('web', 150);
    for (const host of hosts) {
      await updateFacts(cache, host, facts({ own: 1 }));
      drop(host, { dropped: 1 });
    }
    const set = cache.set.bind(cache);
    let writes = 0;
    const failing = vi.spyOn(cache, 'set').mockImplementation(async (...write) => {
      if (++writes > 40) throw new VarforgeError('unavailable', 'down');
      return set(...write);
    });
    expect(await refresh(DROP, hosts)).toMatchObject({ updated: 40, error: { code: 'unavailable' } });
    expect(writes).toBeLessThan(100);
    failing.mockRestore();
    expect(await refresh(DROP, hosts)).toMatchObject({ updated: 110, unchanged: 40, error: undefined });
    for (const host of hosts) expect(await cached(cache, host)).toEqual({ own: 1, dropped: 1 });
  });

  it('answers `limit` at its deadline', async () => {
    drop('web', { a: 1 });
    expect(await refresh(DROP, ['web'], { deadline: 0 })).toMatchObject({ updated: 0, error: { code: 'limit' } });
  });
});

describe('EC2', () => {
  const instance = (id: string, address: string, name: string, more = '') =>
    `<item><instanceId>${id}</instanceId><privateIpAddress>${address}</privateIpAddress>${more}` +
    `<tagSet><item><key>Name</key><value>${name}</value></item></tagSet></item>`;

  function page(instances: string[], next = '') {
    const reservations = `<reservationSet><item><instancesSet>${instances.join('')}</instancesSet></item></reservationSet>`;
    const body = `<DescribeInstancesResponse>${reservations}${next && `<nextToken>${next}</nextToken>`}</DescribeInstancesResponse>`;
    proxy.inject(replyWith({ status: 200, body }), { times: 1 });
  }

  it('matches by address, name or id over all pages, and never guesses', async () => {
    page(
      [instance('i-1', '10.0.0.1', 'db'), instance('i-2', '10.0.0.2', 'Web'), instance('i-3', '10.0.0.3', 'twin')],
      'more',
    );
    page([
      instance('i-4', '10.0.0.4', 'twin'),
      instance('i-5', '10.0.0.5', 'spare'),
      instance('i-6', '10.0.0.1', 'app'),
    ]);
    const hosts = {
      app: '10.0.0.1',
      db: '10.0.0.4',
      web: undefined,
      twin: undefined,
      'i-1': undefined,
      gone: '10.9.9.9',
    };
    const report = await refresh({ type: 'ec2', filters: { 'tag:env': ['prod'] } }, hosts);
    expect(report).toMatchObject({
      updated: 4,
      unmatchedOrigins: ['i-5'],
      failures: [{ origin: 'twin', error: { code: 'conflict' } }],
    });
    const ids = await Promise.all(
      Object.keys(hosts).map(async (host) => (await cached(cache, host))?.ansible_ec2_instance_id),
    );
    expect(ids).toEqual(['i-6', 'i-4', 'i-2', undefined, 'i-1', undefined]);
    expect(Object.fromEntries(new URLSearchParams(String(proxy.requests[1]?.body)))).toMatchObject({
      NextToken: 'more',
      'Filter.1.Name': 'instance-state-name',
      'Filter.2.Name': 'tag:env',
    });
  });

  it('forgets a released address, and keeps gathered facts', async () => {
    await updateFacts(cache, 'web', facts({ ansible_distribution: 'Debian' }));
    page([instance('i-1', '10.0.0.1', 'web', '<ipAddress>192.0.2.1</ipAddress>')]);
    await refresh({ type: 'ec2' }, ['web']);
    expect(await cached(cache, 'web')).toMatchObject({ ansible_ec2_public_ipv4: '192.0.2.1' });
    page([instance('i-1', '10.0.0.1', 'web')]);
    await refresh({ type: 'ec2' }, ['web']);
    expect(await cached(cache, 'web')).toMatchObject({ ansible_ec2_public_ipv4: null, ansible_distribution: 'Debian' });
  });

  it('does not write again what has not changed', async () => {
    for (const _ of [1, 2]) page([instance('i-1', '10.0.0.1', 'web')]);
    await refresh({ type: 'ec2' }, ['web']);
    expect(await refresh({ type: 'ec2' }, ['web'])).toMatchObject({ updated: 0, unchanged: 1 });
  });

  it('stores nothing from half a listing, which could hide a twin', async () => {
    page([instance('i-1', '10.0.0.1', 'web')], 'more');
    proxy.inject(replyWith({ status: 500, body: '' }));
    expect(await refresh({ type: 'ec2' }, ['web'])).toMatchObject({ updated: 0, error: { code: 'unavailable' } });
  });
});

describe('SSM inventory', () => {
  const node = (Id: string, content: object) => ({
    Id,
    Data: { 'AWS:InstanceInformation': { CaptureTime: '2026-01-01T00:00:00Z', Content: [content] } },
  });

  it('reads every page, at its capture time, without terminated nodes', async () => {
    const first = [node('i-0', { ComputerName: 'web', InstanceStatus: 'Terminated' }), { Id: 'i-bare', Data: {} }];
    const second = [node('mi-1', { ComputerName: 'WEB.corp.example', PlatformName: 'Ubuntu' })];
    proxy.inject(replyWith(jsonReply(200, { Entities: first, NextToken: 'more' })), { times: 1 });
    proxy.inject(replyWith(jsonReply(200, { Entities: second, NextToken: '' })), { times: 1 });
    expect(await refresh({ type: 'ssm' }, ['web'])).toMatchObject({ updated: 1, unmatched: 0, failed: 0 });
    expect(JSON.parse(String(proxy.requests[0]?.body))).toEqual({ MaxResults: 50 });
    expect(await cached(cache, 'web')).toMatchObject({
      ansible_ssm_instance_id: 'mi-1',
      ansible_ssm_platform_name: 'Ubuntu',
    });
    expect((await liveFactsOf(cache, 'web')).get('ansible_ssm_instance_id')?.observedAt).toBe(Date.UTC(2026, 0, 1));
  });

  it('reports a refusal', async () => {
    proxy.inject(jsonError(400, 'AccessDeniedException'));
    expect(await refresh({ type: 'ssm' }, ['web'])).toMatchObject({ error: { code: 'forbidden' } });
  });
});

it.each([
  ['[', /JSON/],
  ['{}', /it must be of type array/],
  ['[{"project": "a", "scope": "b"}]', /'0' has no field 'scope'/],
  ['[{"project": "a", "sources": [{"type": "gce"}]}]', /must be drop, ec2 or ssm/],
  ['[{"project": "a", "sources": [{"type": "ec2"}, {"type": "ec2"}]}]', /'ec2' in 'a' is given twice/],
  ['[{"project": "a"}, {"project": "a", "factScope": "default"}]', /given twice/],
])('names the fault in VARFORGE_REFRESH=%s', (VARFORGE_REFRESH, cause) => {
  expect(() => refreshTargets({ VARFORGE_REFRESH })).toThrow(cause);
});
