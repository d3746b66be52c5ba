import * as z from 'zod/mini';
import type { StoredRecord } from './cache.js';

const bytes = z.pipe(
  z.string(),
  z.transform((text) => Buffer.from(text, 'base64')),
);

/** Reads what `recordJson` made. */
export const RECORD_JSON = z.object({
  version: z.number(),
  revision: z.string(),
  expiresAt: z.number(),
  facts: bytes,
  history: z.optional(bytes),
});

/** A record as JSON can hold it, with its facts still compressed. */
export function recordJson({ facts, history, ...rest }: StoredRecord): object {
  const base64 = (data: Uint8Array): string => Buffer.from(data).toString('base64');
  return { ...rest, facts: base64(facts), history: history && base64(history) };
}
