import * as z from 'zod/mini';
import type { Dict } from '../python/dict.js';
import { parseJson } from '../python/json.js';
import type { StoredRecord } from './cache.js';
import { decompress } from './compression.js';
import { DROPPED_FACTS, factJson } from './fact-json.js';
import type { Fact, MachineFacts } from './record.js';

// Version 1 kept one JSON object of facts, with one expiry and no machine. These functions throw on a damaged record.

const HISTORY = z.object({ observedAt: z.record(z.string(), z.number()), replacedAt: z.number() });

function historyOf({ history = new Uint8Array() }: StoredRecord): z.infer<typeof HISTORY> {
  return HISTORY.parse(JSON.parse(decompress(history)));
}

/** Without parsing the facts, which is slow. */
export function namesInVersion1(stored: StoredRecord): string[] {
  return Object.keys(historyOf(stored).observedAt);
}

export function readVersion1(stored: StoredRecord): MachineFacts {
  const history = historyOf(stored);
  const times = new Map(Object.entries(history.observedAt));
  const facts = new Map<string, Fact>();
  for (const [key, value] of (parseJson(decompress(stored.facts)) as Dict).entries()) {
    const name = String(key);
    const observedAt = times.get(name) ?? history.replacedAt;
    facts.set(name, { json: factJson(name, value, DROPPED_FACTS), observedAt, expiresAt: stored.expiresAt });
  }
  return { machine: undefined, facts, replacedAt: history.replacedAt, deletedAt: 0 };
}
