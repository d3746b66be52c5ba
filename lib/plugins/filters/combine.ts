import { withMembersRead } from '../../jinja/filters/members.js';
import { Dict } from '../../python/dict.js';
import { typeError } from '../../python/errors.js';
import { LIST_MERGES, mergeDicts } from '../../python/merge.js';
import { flag } from '../../python/parameter-types.js';
import { rest } from '../../python/parameters.js';
import { typeName } from '../../python/text.js';
import { defined, type Value } from '../../python/values.js';
import { defineFilter } from '../define.js';
import { choice } from '../lookups/options.js';
import { flatten } from './lists.js';

function asDictionary(term: Value): Dict {
  if (term instanceof Dict) return term;
  throw typeError(`combine works on dictionaries, and was given a value of type ${typeName(term)}`);
}

export const combine = defineFilter({
  name: 'combine',
  summary: 'Merges dictionaries, or lists of them, so that later ones win.',
  params: {
    terms: rest(),
    recursive: flag({ default: false }),
    list_merge: choice(...LIST_MERGES),
  },
  run({ terms, recursive, list_merge: listMerge }) {
    const dictionaries = flatten(terms, 1n, true);
    // It fails on an undefined member, even one that is overridden, but looks no deeper (combine-order-and-laziness).
    for (const term of dictionaries) withMembersRead(defined(term));
    if (dictionaries.length <= 1) return dictionaries[0] ?? new Dict();
    // From the right, as Ansible does: a recursive merge is not associative (combine-order-and-laziness).
    return dictionaries
      .map(asDictionary)
      .reduceRight((right, left) => mergeDicts(left, right, { recursive, listMerge }));
  },
});
