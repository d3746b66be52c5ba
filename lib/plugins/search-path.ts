import { posix } from 'node:path';
import { VarforgeError } from '../diagnostics/errors.js';
import { isInside, type ProjectFiles, relativePath } from '../formats/project-files.js';
import type { PluginContext } from './context.js';

/** `undefined` looks only in the folders of the search path themselves. */
export type SearchFolder = 'files' | 'templates' | 'vars' | undefined;

export type SearchContext = Pick<PluginContext, 'files' | 'unopened' | 'searchPath'>;

const ROLE_ENTRY_POINTS = ['tasks/main.yml', 'tasks/main.yaml', 'tasks/main', 'meta/main.yml', 'meta/main.yaml'];

/** The role, if `directory` lies directly in a role's `tasks`. */
function roleAbove(files: ProjectFiles, directory: string): string | undefined {
  const role = /^(.*)\/tasks\/[^/]+$/.exec(directory)?.[1];
  return role !== undefined && ROLE_ENTRY_POINTS.some((entry) => files.kind(`${role}/${entry}`)) ? role : undefined;
}

/** Every path that `name` may mean, in the order that Ansible tries them and with `name` spelt as it is. */
export function candidatePaths(context: SearchContext, folder: SearchFolder, name: string): string[] {
  const home = context.files.installation?.home;
  if (home !== undefined && name.startsWith('~/')) return [home + name.slice(1)];
  if (/^[/~]/.test(name)) return [name];
  const inFolder = folder === undefined ? name : `${folder}/${name}`;
  const paths = context.searchPath().flatMap((base) => {
    const role = roleAbove(context.files, base);
    return [
      ...(role === undefined ? [] : [`${role}/${inFolder}`, `${role}/tasks/${name}`]),
      ...(name.split('/', 1)[0] === folder ? [] : [`${base}/${inFolder}`]),
      `${base}/${name}`,
    ];
  });
  return [...new Set(paths)];
}

/** The normal form of a path, if it leads to something. As on a disk, `..` needs a real directory to step out of. */
export function followPath(files: ProjectFiles, path: string): string | undefined {
  if (!path.startsWith('/')) return undefined;
  let reached = '/';
  for (const step of path.split('/')) {
    if (/^\.{0,2}$/.test(step) && !files.leadsOutside(reached)) {
      if (files.kind(reached) !== 'directory') return undefined;
      if (step === '..') reached = files.realPath(reached);
    }
    reached = posix.join(reached, step);
  }
  return files.kind(reached) ? reached : undefined;
}

/** A search path is made for one request, so what was found on it goes when that ends. */
const foundFiles = new WeakMap<readonly string[], Map<string, string | undefined>>();

/** The first file or directory that `name` may mean. Throws `UnknownValue` where that cannot be told. */
export function findFile(context: SearchContext, folder: SearchFolder, name: string): string | undefined {
  const [searchPath, key] = [context.searchPath(), `${context.unopened.writeCount} ${folder} ${name}`];
  const found = foundFiles.get(searchPath) ?? new Map<string, string | undefined>();
  if (!found.has(key)) foundFiles.set(searchPath, found.set(key, searchFor(context, folder, name)));
  return found.get(key);
}

function searchFor(context: SearchContext, folder: SearchFolder, name: string): string | undefined {
  const { files, unopened } = context;
  let outside: string | undefined;
  for (const candidate of candidatePaths(context, folder, name)) {
    const found = followPath(files, candidate);
    const path = found ?? posix.normalize(candidate);
    // Of the ways in which `..` can be read, one that stays in the project is the one that is meant.
    if (!found && !isInside(files.root, path) && files.leadsOutside(path)) outside = path;
    else if (unopened.has(path) ? unopened.read(path) : found) return path;
  }
  return outside !== undefined && unopened.read(outside) ? outside : undefined;
}

export function fileNotFound(context: SearchContext, folder: SearchFolder, ...names: string[]): VarforgeError {
  const { files } = context;
  const paths = names.flatMap((name) => candidatePaths(context, folder, name));
  const searched = new Set(paths.map((path) => relativePath(files, path)));
  return new VarforgeError('not-found', `the project has no file ${names.map((name) => `'${name}'`).join(' or ')}`, {
    hint: `Looked for ${[...searched].join(', ')}.`,
    subject: names[0],
  });
}

/** As `findFile`, but a missing file is an error that lists where it was looked for. */
export function requireFile(context: SearchContext, folder: SearchFolder, name: string): string {
  const path = findFile(context, folder, name);
  if (path !== undefined) return path;
  const made = posix.normalize(candidatePaths(context, folder, name).at(-1) as string);
  if (context.unopened.mayMakeAny && context.unopened.read(made)) return made;
  throw fileNotFound(context, folder, name);
}
