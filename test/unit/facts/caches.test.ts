import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { DynamoFactCache } from '../../../lib/adapters/facts/dynamo-cache.js';
import { FileFactCache } from '../../../lib/adapters/facts/file-cache.js';
import type { FactCache } from '../../../lib/facts/cache.js';
import type { Retention } from '../../../lib/facts/retention.js';
import { eraseFacts, updateFacts } from '../../../lib/facts/update.js';
import { Secret } from '../../../lib/formats/source-values.js';
import { Dict } from '../../../lib/python/dict.js';
import { startDynamo } from '../../support/dynamo.js';
import { cached, cachedHosts, cachedText, facts, HOUR, numbered, testClock } from '../../support/facts.js';
import { MemoryFactCache } from '../../support/memory-cache.js';

const dynamo = await startDynamo();
const directory = mkdtempSync(join(tmpdir(), 'varforge-facts-'));
afterAll(async () => {
  await dynamo.close();
  rmSync(directory, { recursive: true });
});

const CACHES: Record<string, (scope: string, retention: Retention) => FactCache> = {
  memory: (_scope, retention) => new MemoryFactCache(retention),
  file: (scope, retention) => new FileFactCache({ directory, scope, retention }),
  dynamo: (scope, retention) => new DynamoFactCache({ ...dynamo, project: 'shop', scope, retention }),
};

