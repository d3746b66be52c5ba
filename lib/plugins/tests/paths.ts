import { posix } from 'node:path';
import type { ProjectFiles } from '../../formats/project-files.js';
import { isVault } from '../../formats/vault.js';
import { text } from '../../python/parameter-types.js';
import { isTruthy } from '../../python/protocols.js';
import { toRepr } from '../../python/text.js';
import type { PluginContext } from '../context.js';
import { type AnsiblePlugin, defineTest } from '../define.js';
import { followPath } from '../search-path.js';

/** Ansible is taken to run from the project's root. */
function absolute(files: ProjectFiles, path: string): string {
  return path.startsWith('/') ? path : `${files.root}/${path}`;
}

/** Only the caller knows what else is on the machine that runs Ansible. */
function askCaller(name: string, paths: readonly string[], context: PluginContext): boolean | undefined {
  const { files, unopened } = context;
  if (!paths.some((path) => unopened.has(posix.normalize(absolute(files, path))))) return undefined;
  return isTruthy(
    context.answer({ kind: 'file', name: paths.join(', '), key: `${name}(${paths.map(toRepr).join(', ')})` }),
  );
}

function isLink(files: ProjectFiles, path: string): boolean {
  const [folder, name] = [followPath(files, posix.dirname(path)), posix.basename(path)];
  if (folder === undefined || path.endsWith('/') || !files.list(folder).includes(name)) return false;
  return (
    !files.kind(`${folder}/${name}`) || files.realPath(`${folder}/${name}`) !== `${files.realPath(folder)}/${name}`
  );
}

function kindAt(files: ProjectFiles, path: string): string | undefined {
  const found = followPath(files, path);
  return found && files.kind(found);
}

function pathTest(
  [name, ...aliases]: readonly [string, ...string[]],
  claim: string,
  holds: (files: ProjectFiles, path: string) => boolean,
): AnsiblePlugin {
  return defineTest({
    name,
    aliases,
    summary: `Whether the path ${claim}; deferred for a path outside the project.`,
    params: { path: text() },
    run: ({ path }, context) =>
      path !== '' && (askCaller(name, [path], context) ?? holds(context.files, absolute(context.files, path))),
  });
}

export const PATH_TESTS: readonly AnsiblePlugin[] = [
  pathTest(['exists'], 'leads to something', (files, path) => kindAt(files, path) !== undefined),
  pathTest(['file', 'is_file'], 'leads to a file', (files, path) => kindAt(files, path) === 'file'),
  pathTest(['directory', 'is_dir'], 'leads to a directory', (files, path) => kindAt(files, path) === 'directory'),
  pathTest(['link', 'is_link'], 'is a symbolic link', isLink),
  pathTest(
    ['link_exists'],
    'exists, even as a broken link',
    (files, path) => !!kindAt(files, path) || isLink(files, path),
  ),
  pathTest(['mount', 'is_mount'], 'is a mount point, which nothing in a project is', () => false),
  pathTest(['vaulted_file'], 'leads to a vault file', (files, path) => isVault(files.read(posix.normalize(path)))),
  defineTest({
    name: 'same_file',
    aliases: ['is_same_file'],
    summary: 'Whether two paths lead to one file; deferred for a path outside the project.',
    params: { f1: text(), f2: text() },
    run({ f1, f2 }, context) {
      const { files } = context;
      const real = (path: string): string => {
        const normal = posix.normalize(absolute(files, path));
        if (!files.kind(normal)) files.read(normal);
        return files.realPath(normal);
      };
      return askCaller('same_file', [f1, f2], context) ?? real(f1) === real(f2);
    },
  }),
  defineTest({
    name: 'abs',
    aliases: ['is_abs'],
    summary: 'Whether the path is absolute.',
    params: { s: text() },
    run: ({ s }) => s.startsWith('/'),
  }),
];
