import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS } from '../../diagnostics/unknown.js';
import type { NamePattern } from '../../eval/unknown/name-pattern.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { readText } from '../../formats/project-files.js';
import { Unknown } from '../../formats/source-values.js';
import type { Definitions, ReadonlyDefinitions } from '../../project/definitions.js';
import { NO_DEFINITIONS, provisoOf, Unopened } from '../../project/definitions.js';
import type { Project } from '../../project/project.js';
/**
 * The variables of a file whose name is not known: each name of any file that it could be is unknown.
 * @param patterns What is known of the names.
 * @param folders Where the file is sought. A hole may reach deep below one that is called `vars`.
 */
export function variablesOfCandidates(
  project: Project,
  patterns: readonly NamePattern[],
  folders: readonly string[],
  needs: readonly Need[],
): Definitions {
  const paths = patterns.flatMap((pattern) =>
    folders.flatMap((folder) => {
      const isUsual = posix.basename(folder) === 'vars';
      return isUsual || !pattern.isBlank ? pattern.files(project.files, folder, isUsual) : [];
    }),
  );
  // A fact such as `ansible_os_family` is a word. A result could be any path at all.
  const isBounded =
    needs.every(({ kind }) => kind === 'facts') && !patterns.some(({ isBlank, joinsPaths }) => isBlank || joinsPaths);
  const fitting = [...new Set(paths)].filter(
    (path) => !project.keep(`holds a list ${path}`, () => holdsList(project.files, path)),
  );
  return variablesOfFiles(project, fitting, needs, isBounded ? NO_NEEDS : needs);
}

/** Task files and playbooks lie in the same folders, and their keywords are no variables. */
function holdsList(files: ProjectFiles, path: string): boolean {
  return /^- /.test(/^(?!#|---|\s|$).*/m.exec(readText(files, path))?.[0] ?? '');
}

/** The variables of files that may or may not be read. */
export function variablesOfFiles(
  project: Project,
  paths: readonly string[],
  needs: readonly Need[],
  proviso = NO_NEEDS,
): Definitions {
  const tables = paths.map((path) => readable(project, path));
  const open = tables.map(provisoOf).reduce(mergeNeeds, proviso);
  const definitions: Definitions = open.length > 0 ? new Unopened(mergeNeeds(open, needs)) : new Map();
  for (const table of tables)
    for (const [name, { source }] of table) definitions.set(name, { raw: new Unknown(needs), source });
  return definitions;
}

/** A file that cannot be read would fail the host, and set nothing. */
function readable(project: Project, path: string): ReadonlyDefinitions {
  try {
    return project.loadVariables(path, true);
  } catch (error) {
    if (error instanceof VarforgeError) return NO_DEFINITIONS;
    throw error;
  }
}