describe.each(Object.entries(CACHES))('the %s cache', (_name, open) => {
  let clock: ReturnType<typeof testClock>;
  let cache: FactCache;
  beforeEach(() => {
    clock = testClock();
    cache = open(randomUUID(), clock);
  });

  it('starts empty', async () => {
    expect(await cache.get(['web'])).toEqual(new Map());
    expect(await cache.get([])).toEqual(new Map());
    expect(await cache.index.read()).toEqual(new Set());
    expect(await cachedHosts(cache)).toEqual([]);
    await eraseFacts(cache, 'web');
  });

  it('keeps floats, big integers, key order and any text', async () => {
    const text =
      '{"2": 1.0, "1": 123456789012345678901234567890, "__proto__": {"": "é😀\\u0000\\ud800"}, "t": "{{ x }}"}';
    await updateFacts(cache, 'web', facts(text));
    expect(await cachedText(cache, 'web')).toBe(text);
  });

  it('merges top-level keys, and calls set for every update', async () => {
    const set = vi.spyOn(cache, 'set');
    await updateFacts(cache, 'web', facts({ a: 1, deep: { x: 1 } }));
    const reading = await cache.get(['web']);
    await updateFacts(cache, 'web', facts({ b: 2, deep: { y: 2 } }), { reading });
    await updateFacts(cache, 'web', facts({ b: 2 }));
    expect(set).toHaveBeenCalledTimes(3);
    expect(await cached(cache, 'web')).toEqual({ a: 1, deep: { y: 2 }, b: 2 });
  });

  it('replaces on request', async () => {
    await updateFacts(cache, 'web', facts({ a: 1 }));
    await updateFacts(cache, 'web', facts({ b: 2 }), { replace: true });
    expect(await cached(cache, 'web')).toEqual({ b: 2 });
  });

  it('refuses a write that did not read the latest revision', async () => {
    await updateFacts(cache, 'web', facts({ a: 1 }));
    const first = (await cache.get(['web'])).get('web');
    await updateFacts(cache, 'web', facts({ a: 2 }));
    expect(await cache.set('web', first.current, first)).toBe(false);
    expect(await cache.set('web', first.current, {})).toBe(false);
    await eraseFacts(cache, 'web');
    expect(await cache.set('web', first.current, first)).toBe(false);
    expect(await cachedHosts(cache)).toEqual([]);
  });

  it('lists the name of every fact in its index', async () => {
    await updateFacts(cache, 'web', facts({ ansible_fqdn: 'web', deployed: 1 }));
    await updateFacts(cache, 'db', facts({ 'odd name': 1, '': 2 }));
    expect([...(await cache.index.read())]).toEqual(expect.arrayContaining(['ansible_', 'deployed', 'odd', '_']));
  });

  it('loses no key among 30 racing writers', async () => {
    const keys = numbered('key', 30);
    await Promise.all(keys.map((key) => updateFacts(cache, 'web', facts({ [key]: true }))));
    expect(Object.keys(await cached(cache, 'web')).sort()).toEqual(keys.sort());
  });

  it('never merges into expired facts', async () => {
    await updateFacts(cache, 'web', facts({ old: 1 }));
    clock.time += 24 * HOUR - 1;
    expect(await cached(cache, 'web')).toEqual({ old: 1 });
    clock.time += 1;
    expect(await cached(cache, 'web')).toBeUndefined();
    await updateFacts(cache, 'web', facts({ fresh: 1 }));
    expect(await cached(cache, 'web')).toEqual({ fresh: 1 });
  });

  it('refuses facts that are too large, and keeps the old ones whole', async () => {
    await updateFacts(cache, 'web', facts({ a: 1 }));
    for (const bulk of [randomBytes(410_000).toString('base64'), 'x'.repeat(17 * 2 ** 20)]) {
      await expect(updateFacts(cache, 'web', facts({ a: 2, bulk }))).rejects.toMatchObject({ code: 'limit' });
    }
    expect(await cached(cache, 'web')).toEqual({ a: 1 });
  });

  it('holds megabytes that compress', async () => {
    const packages = Object.fromEntries(numbered('package', 20_000).map((name) => [name, [{ name, source: 'apt' }]]));
    await updateFacts(cache, 'web', facts({ packages }));
    expect(await cached(cache, 'web')).toEqual({ packages });
  });

  it('never stores a secret', async () => {
    await updateFacts(cache, 'web', facts({ nested: 'plain' }));
    const secrets = { ansible_env: { TOKEN: 'hunter2' }, ansible_become_pass: 'hunter2', a: 1 };
    await updateFacts(cache, 'web', facts(secrets).update(Dict.of({ nested: [new Secret('hunter2')] })));
    expect(await cached(cache, 'web')).toEqual({ a: 1 });
    expect(String(gunzipSync((await cache.get(['web'])).get('web').current.facts))).not.toContain('hunter2');
  });

  it('keeps odd host names apart', async () => {
    const hosts = [
      'web',
      'WEB',
      '.',
      '..',
      '../web',
      'a/b',
      'a_b',
      '__proto__',
      'fe80::1',
      'é ü',
      '#:x',
      'h'.repeat(1024),
    ];
    for (const host of hosts) await updateFacts(cache, host, facts({ host }));
    for (const host of hosts) expect(await cached(cache, host)).toEqual({ host });
    await eraseFacts(cache, '..');
    expect(await cachedHosts(cache)).toEqual(hosts.filter((host) => host !== '..').sort());
  });

  it.each(['', 'é'.repeat(513), '\ud800'])('has no facts under a name that cannot be a key (%#)', async (host) => {
    await updateFacts(cache, '\ufffd', facts({ a: 1 }));
    await expect(updateFacts(cache, host, facts({ a: 2 }))).rejects.toMatchObject({ code: 'bad-request' });
    await eraseFacts(cache, host);
    expect(await cached(cache, host)).toBeUndefined();
    expect(await cachedHosts(cache)).toEqual(['\ufffd']);
  });

  it('keeps odd scopes apart', async () => {
    const scopes = ['', '..', 'a/b', 'a#b', 'a%23b', 'Prod', 'prod'].map((scope) => ({
      scope,
      own: open(scope, clock),
    }));
    for (const { scope, own } of scopes) await updateFacts(own, 'web', facts({ [scope]: 1 }));
    for (const { scope, own } of scopes) expect(await cached(own, 'web')).toEqual({ [scope]: 1 });
  });

  it('reads many hosts, repeated or not, in one call', async () => {
    const hosts = numbered('web', 120);
    await Promise.all(hosts.map((host) => updateFacts(cache, host, facts({ host }))));
    expect([...(await cache.get([...hosts, 'missing', ...hosts])).keys()].sort()).toEqual(hosts.sort());
  });
});
