import { git, records, tryGit } from './git.js';

const CONVERTING_ATTRIBUTES = ['text', 'eol', 'crlf', 'filter', 'ident', 'working-tree-encoding'];

/** The paths whose files a checkout may write otherwise than git stores them: with CRLF, or through a filter. */
export function convertedPaths(directory: string, paths: readonly string[]): Set<string> {
  const setting = tryGit(directory, ['config', '--type=bool', 'core.autocrlf']);
  if (setting?.toString().trim() === 'true') return new Set(paths);
  const input = paths.map((path) => `${path}\0`).join('');
  const fields = records(git(directory, ['check-attr', '-z', '--stdin', ...CONVERTING_ATTRIBUTES], input));
  // Each answer is a path, an attribute and its value.
  return new Set(fields.filter((_, at) => at % 3 === 0 && !/^(?:unspecified|unset)$/.test(fields[at + 2] ?? '')));
}

/** The paths at which the work tree differs from a tree, as git judges it. */
export function changedPaths(directory: string, treeId: string): Set<string> {
  const options = ['-z', '--name-only', '--relative', '--no-renames', '--ignore-submodules'];
  const changed = records(git(directory, ['diff', ...options, treeId, '--']));
  // Git does not look at a file that it has been told to take for unchanged.
  const unseen = records(git(directory, ['ls-files', '-z', '-v'])).filter((record) => !record.startsWith('H'));
  return new Set([...changed, ...unseen.map((record) => record.slice(2))]);
}

/** What a checkout would write for a blob at `path`. */
export function checkedOutBytes(directory: string, path: string, id: string): Buffer {
  const prefix = git(directory, ['rev-parse', '--show-prefix']).toString().replace(/\n$/, '');
  return git(directory, ['cat-file', '--filters', `--path=${prefix}${path}`, id]);
}
