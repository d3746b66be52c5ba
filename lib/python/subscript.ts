import { Bytes } from './bytes.js';
import { codePoints } from './code-points.js';
import { Dict } from './dict.js';
import { typeError, valueError } from './errors.js';
import { DecryptedText, plainText } from './identity.js';
import { lazyList, slotsOf } from './lazy.js';
import { reserveMembers } from './operators.js';
import { Range } from './range.js';
import { typeName } from './text.js';
import { Tuple } from './tuple.js';
import { defined, PyObject, type Value } from './values.js';

/** `container[key]`, or `undefined` where Python raises `LookupError` or `TypeError`. */
export function getItem(container: Value, key: Value): Value | undefined {
  defined(key);
  if (container instanceof DecryptedText || key instanceof DecryptedText)
    return getItem(plainText(container), plainText(key));
  if (container instanceof Dict) return isHashable(key) ? container.get(key) : undefined;
  if (container instanceof PyObject && defined(container).item) return container.item?.(key);
  if (typeof key !== 'bigint' && typeof key !== 'boolean') return undefined;
  if (container instanceof Range) return rangeItem(container, BigInt(key));
  const at = Number(key);
  if (Array.isArray(container)) return container.at(at);
  if (typeof container === 'string') return codePoints(container).at(at);
  if (container instanceof Tuple) return container.items.at(at);
  const byte = container instanceof Bytes ? container.data.at(at) : undefined;
  return byte === undefined ? undefined : BigInt(byte);
}

function isHashable(key: Value): boolean {
  return typeof key !== 'object' || key === null || (key instanceof PyObject && key.hashText !== undefined);
}

function rangeItem({ start, step, count }: Range, index: bigint): bigint | undefined {
  const at = index < 0n ? index + count : index;
  return at >= 0n && at < count ? start + at * step : undefined;
}

/** `container[start:stop:step]`, where a part that is left out is `null`. */
export function getSlice(container: Value, start: Value, stop: Value, step: Value = null): Value {
  const positions = (length: number | bigint): Range => slicePositions(BigInt(length), start, stop, step);
  const cut = <T>(members: readonly T[]): T[] => pick(members, positions(members.length));
  const cutText = (text: string): string => {
    const characters = codePoints(text);
    const range = positions(characters.length);
    if (typeof characters !== 'string' || range.step !== 1n) return pick(characters, range).join('');
    return text.slice(Number(range.start), Number(range.stop));
  };
  if (typeof container === 'string') return cutText(container);
  if (container instanceof DecryptedText) return cutText(container.text);
  if (Array.isArray(container)) return lazyList(cut(slotsOf(container)));
  if (container instanceof Tuple) return new Tuple(cut(container.items));
  if (container instanceof Bytes) return Bytes.fromLatin1(cutText(container.latin1));
  if (!(container instanceof Range)) throw typeError(`a value of type ${typeName(container)} cannot be sliced`);
  const range = positions(container.count);
  const member = (at: bigint): bigint => container.start + at * container.step;
  return new Range(member(range.start), member(range.stop), range.step * container.step);
}

function sliceIndex(value: Value): bigint | undefined {
  if (value === null) return undefined;
  if (typeof value === 'bigint' || typeof value === 'boolean') return BigInt(value);
  throw typeError(`the parts of a slice must be integers, not ${typeName(value)}`);
}

function slicePositions(length: bigint, start: Value, stop: Value, step: Value): Range {
  const stride = sliceIndex(step) ?? 1n;
  if (stride === 0n) throw valueError('the step of a slice cannot be zero');
  const [lowest, highest] = stride > 0n ? [0n, length] : [-1n, length - 1n];
  const clamp = (value: Value, fallback: bigint): bigint => {
    const index = sliceIndex(value);
    if (index === undefined) return fallback;
    if (index < 0n) return index + length < lowest ? lowest : index + length;
    return index > highest ? highest : index;
  };
  const [first, last] = stride > 0n ? [lowest, highest] : [highest, lowest];
  return new Range(clamp(start, first), clamp(stop, last), stride);
}

function pick<T>(members: ArrayLike<T>, positions: Range): T[] {
  const length = positions.length();
  const [start, step] = [Number(positions.start), length > 1 ? Number(positions.step) : 1];
  reserveMembers(length);
  return Array.from({ length }, (_, at) => members[start + at * step] as T);
}
