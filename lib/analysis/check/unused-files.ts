import { sourceAt, splitSource } from '../../diagnostics/diagnostic.js';
import type { Fleet } from '../../hosts/fleet.js';
import { unusedVarsFiles } from '../../project/vars-folders.js';
import type { Fault } from './report.js';

/** The group_vars and host_vars files that no target reads. One stage's groups may be missing from another. */
export class UnusedFiles {
  readonly #byFolder = new Map<string, Fault[]>();

  /** @param playbookFolder The other place beside which group_vars and host_vars are read. */
  add({ inventory, session: { project } }: Fleet, playbookFolder: string): void {
    for (const folder of new Set([...inventory.sourceFolders, playbookFolder])) {
      const earlier = this.#byFolder.get(folder);
      if (earlier?.length === 0) continue;
      const unused = unusedVarsFiles(project, folder, inventory).map(
        ({ path, message, hint }): Fault => ({
          code: 'not-found',
          message,
          source: sourceAt(project.relative(project.files.realPath(path)), 1),
          hint,
        }),
      );
      const sources = new Set(unused.map(({ source }) => source));
      this.#byFolder.set(folder, earlier?.filter(({ source }) => sources.has(source)) ?? unused);
    }
  }

  /** @param pathsRead Relative to the project. `vars_files` may name a file in a folder that matches no group. */
  list(pathsRead: readonly string[]): Fault[] {
    return [...this.#byFolder.values()].flat().filter(({ source = '' }) => {
      const { path } = splitSource(source);
      return !pathsRead.some((read) => read === path || read.startsWith(`${path}/`));
    });
  }
}
