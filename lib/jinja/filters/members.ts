import { spend } from '../../diagnostics/budget.js';
import { Dict } from '../../python/dict.js';
import { slotsOf } from '../../python/lazy.js';
import { unmarked } from '../../python/markup.js';
import { getAttribute } from '../../python/methods/index.js';
import { parseInteger } from '../../python/numbers.js';
import { iterable } from '../../python/parameter-types.js';
import { parameterType } from '../../python/parameters.js';
import { getItem } from '../../python/subscript.js';
import { defined, Undefined, type Value } from '../../python/values.js';
import { undefinedMember } from '../runtime/undefined.js';

export type Getter = (member: Value) => Value;

const ANY_ITERABLE = iterable();

/** Reads every member into a new list. In Ansible, a filter that so much as reads an undefined one is undefined. */
export function readMembers(value: Value, name = 'value'): Value[] {
  const members = ANY_ITERABLE.convert(value, name);
  spend(members.length >> 3);
  return members.map(defined);
}

/** A list or dictionary as it is, where Ansible fails if any of its members does (members-that-fail). */
export function withMembersRead<T extends Value>(value: T): T {
  if (Array.isArray(value) && slotsOf(value) !== value) readMembers(value);
  else if (value instanceof Dict) readMembers(value.values());
  return value;
}

export const allMembers = parameterType<Value[]>(readMembers);

function memberOf(container: Value, key: Value): Value {
  if (container instanceof Undefined) return container;
  let member = container instanceof Dict && typeof key === 'string' ? container.get(key) : getItem(container, key);
  if (member === undefined && typeof key === 'string') member = getAttribute(container, key);
  return member === undefined ? undefinedMember(container, key, undefined, undefined) : member;
}

function pathOf(attribute: Value): Value[] {
  if (typeof attribute !== 'string') return attribute === null ? [] : [attribute];
  return attribute.split('.').map((part) => (/^\p{Nd}+$/u.test(part) ? (parseInteger(part) ?? part) : part));
}

/**
 * Follows a path such as `ports.0.name`, and gives an `Undefined` where it leads nowhere. `None` is the empty path.
 * @param fallback Stands in for any missing step, and the rest of the path is then looked up in it.
 */
export function pathGetter(attribute: Value, fallback: Value = null): Getter {
  const path = pathOf(attribute);
  return (member) => {
    let found = member;
    for (const key of path) {
      found = memberOf(found, key);
      if (fallback !== null && found instanceof Undefined) found = fallback;
    }
    return found;
  };
}

function foldCase(value: Value): Value {
  const plain = unmarked(value);
  return typeof plain === 'string' ? plain.toLowerCase() : plain;
}

/** What members are compared by. */
export function keyGetter(attribute: Value, caseSensitive: boolean): Getter {
  const get = pathGetter(attribute);
  const normalise = caseSensitive ? unmarked : foldCase;
  return (member) => normalise(defined(get(member)));
}
