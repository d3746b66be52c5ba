import { Dict } from '../python/dict.js';
import { parseJson } from '../python/json.js';
import type { Value } from '../python/values.js';

/** A double holds every integer of up to 15 digits. */
const MAY_HOLD_BIG_INTEGER = /[:,[]-?\d{16}/;

/** A response as JavaScript's data. An integer that `JSON.parse` would round goes through `ofBigInteger`. */
export function plainResponse(json: string, ofBigInteger: (integer: bigint) => unknown): unknown {
  if (!MAY_HOLD_BIG_INTEGER.test(json)) return JSON.parse(json);
  const plain = (value: Value): unknown => {
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : ofBigInteger(value);
    if (Array.isArray(value)) return value.map(plain);
    return value instanceof Dict ? Object.fromEntries(value.entries().map(([key, each]) => [key, plain(each)])) : value;
  };
  return plain(parseJson(json));
}
