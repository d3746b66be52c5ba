import fc from 'fast-check';
import { expect, it } from 'vitest';
import { mergeAllNeeds, mergeNeeds } from '../../../lib/diagnostics/unknown.js';
import { Dict } from '../../../lib/python/dict.js';
import { PlayRoster } from '../../../lib/tasks/flow/roster.js';
import { Runner } from '../../../lib/tasks/flow/runner.js';
import { ResultBook } from '../../../lib/tasks/results.js';

const SEEDED = { seed: 1, numRuns: 200 };
const needOf = (id: number) => ({ kind: 'result', id: String(id), host: 'a' });

it("a play's shared lists of hosts equal those made afresh", () => {
  const [play, task] = [{}, {}];
  const changes = [
    ...[true, false].map((isOut) => (runner) => Object.assign(runner, { isOut })),
    ...['ended', 'failing', undefined].map((halt) => (runner) => Object.assign(runner, { halt })),
    ...[play, task].map((extent) => (runner) => runner.beginDoubt(extent, [needOf(1)])),
    ...[play, task].map((extent) => (runner) => runner.endDoubt(extent)),
  ];
  const step = fc.tuple(fc.nat(2), fc.constantFrom(...changes), fc.constantFrom('', '', 'added', 'cleared'));
  const property = fc.property(fc.array(step, { maxLength: 20 }), (steps) => {
    const [kept, twins] = [0, 1].map(() => ['a', 'b', 'c'].map((name) => new Runner(name)));
    const rosterOf = (runners) => new PlayRoster(runners, [], play, (name) => new Runner(name));
    const shared = rosterOf(kept);
    for (const [index, change, event] of steps) {
      const lists = (roster, runners) => {
        change(runners[index]);
        const added = { names: new Set(event === 'added' ? ['d'] : []), needs: [] };
        const cleared = new Set(event === 'cleared' ? [runners[index]] : []);
        return Object.values(roster.of([runners[index]], { added, cleared })).map((list) => list());
      };
      expect(lists(shared, kept)).toEqual(lists(rosterOf(twins), twins));
    }
  });
  fc.assert(property, SEEDED);
});

it('the index of results finds the first entry that matches', () => {
  const value = fc.constantFrom('a', 'b');
  const facets = fc.record({ id: value, host: value, source: value, register: value }, { requiredKeys: [] });
  const property = fc.property(fc.array(facets), facets, (given, asked) => {
    const entries = given.map((entry) => ({ ...entry, result: new Dict() }));
    const first = given.findIndex((entry) => Object.entries(entry).every(([name, text]) => asked[name] === text));
    expect(new ResultBook(entries).find(asked)).toBe(entries[first]?.result);
  });
  fc.assert(property, SEEDED);
});

it('merging many lists of needs at once equals merging them in turn', () => {
  const needs = fc.uniqueArray(fc.nat(40)).map((ids) => ids.map(needOf));
  const property = fc.property(fc.array(needs), (lists) => {
    expect(mergeAllNeeds(lists)).toEqual(lists.reduce(mergeNeeds, []));
  });
  fc.assert(property, SEEDED);
});
