import { encodeValue } from '../eval/encode.js';
import { holdsSecret } from '../eval/finalize.js';
import { isPasswordVariable } from '../project/secret-names.js';
import { dumpJson, parseJson } from '../python/json.js';
import type { Value } from '../python/values.js';

/** A process's environment often holds secrets. */
export const DROPPED_FACTS: readonly string[] = ['ansible_env'];

/** A fact's value as it is stored, on one line of ASCII; or `undefined` where it must be withheld. */
export function factJson(name: string, value: Value, dropped: readonly string[]): string | undefined {
  if (isPasswordVariable(name) || dropped.includes(name) || holdsSecret(value)) return undefined;
  // Dates and their like are stored as an answer shows them.
  return dumpJson(value, { separators: [',', ':'], default: (other) => parseJson(encodeValue(other, false)) });
}
