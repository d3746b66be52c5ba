import type { Limits } from '../../diagnostics/limits.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { tryGit } from '../files/git.js';
import { gitRevisionFiles } from '../files/git-files.js';

function repositoryOf(folder: string): string | undefined {
  return tryGit(folder, ['rev-parse', '--show-toplevel'])?.toString();
}

export function isIgnoredFolder(folder: string): boolean {
  return tryGit(folder, ['check-ignore', '--quiet', '.']) !== undefined;
}

/** Opens other folders of a project's work tree as they were at a commit. One that it cannot hold gives nothing. */
export function foldersAt(
  directory: string,
  commit: string,
  limits: Limits,
): (folder: string) => ProjectFiles | undefined {
  const opened = new Map<string, ProjectFiles | undefined>();
  return (folder) => {
    if (!opened.has(folder)) {
      const isTracked = repositoryOf(folder) === repositoryOf(directory) && !isIgnoredFolder(folder);
      opened.set(folder, isTracked ? gitRevisionFiles(folder, commit, limits) : undefined);
    }
    return opened.get(folder);
  };
}
