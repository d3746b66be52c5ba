import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mergeShards } from '../../../lib/adapters/remote/merge-shards.js';
import { VarforgeError } from '../../../lib/diagnostics/errors.js';
import { failureBody, ResponseBody, respondWith } from '../../../lib/service/protocol/response-body.js';

const answerOf = (text: string) => new ResponseBody([Buffer.from(text)]);
const merged = (...shards: object[]) => JSON.parse(mergeShards(shards.map(respondWith)).text());

describe('merging shards', () => {
  it('changes no byte of a value, and keeps the order of hosts', () => {
    const shards = [
      '{"hosts":{"9":[1.0,1e999]},"now":"t"}',
      '{"hosts":{}}',
      '{"hosts":{"1":18446744073709551617},"now":"t"}',
    ];
    expect(mergeShards(shards.map(answerOf)).text()).toBe(
      '{"hosts":{"9":[1.0,1e999],"1":18446744073709551617},"now":"t"}',
    );
  });

  it('gives back the whole, however it was cut', () => {
    const hosts = fc.uniqueArray(fc.tuple(fc.string({ unit: 'binary' }), fc.jsonValue()), {
      selector: ([name]) => name,
    });
    const property = fc.property(hosts, fc.nat(10), fc.string(), (entries, cut, message) => {
      const answer = (part: typeof entries) => respondWith({ hosts: new Map(part), warnings: [{ message }] });
      const shards = [entries.slice(0, cut), entries.slice(cut)].map(answer);
      expect(mergeShards(shards).text()).toBe(answer(entries).text());
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('groups equal changes over all shards', () => {
    const change = (after: number, ...hosts: string[]) => ({ kind: 'var', name: 'port', hosts, before: 80, after });
    expect(
      merged({ changes: [change(81, 'a')] }, { changes: [] }, { changes: [change(81, 'b', 'c'), change(82, 'd')] }),
    ).toEqual({
      changes: [change(81, 'a', 'b', 'c'), change(82, 'd')],
    });
  });

  it('fails as a whole when one shard does', () => {
    const failure = failureBody(new VarforgeError('limit', 'too slow'));
    expect(mergeShards([respondWith({ hosts: {} }), failure])).toBe(failure);
  });
});
