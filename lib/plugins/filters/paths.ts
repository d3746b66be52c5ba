import { posix } from 'node:path';
import type { ProjectFiles } from '../../formats/project-files.js';
import { valueError } from '../../python/errors.js';
import { text } from '../../python/parameter-types.js';
import { anything, optional } from '../../python/parameters.js';
import { rstrip } from '../../python/strings.js';
import { toText } from '../../python/text.js';
import { Tuple } from '../../python/tuple.js';
import type { Value } from '../../python/values.js';
import type { PluginContext } from '../context.js';
import { type AnsiblePlugin, defineFilter } from '../define.js';
import { basename, commonPath, dirname, joinPath, normalisePath, splitExtension } from './posix-path.js';
import { sequence } from './sequence.js';

/** A letter and a colon, or a server and a share. */
const WINDOWS_DRIVE = /^(?:[\\/]{2}(?:\?[\\/]UNC[\\/])?[^\\/]*(?:[\\/][^\\/]*)?|[^\\/]:)?/iu;

function splitDrive(path: string): [drive: string, rest: string] {
  const drive = WINDOWS_DRIVE.exec(path)?.[0] ?? '';
  return [drive, path.slice(drive.length)];
}

function splitWindowsPath(path: string): { folder: string; name: string } {
  const [drive, rest] = splitDrive(path);
  const head = rest.slice(0, Math.max(rest.lastIndexOf('/'), rest.lastIndexOf('\\')) + 1);
  return { folder: drive + (rstrip(head, '\\/') || head.slice(0, 1)), name: rest.slice(head.length) };
}

/** Links are followed only where files can be read. */
function realPath(files: ProjectFiles, path: string): string {
  const follow = (folder: string, name: string): string => {
    const next = posix.resolve(folder, name);
    return files.kind(next) ? files.realPath(next) : next;
  };
  return path.split('/').reduce(follow, path.startsWith('/') ? '/' : files.root);
}

function expandUser(path: string, context: PluginContext): string {
  const tilde = /^~[^/]*/.exec(path)?.[0];
  if (tilde === undefined) return path;
  context.markData();
  const known = tilde === '~' ? context.env.get('HOME') : undefined;
  const home = known ?? toText(context.answer({ kind: 'lookup', name: 'expanduser', key: `expanduser:${tilde}` }));
  return rstrip(home, '/') + path.slice(tilde.length) || '/';
}

function expandVariables(path: string, context: PluginContext): string {
  context.markData();
  return path.replace(/\$(?:(\w+)|\{([^}]*)(\}?))/g, (written, bare?: string, braced?: string, closer?: string) => {
    return context.env.get(bare ?? (closer && braced) ?? '') ?? written;
  });
}

function pathFilter(
  name: string,
  summary: string,
  run: (path: string, context: PluginContext) => Value,
): AnsiblePlugin {
  return defineFilter({ name, summary, params: { path: text() }, run: ({ path }, context) => run(path, context) });
}

function pathList(paths: Value): string[] {
  return sequence()
    .convert(paths, 'paths')
    .map((path) => text().convert(path, 'paths'));
}

export const PATH_FILTERS: readonly AnsiblePlugin[] = [
  pathFilter('basename', "Gives what follows a path's last slash.", basename),
  pathFilter('dirname', "Gives what comes before a path's last slash.", dirname),
  pathFilter('splitext', 'Splits a path into its stem and its extension.', (path) => new Tuple(splitExtension(path))),
  pathFilter('normpath', 'Removes `.`, `..` and doubled slashes from a path.', normalisePath),
  pathFilter(
    'realpath',
    "Makes a path absolute from the project's root, following links inside the project.",
    (path, { files }) => realPath(files, path),
  ),
  pathFilter(
    'expanduser',
    "Replaces a leading `~` by the request's `HOME`; any other home folder is deferred.",
    expandUser,
  ),
  pathFilter('expandvars', "Replaces `$NAME` and `${NAME}` from the request's environment.", expandVariables),
  pathFilter('win_basename', 'Gives the last name of a Windows path.', (path) => splitWindowsPath(path).name),
  pathFilter('win_dirname', 'Gives the folder of a Windows path.', (path) => splitWindowsPath(path).folder),
  pathFilter(
    'win_splitdrive',
    'Splits a Windows path into its drive or share and the rest.',
    (path) => new Tuple(splitDrive(path)),
  ),
  defineFilter({
    name: 'relpath',
    summary: "Gives a path relative to `start`, or else to the project's root.",
    params: { path: text(), start: optional(text()) },
    run({ path, start = '.' }, { files }) {
      if (path === '') throw valueError('relpath was given an empty path');
      return posix.relative(posix.resolve(files.root, start), posix.resolve(files.root, path)) || '.';
    },
  }),
  defineFilter({
    name: 'path_join',
    summary: 'Joins a list of path parts; an absolute part starts the path afresh.',
    params: { paths: anything() },
    run({ paths }) {
      const parts = typeof paths === 'string' ? [paths] : pathList(paths);
      if (parts.length === 0) throw valueError('path_join needs at least one part');
      return joinPath(parts);
    },
  }),
  defineFilter({
    name: 'commonpath',
    summary: 'Gives the longest path that all the paths of a list start with.',
    params: { paths: anything() },
    run: ({ paths }) => commonPath(pathList(paths)),
  }),
];
