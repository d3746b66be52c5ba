import { posix } from 'node:path';
import { VarforgeError } from '../diagnostics/errors.js';
import { type EntryKind, type ProjectFiles, relativePath } from '../formats/project-files.js';
import { compareText } from '../python/code-points.js';

/**
 * The `inventoryFiles` of a request. They are kept apart from the project's files, so that they can be read only as
 * inventory sources and as the group_vars and host_vars beside those.
 */
export class BroughtFiles implements ProjectFiles {
  readonly #texts = new Map<string, string>();
  readonly #folders = new Map<string, Set<string>>();

  constructor(
    readonly root: string,
    files: readonly { name: string; text: string }[],
  ) {
    for (const { name, text } of files) {
      const path = posix.resolve(root, name);
      if (this.kind(path) || path === root) {
        throw new VarforgeError(
          'bad-request',
          `each of 'inventoryFiles' needs a name of its own, and '${name}' is none`,
        );
      }
      this.#texts.set(path, text);
      for (let entry = path; entry !== '/'; entry = posix.dirname(entry)) {
        const folder = posix.dirname(entry);
        this.#folders.set(folder, (this.#folders.get(folder) ?? new Set<string>()).add(posix.basename(entry)));
      }
    }
  }

  /** The files that are no group_vars or host_vars, in the order given. */
  get sources(): string[] {
    return [...this.#texts.keys()].filter((path) => !/(?:^|\/)(?:group|host)_vars\//.test(relativePath(this, path)));
  }

  kind(path: string): EntryKind | undefined {
    return this.#texts.has(path) ? 'file' : this.#folders.has(path) ? 'directory' : undefined;
  }

  list(directory: string): readonly string[] {
    return [...(this.#folders.get(directory) ?? [])].sort(compareText);
  }

  read(path: string): Uint8Array {
    const text = this.#texts.get(path);
    if (text === undefined) throw new VarforgeError('not-found', `there is no file '${relativePath(this, path)}'`);
    return Buffer.from(text);
  }

  realPath(path: string): string {
    return path;
  }

  /** A request carries no modes. */
  modeOf(): number {
    return 0o644;
  }

  leadsOutside(): boolean {
    return false;
  }

  isExecutable(path: string): boolean {
    return this.#texts.get(path)?.startsWith('#!') === true && !/\.(?:ini|ya?ml)$/.test(path);
  }

  isIgnored(): boolean {
    return false;
  }
}
