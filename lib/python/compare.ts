import { nested, spend } from '../diagnostics/budget.js';
import { compareText } from './code-points.js';
import { Dict } from './dict.js';
import { typeError } from './errors.js';
import { typeName } from './text.js';
import { defined, PyObject, type Value } from './values.js';

export function isNumeric(value: Value): value is bigint | number | boolean {
  return typeof value === 'bigint' || typeof value === 'number' || typeof value === 'boolean';
}

/** `left == right`. */
export function equals(left: Value, right: Value): boolean {
  if (typeof left === 'string' && typeof right === 'string') return left === right;
  defined(left);
  defined(right);
  if (isNumeric(left)) return isNumeric(right) && left <= right && left >= right;
  if (left === right) return true;
  if (left instanceof PyObject && left.equals) return left.equals(right);
  if (right instanceof PyObject && right.equals) return right.equals(left);
  if (Array.isArray(left)) return Array.isArray(right) && sequencesEqual(left, right);
  if (left instanceof Dict) return right instanceof Dict && dictsEqual(left, right);
  return false;
}

export function sequencesEqual(left: readonly Value[], right: readonly Value[]): boolean {
  return left.length === right.length && firstDifference(left, right) < 0;
}

function firstDifference(left: readonly Value[], right: readonly Value[]): number {
  const shared = Math.min(left.length, right.length);
  spend(1 + (shared >> 4));
  return nested(() => {
    for (let at = 0; at < shared; at++) if (!equals(left[at] as Value, right[at] as Value)) return at;
    return -1;
  });
}

function dictsEqual(left: Dict, right: Dict): boolean {
  if (left.size !== right.size) return false;
  spend(1 + (left.size >> 4));
  return nested(() =>
    left.keys().every((key) => right.has(key) && equals(left.get(key) as Value, right.get(key) as Value)),
  );
}

/** Negative, zero or positive. NaN where every comparison is false: a float NaN, or sets that only overlap. */
export function compare(left: Value, right: Value): number {
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right);
  if (isNumeric(left) && isNumeric(right)) {
    if (left < right) return -1;
    if (left > right) return 1;
    return left <= right ? 0 : Number.NaN;
  }
  if (Array.isArray(left) && Array.isArray(right)) return compareSequences(left, right);
  const order = left instanceof PyObject ? left.compare?.(right) : undefined;
  if (order !== undefined) return order;
  throw typeError(`values of type ${typeName(left)} and ${typeName(right)} cannot be put in order`);
}

export function compareSequences(left: readonly Value[], right: readonly Value[]): number {
  const at = firstDifference(left, right);
  if (at < 0) return Math.sign(left.length - right.length);
  return nested(() => compare(left[at] as Value, right[at] as Value));
}

/** `sorted(members, key=key, reverse=reverse)`. */
export function sorted<T>(members: readonly T[], key: (member: T) => Value, reverse = false): T[] {
  spend(members.length);
  const direction = reverse ? -1 : 1;
  return members
    .map((member) => ({ member, key: key(member) }))
    .sort((left, right) => direction * compare(left.key, right.key))
    .map(({ member }) => member);
}
