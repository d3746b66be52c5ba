import { checkLimit, spend } from '../diagnostics/budget.js';
import * as arithmetic from './arithmetic.js';
import { Bytes } from './bytes.js';
import { isNumeric } from './compare.js';
import * as times from './datetime/arithmetic.js';
import { TimeDelta } from './datetime/time-delta.js';
import { typeError, unsupported } from './errors.js';
import { percentFormat } from './format/percent.js';
import { plainText } from './identity.js';
import { lazyList, slotsOf } from './lazy.js';
import { toFloat } from './numbers.js';
import { PySet } from './set.js';
import { concatenate, repeat } from './strings.js';
import { typeName } from './text.js';
import { Tuple } from './tuple.js';
import type { Value } from './values.js';

export type BinaryOperator = (left: Value, right: Value) => Value;

/** @param others Gives `undefined` for operands that the operator does not take. */
function operator(
  symbol: string,
  numbers: arithmetic.Arithmetic,
  others?: (left: Value, right: Value) => Value | undefined,
): BinaryOperator {
  return (left, right) => {
    if (typeof left === 'bigint' && typeof right === 'bigint') return numbers.integers(left, right);
    if (!isNumeric(left) || !isNumeric(right))
      return others?.(plainText(left), plainText(right)) ?? refuse(symbol, left, right);
    if (typeof left === 'number' || typeof right === 'number') return numbers.floats(toFloat(left), toFloat(right));
    return numbers.integers(BigInt(left), BigInt(right));
  };
}

function refuse(symbol: string, ...operands: Value[]): never {
  throw typeError(`'${symbol}' cannot be applied to ${operands.map(typeName).join(' and ')}`);
}

/** Call it before building a list of this length. */
export function reserveMembers(count: number): void {
  checkLimit('listLength', count);
  // Copying is far cheaper than a step, and templates often grow a list with `+` in a loop.
  spend(count >> 6);
}

function joined<T>(left: readonly T[], right: readonly T[]): T[] {
  reserveMembers(left.length + right.length);
  return [...left, ...right];
}

function addOthers(left: Value, right: Value): Value | undefined {
  if (typeof left === 'string' && typeof right === 'string') return concatenate(left, right);
  if (Array.isArray(left) && Array.isArray(right)) return lazyList(joined(slotsOf(left), slotsOf(right)));
  if (left instanceof Tuple && right instanceof Tuple) return new Tuple(joined(left.items, right.items));
  if (left instanceof Bytes && right instanceof Bytes) return Bytes.fromLatin1(concatenate(left.latin1, right.latin1));
  return times.addTimes(left, right);
}

function subtractOthers(left: Value, right: Value): Value | undefined {
  return left instanceof PySet && right instanceof PySet ? left.difference(right) : times.subtractTimes(left, right);
}

function cycled<T>(members: readonly T[], count: number): T[] {
  const length = members.length && members.length * Math.max(count, 0);
  reserveMembers(length);
  spend(length >> 1);
  return Array.from({ length }, (_, at) => members[at % members.length] as T);
}

function repeated(sequence: Value, factor: Value): Value | undefined {
  if (typeof factor === 'bigint' || typeof factor === 'boolean') {
    const count = Number(factor);
    if (typeof sequence === 'string') return repeat(sequence, count);
    if (Array.isArray(sequence)) return lazyList(cycled(slotsOf(sequence), count));
    if (sequence instanceof Tuple) return new Tuple(cycled(sequence.items, count));
    if (sequence instanceof Bytes) return Bytes.fromLatin1(repeat(sequence.latin1, count));
  }
  return times.multiplyTime(sequence, factor);
}

function moduloOthers(left: Value, right: Value): Value | undefined {
  if (left instanceof Bytes) throw unsupported("'%' formatting of bytes");
  return typeof left === 'string' ? percentFormat(left, right) : times.remainderOfTime(left, right);
}

export const add = operator('+', arithmetic.ADDITION, addOthers);
export const subtract = operator('-', arithmetic.SUBTRACTION, subtractOthers);
export const multiply = operator(
  '*',
  arithmetic.MULTIPLICATION,
  (left, right) => repeated(left, right) ?? repeated(right, left),
);
export const divide = operator('/', arithmetic.DIVISION, times.divideTime);
export const floorDivide = operator('//', arithmetic.FLOOR_DIVISION, times.floorDivideTime);
export const modulo = operator('%', arithmetic.REMAINDER, moduloOthers);
export const power = operator('**', arithmetic.POWER);

/** `-value`. */
export function negate(value: Value): Value {
  if (value instanceof TimeDelta) return new TimeDelta(-value.totalMicroseconds);
  if (!isNumeric(value)) return refuse('-', value);
  return typeof value === 'number' ? -value : -BigInt(value);
}

/** `+value`. */
export function positive(value: Value): Value {
  if (typeof value === 'boolean') return BigInt(value);
  return isNumeric(value) || value instanceof TimeDelta ? value : refuse('+', value);
}
