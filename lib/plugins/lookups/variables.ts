import { VarforgeError } from '../../diagnostics/errors.js';
import { undefinedName } from '../../jinja/runtime/undefined.js';
import { valueError } from '../../python/errors.js';
import { anything, maybeUndefined, optional, rest } from '../../python/parameters.js';
import { compileRegex } from '../../python/regex/index.js';
import type { Value } from '../../python/values.js';
import { defineLookup } from '../define.js';
import { textTerms } from './options.js';

export const vars = defineLookup({
  name: 'vars',
  summary: 'Gives the values of variables by name.',
  params: { terms: rest(), default: optional(anything()) },
  run: ({ terms, default: fallback }, context) =>
    textTerms(terms).map((name) => {
      const value = context.variable(name);
      return value === undefined ? (fallback ?? undefinedName(name, context, undefined)) : value;
    }),
});

export const varnames = defineLookup({
  name: 'varnames',
  summary: 'Gives the names of the variables in which a regular expression finds a match.',
  params: { terms: rest() },
  run({ terms }, context): Value[] {
    const names = [...context.knownVariableNames()];
    return textTerms(terms).flatMap((term) => {
      const pattern = compileRegex(term);
      return names.filter((name) => pattern.search(name));
    });
  },
});

export const env = defineLookup({
  name: 'env',
  summary: "Reads the request's `env`, never the environment of the process that answers.",
  params: { terms: rest(), default: maybeUndefined({ default: '' }) },
  run({ terms, default: fallback }, context): Value[] {
    context.markData();
    return textTerms(terms).map((term) => {
      const name = /\S+/.exec(term)?.[0];
      if (name === undefined) throw valueError('the name of the environment variable is empty');
      return context.env.get(name) ?? fallback;
    });
  },
});

/** Colons part a pattern only if it has no commas, so terms cannot simply be joined. A range keeps its colon. */
function splitPattern(term: string, _position: number, terms: readonly string[]): string[] {
  return terms.length === 1 || /,|::/.test(term) ? [term] : term.split(/:(?![^[]*\])/);
}

export const inventoryHostnames = defineLookup({
  name: 'inventory_hostnames',
  summary: 'Gives the hosts that match a host pattern.',
  params: { terms: rest() },
  run({ terms }, context): Value[] {
    try {
      const pattern = textTerms(terms).flatMap(splitPattern).join(',');
      return pattern ? [...context.matchHosts(pattern)] : [];
    } catch (error) {
      if (error instanceof VarforgeError && error.code === 'not-found') return [];
      throw error;
    }
  },
});
