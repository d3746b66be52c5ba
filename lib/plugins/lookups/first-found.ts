import { nested } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { isMissing } from '../../jinja/runtime/failures.js';
import { Dict } from '../../python/dict.js';
import { wrongType } from '../../python/parameter-types.js';
import { type Arguments, anything, binderFor, rest } from '../../python/parameters.js';
import { toText } from '../../python/text.js';
import { Tuple } from '../../python/tuple.js';
import type { Value } from '../../python/values.js';
import type { PluginContext } from '../context.js';
import { defineLookup } from '../define.js';
import { fileNotFound, findFile, type SearchFolder } from '../search-path.js';
import { joinPath } from './files.js';
import { booleanOption } from './options.js';

const OPTIONS = {
  files: anything({ default: [] }),
  paths: anything({ default: [] }),
  skip: booleanOption({ default: false }),
};

type Options = Arguments<typeof OPTIONS>;

const bindOptions = binderFor('first_found', OPTIONS);

function leaves(value: Value): Value[] {
  if (value instanceof Tuple) return leaves([...value.items]);
  return Array.isArray(value) ? nested(() => value.flatMap(leaves)) : [value];
}

function split(value: Value, separators: RegExp): string[] {
  return leaves(value).flatMap((leaf) => {
    if (typeof leaf !== 'string') throw wrongType('files and paths', 'text', leaf);
    return leaf.split(separators);
  });
}

function optionsIn(term: Dict): Options {
  const given = term.entries().map(([key, value]): [string, Value] => [toText(key), value]);
  return bindOptions([], new Map(given.filter(([key, value]) => Object.hasOwn(OPTIONS, key) && value !== null)));
}

/** A dictionary among the terms replaces all the options, for the terms after it too. */
function search(terms: readonly Value[], given: Options, folder: SearchFolder, context: PluginContext): string[] {
  let options = given;
  const names = leaves([...terms]).flatMap((term) => {
    if (term instanceof Dict) options = optionsIn(term);
    const paths = split(options.paths, /[,:;]/);
    const files = split(term instanceof Dict ? options.files : term, /[,;]/);
    return paths.length === 0 ? files : paths.flatMap((path) => files.map((file) => joinPath(path, file)));
  });
  for (const name of names) {
    const path = findFile(context, folder, name);
    if (path !== undefined) return [path];
  }
  if (options.skip) return [];
  throw names.length > 0 ? fileNotFound(context, folder, ...names) : new VarforgeError('not-found', 'no file is named');
}

export const firstFound = defineLookup({
  name: 'first_found',
  summary: 'Gives the path of the first of several files that exists.',
  params: { terms: rest(), ...OPTIONS },
  run: ({ terms, ...options }, context) =>
    search(terms.length > 0 ? terms : [options.files], options, undefined, context),
});

function withoutUndefined(value: Value): Value {
  const isDefined = (member: Value): boolean => !isMissing(member);
  if (Array.isArray(value)) return nested(() => value.filter(isDefined).map(withoutUndefined));
  if (!(value instanceof Dict)) return value;
  const entries = value.entries().filter(([, member]) => isDefined(member));
  return nested(() => new Dict(entries.map(([key, member]) => [key, withoutUndefined(member)])));
}

/** `with_first_found` passes over undefined names, and looks in the folder that its task's action suggests. */
export function firstFoundForTask(terms: readonly Value[], action: string, context: PluginContext): string[] {
  const folder = action.includes('template') ? 'templates' : action.includes('var') ? 'vars' : 'files';
  return search([withoutUndefined([...terms])], bindOptions([], undefined), folder, context);
}
