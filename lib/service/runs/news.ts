import { Dict } from '../../python/dict.js';
import { dumpJson, parseJson } from '../../python/json.js';
import type { Value } from '../../python/values.js';
import type { Entry } from './journal.js';

/** What one call has added to a run. */
export interface News {
  /** Epoch milliseconds. */
  readonly time: number;
  readonly results: ReadonlyMap<string, Dict>;
  readonly answers: ReadonlyMap<string, Value>;
  /** The facts that came of the entries up to this one are in the cache. */
  readonly savedThrough?: number | undefined;
}

/** Each line after it is one result, as `[id, result]`. */
export interface NewsHeader {
  readonly time: number;
  /** JSON text, which keeps `1.0` and the order of keys. */
  readonly answers: string;
  readonly savedThrough?: number | undefined;
}

export function losslessJson(value: Value): string {
  return dumpJson(value, { separators: [',', ':'], limit: 'valueLength' });
}

export function encodeNews({ time, results, answers, savedThrough }: News): [NewsHeader, string[]] {
  return [{ time, answers: losslessJson(new Dict([...answers])), savedThrough }, [...results].map(losslessJson)];
}

export function answersIn({ header }: Entry<NewsHeader>): Map<string, Value> {
  return new Map((parseJson(header.answers) as Dict).entries() as [string, Value][]);
}

export function decodeNews(entry: Entry<NewsHeader>): News {
  const results = new Map(entry.lines().map((line) => parseJson(line) as [string, Dict]));
  return { ...entry.header, results, answers: answersIn(entry) };
}
