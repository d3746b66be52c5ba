import { posix } from 'node:path';
import { checkDeadline } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { isInside, type ProjectFiles } from '../../formats/project-files.js';
import { isForeignFolder } from '../../project/estate/walk.js';
import { onBoth, type Sides } from './sides.js';

/** Nothing where there is no such file, or it is too large or forbidden. */
export function bytesOf(files: ProjectFiles, path: string): Uint8Array | undefined {
  try {
    return files.read(path);
  } catch (error) {
    if (error instanceof VarforgeError) return undefined;
    throw error;
  }
}

/** Which files differ between the two sides, whether or not anything reads them. Paths are absolute. */
export class ChangedFiles {
  /** Those found so far. A link counts where it leads elsewhere than before. */
  readonly paths = new Set<string>();
  readonly #differs = new Map<string, boolean>();
  readonly #searched = new Set<string>();

  constructor(readonly files: Sides<ProjectFiles>) {
    this.#search(files[1].root, (folder) => files.every((side) => side.isIgnored(folder)));
  }

  differs(path: string): boolean {
    const differs = this.#differs.get(path) ?? this.#compare(path);
    this.#differs.set(path, differs);
    return differs;
  }

  isOnBothSides(path: string): boolean {
    return this.files.every((side) => side.kind(path) === 'file');
  }

  /** Adds a folder that git ignores or that lies outside the project, once a playbook is known to use it. */
  searchAlso(folder: string): void {
    if (this.files.every((side) => side.kind(folder))) this.#search(folder, () => false);
  }

  #compare(path: string): boolean {
    const kinds = onBoth(this.files, (side) => side.kind(path));
    if (kinds[0] !== kinds[1]) return true;
    if (kinds[0] !== 'file') return false;
    const [before, after] = onBoth(this.files, (side) => bytesOf(side, path));
    if (!before || !after) return before !== after;
    return Buffer.compare(before, after) !== 0 || this.files[0].isExecutable(path) !== this.files[1].isExecutable(path);
  }

  #search(top: string, isSkipped: (folder: string) => boolean): void {
    const { files } = this;
    const folders = [top];
    for (const folder of folders) {
      if (this.#searched.has(folder) || isSkipped(folder)) continue;
      this.#searched.add(folder);
      const names = new Set(files.flatMap((side) => side.list(folder)));
      for (const name of isForeignFolder(posix.basename(folder), [...names]) ? [] : names) {
        const path = posix.join(folder, name);
        const real = onBoth(files, (side) => side.realPath(path));
        // What a link leads to is found in its own place.
        if (real.some((each) => each !== path && isInside(top, each))) {
          if (real[0] !== real[1]) this.paths.add(path);
          continue;
        }
        checkDeadline();
        const kinds = onBoth(files, (side) => side.kind(path));
        if (kinds.includes('directory') && real.every((each) => each === path)) folders.push(path);
        if (kinds.includes('file') && name !== '.git' && this.differs(path)) this.paths.add(path);
      }
    }
  }
}
