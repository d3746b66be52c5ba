import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { retentionFromEnvironment } from '../../../lib/facts/retention.js';
import { eraseFacts, type UpdateOptions, updateFacts } from '../../../lib/facts/update.js';
import { cached, facts, HOUR, START, testClock } from '../../support/facts.js';
import { MemoryFactCache } from '../../support/memory-cache.js';

function oneHost() {
  const clock = testClock();
  const cache = new MemoryFactCache(clock);
  return {
    clock,
    update: (given: object, options?: UpdateOptions) => updateFacts(cache, 'web', facts(given), options),
    read: () => cached(cache, 'web'),
    cache,
  };
}

describe('updateFacts', () => {
  it('decides between older and newer for each key', async () => {
    const { update, read } = oneHost();
    await update({ kernel: 1, release: 1 }, { observedAt: START - 3 * HOUR });
    await update({ release: 3 });
    const outcome = await update({ kernel: 2, release: 2, memory: 2 }, { observedAt: START - HOUR });
    expect(await read()).toEqual({ kernel: 2, release: 3, memory: 2 });
    expect(outcome.updatedAt).toBe(START);
  });

  it('ends the same in whatever order, and however often, observations arrive', async () => {
    const observations = fc.array(fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.nat(3)), { minLength: 1 });
    const arrivals = observations.chain((all) => {
      const twice = [...all.entries(), ...all.entries()];
      return fc.tuple(fc.constant(all), fc.shuffledSubarray(twice, { minLength: twice.length }));
    });
    const property = fc.asyncProperty(arrivals, async ([inOrder, shuffled]) => {
      const { update, read } = oneHost();
      for (const [index, given] of shuffled) await update(given, { observedAt: START - HOUR + index });
      expect((await read()) ?? {}).toEqual(Object.assign({}, ...inOrder));
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it('writes nothing for a repeated or older delivery, but takes a correction of the same time', async () => {
    const { update, clock, read } = oneHost();
    const delivery = { observedAt: START, receivedAt: START };
    await update({ a: 1 }, delivery);
    clock.time += HOUR;
    expect(await update({ a: 1 }, delivery)).toMatchObject({ written: false });
    expect(await update({ a: 0 }, { observedAt: START - 1 })).toMatchObject({ written: false });
    await update({ a: 2 }, delivery);
    expect(await read()).toEqual({ a: 2 });
  });

  it('does not bring back what a replacement dropped', async () => {
    const { update, read } = oneHost();
    await update({ kept: 1 }, { replace: true });
    await update({ dropped: 1 }, { observedAt: START - 1 });
    expect(await read()).toEqual({ kept: 1 });
  });

  it('lets a current update beat a clock that ran ahead', async () => {
    const { update, clock, read } = oneHost();
    await update({ a: 1 });
    clock.time -= HOUR;
    await update({ a: 2 });
    expect(await read()).toEqual({ a: 2 });
  });

  it('lets each key expire by its own age', async () => {
    const { update, clock, read } = oneHost();
    await update({ kernel: 1 });
    clock.time += 23 * HOUR;
    await update({ release: 2 });
    clock.time += HOUR;
    expect(await read()).toEqual({ release: 2 });
  });

  it('writes an unchanged answer from a cloud again only to keep it alive', async () => {
    const { update, clock, read } = oneHost();
    let writes = 0;
    for (let hour = 0; hour < 48; hour++, clock.time += HOUR) {
      writes += Number((await update({ zone: 'a' }, { isPolled: true, observedAt: clock.time })).written);
    }
    expect([writes, await read()]).toEqual([12, { zone: 'a' }]);
  });
});

describe('machines of one name', () => {
  const [staging, prod] = ['staging', 'prod'].map((name) => ({ route: name, inventory: `${name}/hosts` }));

  it('keep their own facts, and share those that name no machine', async () => {
    const { update, cache } = oneHost();
    await update({ team: 'shop', memory: 0 });
    await update({ memory: 1 }, { machine: staging });
    await update({ memory: 2 }, { machine: prod });
    expect(await cached(cache, 'web', staging)).toEqual({ team: 'shop', memory: 1 });
    expect(await cached(cache, 'web', prod)).toEqual({ team: 'shop', memory: 2 });
  });

  it('are replaced and deleted one at a time', async () => {
    const { update, cache } = oneHost();
    for (const machine of [staging, prod]) await update({ a: 1 }, { machine });
    await update({ b: 2 }, { machine: staging, replace: true });
    expect([await cached(cache, 'web', staging), await cached(cache, 'web', prod)]).toEqual([{ b: 2 }, { a: 1 }]);
    await eraseFacts(cache, 'web', { machine: staging });
    expect([await cached(cache, 'web', staging), await cached(cache, 'web', prod)]).toEqual([undefined, { a: 1 }]);
  });

  it('go by their inventory file where the route is not known, unless that fits several', async () => {
    const { update, cache } = oneHost();
    await update({ a: 1 }, { machine: prod });
    expect(await cached(cache, 'web', { inventory: 'prod/hosts' })).toEqual({ a: 1 });
    await update({ a: 2 }, { machine: { ...prod, route: 'rebuilt' } });
    expect(await cached(cache, 'web', { inventory: 'prod/hosts' })).toBeUndefined();
  });

  it('make room for the one that is written', async () => {
    const { update, cache } = oneHost();
    for (const machine of [staging, prod]) await update({ bulk: randomBytes(250_000).toString('base64') }, { machine });
    expect(await cached(cache, 'web', staging)).toBeUndefined();
    expect(await cached(cache, 'web', prod)).toHaveProperty('bulk');
  });
});

it('reads the time to live from VARFORGE_FACT_TTL', () => {
  expect(retentionFromEnvironment({}).ttlSeconds).toBe(604_800);
  expect(retentionFromEnvironment({ VARFORGE_FACT_TTL: '60' }).ttlSeconds).toBe(60);
  for (const text of ['0', '1h', '-1', '9'.repeat(20)]) {
    expect(() => retentionFromEnvironment({ VARFORGE_FACT_TTL: text })).toThrow(/VARFORGE_FACT_TTL must be/);
  }
});
