import { records, tryGit } from './git.js';

/** The commit that each submodule under a directory points at, in a revision or else in git's index. */
export function submoduleCommits(directory: string, revision: string | undefined): Map<string, string> | undefined {
  const listing =
    revision === undefined ? ['ls-files', '-z', '--stage'] : ['ls-tree', '-r', '-z', '--end-of-options', revision];
  const output = tryGit(directory, listing);
  const entries = (output ? records(output) : []).map((record) =>
    /^160000 (?:commit )?(\w+)[^\t]*\t(.*)$/s.exec(record),
  );
  return output && new Map(entries.flatMap((entry) => (entry ? [[entry[2] as string, entry[1] as string]] : [])));
}
