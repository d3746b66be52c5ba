import { spend } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { Dict, hashKey } from '../../python/dict.js';
import { typeError } from '../../python/errors.js';
import { refuseFaultyMembers } from '../../python/faulty-members.js';
import { forShallowCopy } from '../../python/isolate.js';
import { lazyList, slotsOf } from '../../python/lazy.js';
import { anything } from '../../python/parameters.js';
import { contains, isIterable, iterate } from '../../python/protocols.js';
import { PySet } from '../../python/set.js';
import { typeName } from '../../python/text.js';
import { Tuple } from '../../python/tuple.js';
import type { Value } from '../../python/values.js';
import { type AnsiblePlugin, defineFilter } from '../define.js';
import { HashOrderedSet, hasStableHash } from './set-order.js';

type Operation = 'union' | 'intersection' | 'difference' | 'symmetricDifference';

function isHashable(value: Value): boolean {
  if (typeof value !== 'object') return true;
  if (Array.isArray(value) || value instanceof Dict) return false;
  try {
    hashKey(value);
    return true;
  } catch (error) {
    if (error instanceof VarforgeError && error.code === 'type') return false;
    throw error;
  }
}

/** The first of each run of equal members, which need not be hashable. */
export function distinct(members: readonly Value[]): Value[] {
  const kept: Value[] = [];
  for (const member of members) {
    if (members.length > 1) refuseFaultyMembers(member);
    spend(1 + (kept.length >> 2));
    if (!contains(kept, member)) kept.push(member);
  }
  return kept;
}

function joined(a: Value, b: Value): readonly Value[] {
  if ((Array.isArray(a) && Array.isArray(b)) || (a instanceof Tuple && b instanceof Tuple)) {
    return lazyList([...slotsOf(iterate(a)), ...slotsOf(iterate(b))].map(forShallowCopy));
  }
  throw typeError(`these members need two lists to be joined, not ${typeName(a)} and ${typeName(b)}`);
}

/** The members of `a` that `b` has, or those that it lacks. */
function sifted(a: Value, b: Value, isInBoth: boolean): Value[] {
  const members = iterate(a);
  if (members.length > 0 && Array.isArray(b) && b.length > 0)
    for (const compared of [b, ...members, ...b]) refuseFaultyMembers(compared);
  return members.filter((member) => contains(b, member) === isInBoth);
}

/** Members that a set cannot hold are compared one by one, and keep their order. */
const BY_SEARCH: Readonly<Record<Operation, (a: Value, b: Value) => readonly Value[]>> = {
  union: joined,
  intersection: (a, b) => sifted(a, b, true),
  difference: (a, b) => sifted(a, b, false),
  symmetricDifference(a: Value, b: Value): Value[] {
    const shared = apply('intersection', a, b);
    return apply('union', a, b).filter((member) => !contains(shared, member));
  },
};

function fitsInSet(value: Value): boolean {
  return isIterable(value) && iterate(value).every(isHashable);
}

function apply(operation: Operation, a: Value, b: Value): Value[] {
  if (!fitsInSet(a) || !fitsInSet(b)) return distinct(BY_SEARCH[operation](a, b));
  const [left, right] = [iterate(a), iterate(b)];
  spend(left.length + right.length);
  if (left.every(hasStableHash) && right.every(hasStableHash)) {
    return new HashOrderedSet(left)[operation](new HashOrderedSet(right)).members();
  }
  // Ansible's order now varies from run to run. Ours is that of first appearance.
  const [first, second] = [new PySet(left), new PySet(right)];
  if (operation === 'intersection') return first.members().filter((member) => second.has(member));
  return [...first[operation](second).members()];
}

function setFilter(name: string, operation: Operation, summary: string): AnsiblePlugin {
  return defineFilter({
    name,
    summary,
    params: { a: anything(), b: anything() },
    run: ({ a, b }) => apply(operation, a, b),
  });
}

export const SET_FILTERS: readonly AnsiblePlugin[] = [
  setFilter('union', 'union', 'Lists what is in either list, once each.'),
  setFilter('intersect', 'intersection', 'Lists what is in both lists, once each.'),
  setFilter('difference', 'difference', 'Lists what is in the first list but not in the second, once each.'),
  setFilter('symmetric_difference', 'symmetricDifference', 'Lists what is in exactly one of two lists, once each.'),
];
