import type { Installation } from '../../formats/installation.js';
import { type EntryKind, isInside, type ProjectFiles } from '../../formats/project-files.js';

/** Shows the folder `from` of other files under the path `at`. */
export interface Mount {
  readonly at: string;
  readonly files: ProjectFiles;
  readonly from: string;
}

/** A project's files, and the roles and collections outside it that have been asked for so far. */
export class MountedFiles implements ProjectFiles {
  readonly root: string;
  installation: Installation | undefined;
  /** The deepest first. */
  readonly #mounts: Mount[];

  /** @param beyond Has the paths that lead out of every mount. */
  constructor(
    private readonly own: ProjectFiles,
    private readonly beyond: { readonly files: ProjectFiles; holds(path: string): boolean } | undefined,
  ) {
    this.root = own.root;
    this.#mounts = [{ at: own.root, files: own, from: own.root }];
  }

  mount(mount: Mount): void {
    this.#mounts.push(mount);
    this.#mounts.sort((left, right) => right.at.length - left.at.length);
  }

  kind(path: string): EntryKind | undefined {
    return this.#ask(path, (files, inner) => files.kind(inner));
  }

  list(directory: string): readonly string[] {
    return this.#ask(directory, (files, inner) => files.list(inner));
  }

  read(path: string): Uint8Array {
    return this.#ask(path, (files, inner) => files.read(inner));
  }

  realPath(path: string): string {
    const { at, files, from } = this.#mountOf(path);
    const real = files.realPath(from + path.slice(at.length));
    return from === '' ? real : isInside(from, real) ? at + real.slice(from.length) : path;
  }

  leadsOutside(path: string): boolean {
    return this.#ask(path, (files, inner) => files.leadsOutside(inner));
  }

  isExecutable(path: string): boolean {
    return this.#ask(path, (files, inner) => files.isExecutable(inner));
  }

  modeOf(path: string): number {
    return this.#ask(path, (files, inner) => files.modeOf(inner));
  }

  isIgnored(path: string): boolean {
    return this.#ask(path, (files, inner) => files.isIgnored(inner));
  }

  #ask<T>(path: string, question: (files: ProjectFiles, inner: string) => T): T {
    const { at, files, from } = this.#mountOf(path);
    return question(files, at === from ? path : from + path.slice(at.length));
  }

  #mountOf(path: string): Mount {
    const mount = this.#mounts.find(({ at }) => isInside(at, path));
    const { beyond } = this;
    if (!beyond || mount?.files.kind(mount.from + path.slice(mount.at.length)) || !beyond.holds(path)) {
      return mount ?? { at: '', files: this.own, from: '' };
    }
    return { at: '', files: beyond.files, from: '' };
  }
}
