import { checkLimit, nested, spend } from '../../diagnostics/budget.js';
import { Dict } from '../../python/dict.js';
import { unsupported, valueError } from '../../python/errors.js';
import { dictionary, wrongType } from '../../python/parameter-types.js';
import { rest } from '../../python/parameters.js';
import { iterate } from '../../python/protocols.js';
import { toRepr } from '../../python/text.js';
import { defined, type Value } from '../../python/values.js';
import type { PluginContext } from '../context.js';
import { type AnsiblePlugin, defineLookup } from '../define.js';
import { flattenOnce, iterateEach, keyValuePairs, product } from '../lookups/lists.js';

const collection = 'community.general';
const params = { terms: rest() };

/** The words `None` and `null` end the list that they are in, and text is trimmed (flattened-trims-text). */
function flattenFully(members: readonly Value[]): Value[] {
  spend(members.length);
  const unwrapped = members.map((member) =>
    Array.isArray(member) && member.length === 1 ? (member[0] as Value) : member,
  );
  const end = unwrapped.findIndex((member) => member === 'None' || member === 'null');
  return (end < 0 ? unwrapped : unwrapped.slice(0, end)).flatMap((member) =>
    Array.isArray(member)
      ? nested(() => flattenFully(member))
      : [typeof member === 'string' ? member.trim() : defined(member)],
  );
}

const flattened = defineLookup({
  name: 'flattened',
  aliases: ['flattened'],
  collection,
  summary: 'Gives the members of its terms, however deeply they are nested.',
  params,
  run: ({ terms }) => flattenFully(terms),
});

const cartesian = defineLookup({
  name: 'cartesian',
  aliases: ['cartesian'],
  collection,
  summary: 'Gives every combination of one member from each list; a term that is no list counts as a list of one.',
  params,
  run({ terms }): Value[] {
    const lists = iterateEach(terms.map(asList));
    return product([[]], lists, (row, member) => [...row, ...flattenOnce([member])]);
  },
});

function asList(term: Value): Value {
  return typeof term === 'object' && term !== null ? term : [term];
}

/** Text is an expression or a template, which sees the members chosen so far as `item`. */
function choicesFrom(source: Value, item: Dict, context: PluginContext): readonly Value[] {
  let choices = source;
  if (typeof source === 'string') {
    if (!context.readOnlyProjectText()) throw unsupported('dependent expressions that may come from facts or files');
    const scope = context.withVariables(Dict.of({ item }));
    choices = source.includes('{{') ? scope.evaluateTemplate(source) : scope.evaluateExpression(source);
  } else if (!Array.isArray(source) && !(source instanceof Dict)) {
    throw wrongType('each source', 'an expression, a list or a dictionary', source);
  }
  return choices instanceof Dict ? keyValuePairs(choices) : iterate(choices);
}

const dependent = defineLookup({
  name: 'dependent',
  collection,
  summary: 'Nests loops, each of which may be an expression on the `item` of those before it.',
  params,
  run({ terms }, context): Value[] {
    const loops = new Dict();
    for (const term of terms) {
      const [entry, ...surplus] = dictionary().convert(term, 'each term').entries();
      if (!entry || surplus.length > 0) throw valueError('each term must be a dictionary with a single key');
      if (loops.has(entry[0])) throw valueError(`two loops are named ${toRepr(entry[0])}`);
      loops.set(...entry);
    }
    let items = terms.length === 0 ? [] : [new Dict()];
    for (const [name, source] of loops.entries()) {
      let count = 0;
      items = items.flatMap((item) => {
        const choices = choicesFrom(source, item, context);
        count += choices.length;
        checkLimit('listLength', count);
        spend(choices.length * loops.size);
        return choices.map((chosen) => item.copy().set(name, chosen));
      });
    }
    return items;
  },
});

export const LOOP_LOOKUPS: readonly AnsiblePlugin[] = [flattened, cartesian, dependent];
