import { randomBytes } from 'node:crypto';
import { beforeEach, expect, it, vi } from 'vitest';
import type { Backend } from '../../../lib/service/backend.js';
import { execute } from '../../../lib/service/execute.js';
import { memoryBackend } from '../../support/ask.js';
import { cachedHosts, HOUR, numbered, testClock } from '../../support/facts.js';
import { MemoryFactCache } from '../../support/memory-cache.js';

const TIMES = { updatedAt: '2026-01-01T00:00:00.000Z', expiresAt: '2026-01-02T00:00:00.000Z' };

let clock: ReturnType<typeof testClock>;
let caches: Record<string, MemoryFactCache>;
let backend: Backend;
beforeEach(() => {
  clock = testClock();
  caches = { default: new MemoryFactCache(clock), prod: new MemoryFactCache(clock) };
  backend = memoryBackend({ shop: {} }, { factCache: async (_project, scope) => caches[scope] });
});

const ask = async (op: string, fields = {}) =>
  JSON.parse((await execute({ op, project: 'shop', ...fields }, backend)).text());

it('sets, merges, replaces, gets and deletes', async () => {
  expect(await ask('facts.set', { facts: { web: { a: 1 }, db: { a: 1 } } })).toEqual({
    hosts: { web: TIMES, db: TIMES },
  });
  await ask('facts.set', { facts: { web: { b: 2 } } });
  await ask('facts.set', { facts: { db: { b: 2 } }, replace: true });
  const { hosts } = await ask('facts.get', { hostNames: ['web', 'db', 'none'] });
  expect([Object.keys(hosts), hosts.web.facts, hosts.db.facts]).toEqual([['web', 'db'], { a: 1, b: 2 }, { b: 2 }]);
  expect(await ask('facts.get', { hostNames: ['web'], factScope: 'prod' })).toEqual({ hosts: {} });
  expect(await ask('facts.delete', { hostNames: ['web', 'none'] })).toEqual({ hosts: { web: hosts.web } });
  expect(Object.keys((await ask('facts.list')).hosts)).toEqual(['db']);
});

it('gives back the text that it was given', async () => {
  const facts = '{"2":1.0,"1":12345678901234567890123}';
  await execute(`{"op": "facts.set", "project": "shop", "facts": {"__proto__": ${facts}}}`, backend);
  const answer = await execute({ op: 'facts.get', project: 'shop', hostNames: ['__proto__'] }, backend);
  expect(answer.text()).toContain(`{"hosts":{"__proto__":{"facts":${facts},`);
});

it('lists, warns of and deletes expired facts', async () => {
  await ask('facts.set', { facts: { web: { a: 1 } } });
  clock.time += 25 * HOUR;
  expect(await ask('facts.list')).toEqual({
    hosts: { web: { ...TIMES, ageSeconds: 90_000, oldestSeconds: 90_000, expired: true } },
  });
  const answer = await ask('facts.get', { hostNames: ['web'] });
  expect(answer).toMatchObject({ hosts: {}, warnings: [{ message: 'the cached facts of web have expired' }] });
  expect(await ask('facts.delete', { hostNames: ['web'] })).toEqual({ hosts: {} });
  expect(await ask('facts.list')).toEqual({ hosts: {} });
});

it('stores the other hosts when it refuses one, after one read for all', async () => {
  const get = vi.spyOn(caches.default as MemoryFactCache, 'get');
  const others = Object.fromEntries(numbered('web', 40).map((host) => [host, { a: 1 }]));
  const { error } = await ask('facts.set', {
    facts: { huge: { bulk: randomBytes(450_000).toString('base64') }, ...others },
  });
  expect(error).toMatchObject({ code: 'limit', message: expect.stringContaining('huge') });
  expect(get).toHaveBeenCalledTimes(1);
  expect(await cachedHosts(caches.default)).toHaveLength(40);
});
