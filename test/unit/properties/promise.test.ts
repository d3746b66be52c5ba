import { expect, it } from 'vitest';
import { ask } from '../../support/ask.js';
import { allCases } from '../../support/cases.js';
import { seeded } from '../../support/seeds.js';

const isFactModule = ({ action }) => /setup|_facts$|getent/.test(action ?? '');
const failsHost = ({ result }) => result.failed || result.unreachable || (result.rc ?? 0) !== 0;

/** The promise holds for results that fail no host, where only fact modules return facts. */
const isCovered = ({ request: { results = [] }, expected }) =>
  results.length > 0 &&
  !expected.request &&
  results.every((entry) => !failsHost(entry) && (isFactModule(entry) || !entry.result.ansible_facts));

const cases = allCases().filter(isCovered);

it('has cases to try', () => {
  expect(cases.length).toBeGreaterThanOrEqual(8);
});

it.each(cases)('a payload that is ready with fewer results stays the same in $name', async ({ files, request }) => {
  const plan = async (fields) => (await ask(files, { inventory: [], now: 0, seed: 1, ...request, ...fields })).payloads;
  const whole = await plan({});
  const byId = new Map(whole.map(({ step: _, ...payload }) => [payload.id, payload]));
  // An entry is given for the very payloads that took it, so that leaving one out hands none to another entry.
  const entryFor = (payload) =>
    request.results.find(
      ({ result: _, register, ...facets }) =>
        !register && Object.entries(facets).every(([name, value]) => payload[name] === value),
    );
  const byRegister = request.results.some(({ register }) => register);
  const given = byRegister
    ? []
    : whole.flatMap((payload) => (entryFor(payload) ? { id: payload.id, result: entryFor(payload).result } : []));
  for (const results of [[], ...seeded(4).map(({ random }) => given.filter(() => random.bool()))]) {
    const fewer = await plan({ results });
    expect(fewer.filter(({ status, id }) => status === 'failed' && byId.get(id)?.status !== 'failed')).toEqual([]);
    for (const { step: _, ...payload } of fewer.filter(({ status }) => status === 'ready')) {
      expect(payload).toEqual(byId.get(payload.id));
    }
  }
});
