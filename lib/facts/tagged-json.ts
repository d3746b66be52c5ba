import { VarforgeError } from '../diagnostics/errors.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';

// Since 2.19 Ansible's caches wrap a value as {value, tags, __ansible_type}, to keep its origin and trust.
const TYPE_KEY = '__ansible_type';

export function holdsVaultValue(value: Value): boolean {
  if (Array.isArray(value)) return value.some(holdsVaultValue);
  if (!(value instanceof Dict)) return false;
  const type = value.get(TYPE_KEY);
  return type === 'VaultedValue' || type === 'EncryptedString' || value.values().some(holdsVaultValue);
}

/** What a task set says where it was written. What a module returned has no tags. */
export function isTagged(value: Value): boolean {
  return value instanceof Dict && value.has('tags') && value.has(TYPE_KEY);
}

/** Text that stands in a file as it is stays trusted as a template. Text that a template made does not. */
export function holdsComputedText(value: Value): boolean {
  if (Array.isArray(value)) return value.some(holdsComputedText);
  if (!(value instanceof Dict)) return false;
  if (!isTagged(value)) return value.values().some(holdsComputedText);
  const [inner = null, tags] = [value.get('value'), value.get('tags')];
  if (typeof inner !== 'string') return holdsComputedText(inner);
  // An `!unsafe` template is not trusted either.
  if (/^\{\{[^{}]*\}\}$/.test(inner)) return false;
  return !(Array.isArray(tags) && tags.some((tag) => tag instanceof Dict && tag.get(TYPE_KEY) === 'TrustedAsTemplate'));
}

/** The plain data. Dates become ISO text, and no tag survives: a fact is never trusted as a template. */
export function untagged(value: Value): Value {
  if (Array.isArray(value)) return value.map(untagged);
  if (!(value instanceof Dict)) return value;
  const type = value.get(TYPE_KEY);
  if (type === undefined) return new Dict(value.entries().map(([key, member]) => [key, untagged(member)]));
  const inner = value.get(value.has('iso8601') ? 'iso8601' : 'value');
  if (inner === undefined) throw new VarforgeError('unsupported', `a cached value of type ${type} cannot be read`);
  return untagged(inner);
}
