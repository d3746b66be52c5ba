import { compare, equals } from '../../python/compare.js';
import { slotsOf } from '../../python/lazy.js';
import { modulo } from '../../python/operators.js';
import { anything } from '../../python/parameters.js';
import { contains } from '../../python/protocols.js';
import type { Value } from '../../python/values.js';
import type { Plugin } from '../declare.js';
import { defineTest } from '../define.js';
import { readMembers, withMembersRead } from '../filters/members.js';

type Relation = (a: Value, b: Value) => boolean;

function comparison(name: string, aliases: readonly string[], relation: string, holds: Relation): Plugin {
  return defineTest({
    name,
    aliases,
    summary: `Whether the value ${relation} the other.`,
    params: { a: anything(), b: anything() },
    run: ({ a, b }) => holds(withMembersRead(a), withMembersRead(b)),
  });
}

function parity(name: string, remainder: bigint): Plugin {
  return defineTest({
    name,
    summary: `Whether the number is ${name}.`,
    params: { value: anything() },
    run: ({ value }) => equals(modulo(value, 2n), remainder),
  });
}

/** As a test, a search evaluates every template in a list before it looks at the first member. */
export function hasMember(container: Value, member: Value): boolean {
  const isLazy = Array.isArray(container) && slotsOf(container) !== container;
  return contains(isLazy ? readMembers(container).map(withMembersRead) : container, withMembersRead(member));
}

export const COMPARISON_TESTS: readonly Plugin[] = [
  comparison('eq', ['==', 'equalto'], 'equals', equals),
  comparison('ne', ['!='], 'differs from', (a, b) => !equals(a, b)),
  comparison('lt', ['<', 'lessthan'], 'is less than', (a, b) => compare(a, b) < 0),
  comparison('le', ['<='], 'is at most', (a, b) => compare(a, b) <= 0),
  comparison('gt', ['>', 'greaterthan'], 'is greater than', (a, b) => compare(a, b) > 0),
  comparison('ge', ['>='], 'is at least', (a, b) => compare(a, b) >= 0),
  parity('even', 0n),
  parity('odd', 1n),
  defineTest({
    name: 'divisibleby',
    summary: 'Whether the number divides by another with no remainder.',
    params: { value: anything(), num: anything() },
    run: ({ value, num }) => equals(modulo(value, num), 0n),
  }),
  defineTest({
    name: 'in',
    summary: 'Whether the value is a member of a list, a key of a dictionary or a part of text.',
    params: { value: anything(), seq: anything() },
    run: ({ value, seq }) => hasMember(seq, value),
  }),
  defineTest({
    name: 'sameas',
    summary: 'Whether both are the same object; meant for true, false and none.',
    params: { value: anything(), other: anything() },
    run: ({ value, other }) => Object.is(value, other),
  }),
];
