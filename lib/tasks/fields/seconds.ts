import { VarforgeError } from '../../diagnostics/errors.js';
import { toRepr } from '../../python/text.js';
import type { Value } from '../../python/values.js';

/** For `delay` and `loop_control.pause`, which take fractions. */
export function asSeconds(value: Value, name: string): number {
  const seconds = typeof value === 'object' || value === '' ? Number.NaN : Number(value);
  if (Number.isFinite(seconds)) return seconds;
  throw new VarforgeError('type', `'${name}' must be a number, not ${toRepr(value)}`);
}
