import { checkLimit, spend } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { equals, sorted } from '../compare.js';
import { typeError, valueError } from '../errors.js';
import { refuseFaultyMembers } from '../faulty-members.js';
import { keptObjects, NeedsIdentities } from '../identity.js';
import { lazyList, type Slot, slotsOf } from '../lazy.js';
import { reserveMembers } from '../operators.js';
import { flag, index, iterable, wrongType } from '../parameter-types.js';
import { anything, optional, rest } from '../parameters.js';
import { iterate } from '../protocols.js';
import { defined, PyObject, type Value } from '../values.js';
import { KEYWORDS, MUTATES, methodsOf, methodTable } from './method.js';

const sequenceMethod = methodsOf<Value>();
const method = methodsOf<Value[]>();

/** While identities are kept: the lists that have been searched, which evaluates every member. */
const readInFull = new WeakSet<readonly Value[]>();

function positionOf(members: readonly Value[], wanted: Value, start = 0, stop = members.length): number {
  const from = start < 0 ? Math.max(start + members.length, 0) : start;
  const until = stop < 0 ? stop + members.length : Math.min(stop, members.length);
  spend(members.length >> 6);
  refuseFaultyMembers(members as Value[]);
  if (keptObjects()) readInFull.add(members);
  for (let at = from; at < until; at++) {
    refuseFaultyMembers(members[at] as Value);
    if (equals(members[at] as Value, wanted)) return at;
  }
  throw valueError('the list does not hold what was looked for');
}

/** Changing these moves members without resolving them. */
function ownSlots(list: Value[]): Slot[] {
  return slotsOf(list) as Slot[];
}

function insert(list: Value[], at: number, member: Value): null {
  checkLimit('listLength', list.length + 1);
  ownSlots(list).splice(at, 0, member);
  return null;
}

function drop(list: Value[], at: number, count: number): null {
  ownSlots(list).splice(at, count);
  return null;
}

function sortKey(key: Value | undefined): (member: Value) => Value {
  if (key === undefined) return (member) => member;
  const call = key instanceof PyObject ? key.call?.bind(key) : undefined;
  if (!call) throw wrongType('key', 'a function', key);
  return (member) => call([member], undefined);
}

function countOf(members: readonly Value[], wanted: Value): bigint {
  spend(members.length >> 6);
  return BigInt(members.filter((member) => equals(member, wanted)).length);
}

function miscounted(): VarforgeError {
  const message = "ansible-core 2.20's count() overlooks the members of a list that the template has not yet read";
  return new VarforgeError('unsupported', message, { hint: "Write `list | select('eq', value) | length`." });
}

/** Only a list that is written in the template itself is counted as in Python (count-of-a-list). */
function countInList(list: Value[], wanted: Value): bigint {
  const kept = keptObjects();
  if (!kept) throw new NeedsIdentities('it may be a literal');
  if (!kept.has(list) || readInFull.has(list)) return countOf(list, wanted);
  try {
    if (countOf(list, wanted) === 0n) return 0n;
  } catch (error) {
    if (!(error instanceof VarforgeError) || error.code === 'limit') throw error;
  }
  throw miscounted();
}

const SEARCHES = {
  count: sequenceMethod({ value: anything() }, (self, { value }) => countOf(iterate(self), value)),
  index: sequenceMethod(
    { value: anything(), start: optional(index()), stop: optional(index()) },
    (self, { value, start, stop }) => BigInt(positionOf(iterate(self), value, start, stop)),
  ),
};

/** For tuples and ranges. */
export const SEQUENCE_METHODS = methodTable<Value>(SEARCHES);

export const LIST_METHODS = methodTable<Value[]>({
  ...SEARCHES,
  append: method({ member: anything() }, (self, { member }) => insert(self, self.length, member), MUTATES),
  clear: method({}, (self) => drop(self, 0, self.length), MUTATES),
  copy: method({}, (self) => {
    reserveMembers(self.length);
    return lazyList([...slotsOf(self)]);
  }),
  count: method({ value: anything() }, (self, { value }) => countInList(self, value)),
  extend: method(
    { members: iterable() },
    (self, { members }) => {
      reserveMembers(self.length + members.length);
      for (const member of [...members]) ownSlots(self).push(defined(member));
      return null;
    },
    MUTATES,
  ),
  insert: method({ at: index(), member: anything() }, (self, { at, member }) => insert(self, at, member), MUTATES),
  pop: method(
    { at: index({ default: -1n }) },
    (self, { at }) => {
      const member = self.at(at);
      if (member === undefined) throw valueError(`pop() found no member at ${at} in a list of ${self.length}`);
      drop(self, at, 1);
      return member;
    },
    MUTATES,
  ),
  remove: method({ value: anything() }, (self, { value }) => drop(self, positionOf(self, value), 1), MUTATES),
  reverse: method(
    {},
    (self) => {
      reserveMembers(self.length);
      ownSlots(self).reverse();
      return null;
    },
    MUTATES,
  ),
  sort: method(
    { positional: rest(), key: optional(anything()), reverse: flag({ default: false }) },
    (self, { positional, key, reverse }) => {
      if (positional.length > 0) throw typeError('sort() takes only keyword arguments');
      Object.assign(ownSlots(self), sorted(self, sortKey(key), reverse));
      return null;
    },
    { ...MUTATES, ...KEYWORDS },
  ),
});
