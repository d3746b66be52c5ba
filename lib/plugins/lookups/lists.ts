import { checkLimit, spend } from '../../diagnostics/budget.js';
import { parseBoolean } from '../../formats/boolean.js';
import { withMembersRead } from '../../jinja/filters/members.js';
import { Dict } from '../../python/dict.js';
import { typeError, valueError } from '../../python/errors.js';
import { dictionary, wrongType } from '../../python/parameter-types.js';
import { rest } from '../../python/parameters.js';
import { iterate } from '../../python/protocols.js';
import { Tuple } from '../../python/tuple.js';
import { defined, type Value } from '../../python/values.js';
import { defineLookup } from '../define.js';

const params = { terms: rest() };

export function flattenOnce(members: readonly Value[]): Value[] {
  return members.flatMap((member) =>
    Array.isArray(member) || member instanceof Tuple ? iterate(member).map(defined) : [defined(member)],
  );
}

export function keyValuePairs(source: Dict): Dict[] {
  return source.keys().map((key) => Dict.of({ key, value: source.slot(key) ?? null }));
}

export function iterateEach(terms: readonly Value[]): (readonly Value[])[] {
  if (terms.length === 0) throw valueError('at least one list is needed');
  return terms.map(iterate);
}

/** Every way to take one member of each list. `extend` adds a member to a row. */
export function product(
  rows: readonly Value[][],
  lists: readonly (readonly Value[])[],
  extend: (row: readonly Value[], member: Value) => Value[],
): Value[][] {
  let combined = [...rows];
  for (const list of lists) {
    checkLimit('listLength', combined.length * list.length);
    spend(combined.length * list.length * lists.length);
    combined = combined.flatMap((row) => list.map((member) => extend(row, member)));
  }
  return combined;
}

export const list = defineLookup({
  name: 'list',
  summary: 'Gives its terms as they are.',
  params,
  run: ({ terms }) => [...terms],
});

export const items = defineLookup({
  name: 'items',
  summary: 'Gives its terms, with each list among them replaced by its members.',
  params,
  run: ({ terms }) => flattenOnce(terms),
});

export const indexedItems = defineLookup({
  name: 'indexed_items',
  summary: 'As `items`, with each member paired with its position.',
  params,
  run: ({ terms }) => flattenOnce(terms).map((item, position) => new Tuple([BigInt(position), item])),
});

export const dict = defineLookup({
  name: 'dict',
  summary: 'Gives a `key` and a `value` for each entry of the dictionaries.',
  params,
  run: ({ terms }) => terms.flatMap((term) => keyValuePairs(dictionary().convert(withMembersRead(term), 'terms'))),
});

export const nested = defineLookup({
  name: 'nested',
  summary: 'Gives every combination of one member from each list.',
  params,
  run({ terms }): Value[] {
    const [first = [], ...others] = iterateEach(terms);
    if (others.length === 0) return first.map((member) => flattenOnce(iterate(member)));
    // Each further list flattens the row by another level.
    const starts = first.map((member) => flattenOnce([member]));
    const rows = product(starts, others, (row, member) => flattenOnce([[...row], member]));
    return rows.map(flattenOnce);
  },
});

export const together = defineLookup({
  name: 'together',
  summary: 'Gives the first members of all lists, then the second, and so on; shorter lists are padded with `None`.',
  params,
  run({ terms }): Value[] {
    const lists = iterateEach(terms);
    const length = lists.reduce((longest, members) => Math.max(longest, members.length), 0);
    spend(length * lists.length);
    return Array.from({ length }, (_, position) => flattenOnce(lists.map((members) => members[position] ?? null)));
  },
});

function wasSkipped(result: Dict): boolean {
  return (result.get('skipped') ?? false) !== false;
}

/** The list at the end of `path`, and a copy of `element` without it. */
function detachList(element: Value | undefined, path: readonly string[]): [Dict, Value[]] | undefined {
  const [key = '', ...deeper] = path;
  if (!(element instanceof Dict) || !element.has(key)) return undefined;
  const member = defined(element.get(key) ?? null);
  const remainder = element.copy();
  if (deeper.length > 0) {
    const detached = detachList(member, deeper);
    return detached && [remainder.set(key, detached[0]), detached[1]];
  }
  if (!Array.isArray(member)) throw wrongType(key, 'a list', member);
  remainder.delete(key);
  return [remainder, member];
}

export const subelements = defineLookup({
  name: 'subelements',
  summary:
    'Pairs each dictionary with each member of its list under a dotted key; a third term may set `skip_missing`.',
  params,
  run({ terms }): Value[] {
    const [elements, key, flags = new Dict()] = terms;
    const isCollection = Array.isArray(elements) || elements instanceof Dict;
    if (!isCollection || typeof key !== 'string' || !(flags instanceof Dict) || terms.length > 3) {
      throw typeError('subelements takes a list or dictionary, a key, and perhaps a dictionary of flags');
    }
    if (elements instanceof Dict && wasSkipped(elements)) return [];
    const skipMissing = parseBoolean(flags.get('skip_missing') ?? false);
    return (elements instanceof Dict ? elements.values() : elements).flatMap((element) => {
      if (!(element instanceof Dict)) throw wrongType('each element', 'a dictionary', element);
      if (wasSkipped(element)) return [];
      const detached = detachList(element, key.split('.'));
      if (detached) return detached[1].map((member) => new Tuple([detached[0], member]));
      if (skipMissing) return [];
      throw valueError(`an element has no key '${key}'`).with({ hint: 'Add the flag `skip_missing: true`.' });
    });
  },
});

export const randomChoice = defineLookup({
  name: 'random_choice',
  summary: "Picks one of its terms, by the request's seed.",
  params,
  run({ terms }, context): Value[] {
    return terms.length === 0 ? [] : [terms[Math.floor(context.random() * terms.length)] as Value];
  },
});
