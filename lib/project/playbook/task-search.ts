import { posix } from 'node:path';
import type { Source } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import type { UnopenedFiles } from '../../formats/unopened-files.js';
import type { Inherited } from './inheritance.js';

export interface TaskSearch {
  readonly files: ProjectFiles;
  readonly unopened: UnopenedFiles;
  readonly playFolder: string;
  readonly inherited: Inherited;
  readonly isImport: boolean;
  /** The role's folder that the task is under. */
  readonly folder: 'tasks' | 'handlers';
}

/** The folders that the includes around a task spelt: the innermost alone, then inside each further one. */
function speltFolders({ includeFolders }: Inherited): string[] {
  let spelt = '.';
  return includeFolders.map((outer) => {
    spelt = posix.isAbsolute(spelt) ? spelt : posix.join(outer, spelt);
    return spelt;
  });
}

/** The order is Ansible's, odd as it is (include-search-order). */
function foldersOf({ files, playFolder, inherited, isImport, folder }: TaskSearch): string[] {
  const role = inherited.roleUse?.role.path;
  const spelt = [...new Set(speltFolders(inherited))];
  if (role === undefined)
    return [...spelt.flatMap((each) => [posix.resolve(playFolder, each), playFolder]), playFolder];
  const around = (base: string): string[] =>
    [base, files.root].map((each) => `${each}/${folder}`).concat(base, `${playFolder}/${folder}`, playFolder);
  const ofIncludes = spelt.flatMap((each) => around(posix.resolve(role, folder, each)));
  const ofRole = [...around(role), `${role}/tasks`];
  return isImport ? [...ofIncludes, ...ofRole] : [...ofRole, ...ofIncludes];
}

/** The path of a file that an include or import names. */
export function findTaskFile(name: string, search: TaskSearch, source: Source): string {
  const { files } = search;
  const paths = [...new Set(foldersOf(search))].map((folder) => posix.resolve(folder, name));
  const path = paths.find((candidate) => files.kind(candidate) === 'file');
  if (path !== undefined) return path;
  const unopened = paths.findLast((candidate) => search.unopened.mayExist(candidate));
  if (unopened !== undefined) return unopened;
  const hint = didYouMean(
    posix.basename(name),
    paths.flatMap((candidate) => files.list(posix.dirname(candidate))),
  );
  throw new VarforgeError('not-found', `the project has no task file '${name}'`, { source, subject: name, hint });
}
