import { checkLimit, spend } from '../diagnostics/budget.js';
import { textLength } from './code-points.js';
import { equals } from './compare.js';
import { Dict } from './dict.js';
import { typeError } from './errors.js';
import { DecryptedText, plainText } from './identity.js';
import { typeName } from './text.js';
import { defined, PyObject, type Value } from './values.js';

/** `bool(value)`. */
export function isTruthy(value: Value): boolean {
  if (typeof value === 'number') return value !== 0;
  if (typeof value !== 'object' || value === null) return Boolean(value);
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Dict) return value.size > 0;
  return defined(value).isTruthy?.() ?? (value.length?.() ?? value.members?.().length) !== 0;
}

export function isIterable(value: Value): boolean {
  if (value instanceof PyObject) return defined(value).members !== undefined;
  return typeof value === 'string' || Array.isArray(value) || value instanceof Dict;
}

/** What a `for` loop yields. A list is returned itself, so copy the result before changing it. */
export function iterate(value: Value): readonly Value[] {
  if (Array.isArray(value)) return value;
  if (value instanceof Dict) return value.keys();
  if (typeof value === 'string') {
    checkLimit('listLength', value.length);
    return [...value];
  }
  if (value instanceof PyObject && value.members) return value.members();
  if (value instanceof DecryptedText) return iterate(value.text);
  throw typeError(`a value of type ${typeName(value)} cannot be iterated over`);
}

/** `len(value)`. */
export function lengthOf(value: Value): number {
  if (Array.isArray(value)) return value.length;
  if (typeof value === 'string') return textLength(value);
  if (value instanceof Dict) return value.size;
  const length = value instanceof PyObject ? (value.length?.() ?? value.members?.().length) : undefined;
  if (length === undefined) throw typeError(`a value of type ${typeName(value)} has no length`);
  return length;
}

/** `member in container`. */
export function contains(container: Value, member: Value): boolean {
  defined(member);
  if (typeof container === 'string') {
    const text = plainText(member);
    if (typeof text === 'string') return container.includes(text);
    throw typeError(`only text can be looked for in text, not ${typeName(member)}`);
  }
  if (container instanceof DecryptedText) return contains(container.text, member);
  if (container instanceof Dict) return container.has(member);
  if (container instanceof PyObject && container.contains) return container.contains(member);
  const members = iterate(container);
  // Comparing is far cheaper than a step, and `host in groups.all` inside a loop over hosts is common.
  spend(members.length >> 6);
  return members.some((candidate) => equals(candidate, member));
}
