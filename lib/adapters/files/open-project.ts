import { Signal } from '../../diagnostics/errors.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import type { OpenProject, Pin } from '../../service/backend.js';

/** Unwinds synchronous work that reads a file which has not been fetched yet. */
export class FetchNeeded extends Signal {
  constructor(readonly fetch: () => Promise<void>) {
    super('a file has not been fetched yet');
  }
}

/** Any project serves the misses of any other, so `work` may also read the files of a second one, as `diff` does. */
export function openProject(files: ProjectFiles, pin: () => Pin): OpenProject {
  return {
    pin,
    async withFiles<T>(work: (files: ProjectFiles) => T): Promise<T> {
      for (;;) {
        try {
          return work(files);
        } catch (error) {
          if (!(error instanceof FetchNeeded)) throw error;
          await error.fetch();
        }
      }
    },
  };
}
