import { posix } from 'node:path';
import { Bytes } from '../../python/bytes.js';
import { decodeBytes } from '../../python/codecs.js';
import { Dict } from '../../python/dict.js';
import { matchesWildcard } from '../../python/fnmatch.js';
import { dictionary, text } from '../../python/parameter-types.js';
import { optional, rest } from '../../python/parameters.js';
import { Range } from '../../python/range.js';
import { lstrip, rstrip } from '../../python/strings.js';
import type { Value } from '../../python/values.js';
import type { PluginContext } from '../context.js';
import { defineLookup } from '../define.js';
import { candidatePaths, findFile, followPath, requireFile, type SearchFolder } from '../search-path.js';
import { booleanOption, textTerms } from './options.js';

/** Only the caller can list a directory that the project does not show. The answer is the lookup's result. */
export function askForListing(
  context: PluginContext,
  lookup: string,
  term: string,
  directory: string,
  isDeep = false,
): Value[] | undefined {
  const { files, unopened } = context;
  const paths = candidatePaths(context, 'files', directory).map((path) => posix.normalize(path));
  const pattern = term.slice(directory.length);
  const isUnseenIn = (folder: string): boolean =>
    unopened.entriesOf(folder).some((path) => isDeep || matchesWildcard(posix.basename(path), pattern)) ||
    (isDeep &&
      files
        .list(folder)
        .map((name) => posix.join(folder, name))
        .some(
          (path) =>
            files.realPath(path) === posix.join(files.realPath(folder), posix.basename(path)) && isUnseenIn(path),
        ));
  const isUnseen = paths.some(
    (path) => unopened.isWritten(posix.join(path, pattern)) || isUnseenIn(path.replace(/\/$/, '')),
  );
  if (
    !isUnseen &&
    (paths.some((path) => files.list(path).length > 0) || !paths.some((path) => unopened.isOutOfReach(path)))
  )
    return undefined;
  return [context.answer({ kind: 'file', name: term, key: `${lookup}:${term}` })].flat();
}

/** A directory under `files`, and its path with `name` spelt as it is. */
export function locateDirectory(context: PluginContext, name: string): { path: string; spelt: string } | undefined {
  const path = findFile(context, 'files', name);
  const spelt = candidatePaths(context, 'files', name).find((candidate) => followPath(context.files, candidate));
  return path === undefined || spelt === undefined ? undefined : { path, spelt };
}

/** `os.path.join`, which normalises nothing. */
export function joinPath(directory: string, name: string): string {
  if (name.startsWith('/') || directory === '') return name;
  return directory.endsWith('/') ? directory + name : `${directory}/${name}`;
}

function locateOrFail(context: PluginContext, folder: SearchFolder, name: string): string {
  const path = requireFile(context, folder, name);
  context.markData();
  return path;
}

/** A byte order mark is kept. */
export function readFileText(context: PluginContext, name: string, encoding = 'utf-8'): string {
  const bytes = new Bytes(context.readFile(locateOrFail(context, 'files', name)));
  return decodeBytes(bytes, encoding, 'surrogateescape');
}

export const file = defineLookup({
  name: 'file',
  summary: 'Gives the text of files of the project, decrypted if need be and never templated.',
  params: { terms: rest(), lstrip: booleanOption({ default: false }), rstrip: booleanOption({ default: true }) },
  run: ({ terms, ...strips }, context) =>
    textTerms(terms)
      .map((name) => readFileText(context, name))
      .map((content) => (strips.lstrip ? lstrip(content) : content))
      .map((content) => (strips.rstrip ? rstrip(content) : content)),
});

export const unvault = defineLookup({
  name: 'unvault',
  summary: 'As `file`, with no white space stripped.',
  params: { terms: rest() },
  run: ({ terms }, context) => textTerms(terms).map((name) => readFileText(context, name)),
});

function globFiles(context: PluginContext, term: string): string[] {
  const { files } = context;
  const pattern = term.slice(term.lastIndexOf('/') + 1);
  const directories =
    pattern === term
      ? context.searchPath().flatMap((base) => [`${base}/files`, base].map((path) => ({ path, spelt: path })))
      : [locateDirectory(context, term.slice(0, -pattern.length - 1).replace(/(?<!\/)\/+$/, '') || '/') ?? []].flat();
  for (const { path, spelt } of directories) {
    const names = files
      .list(path)
      .filter((name) => (pattern.startsWith('.') || !name.startsWith('.')) && matchesWildcard(name, pattern))
      .filter((name) => files.kind(posix.join(path, name)) === 'file');
    if (names.length > 0) return names.map((name) => joinPath(spelt, name));
  }
  return [];
}

export const fileglob = defineLookup({
  name: 'fileglob',
  summary: 'Gives the paths of the files in one directory that match a wildcard, sorted by name.',
  params: { terms: rest() },
  run({ terms }, context): Value[] {
    context.markData();
    return textTerms(terms).flatMap(
      (term) =>
        askForListing(context, 'fileglob', term, term.slice(0, term.lastIndexOf('/') + 1)) ?? globFiles(context, term),
    );
  },
});

export const template = defineLookup({
  name: 'template',
  summary: 'Renders template files of the project.',
  params: {
    terms: rest(),
    template_vars: optional(dictionary()),
    trim_blocks: booleanOption({ default: true }),
    variable_start_string: text({ default: '{{' }),
    variable_end_string: text({ default: '}}' }),
    comment_start_string: text({ default: '{#' }),
    comment_end_string: text({ default: '#}' }),
  },
  run: ({ terms, template_vars, ...settings }, context) =>
    textTerms(terms).map((name) => {
      const variables = Dict.of({ template_path: name }).update(template_vars ?? new Dict());
      const value = context.renderFile(locateOrFail(context, 'templates', name), {
        settings: Dict.of(settings),
        variables,
      });
      return value instanceof Range ? [...value.members()] : value;
    }),
});
