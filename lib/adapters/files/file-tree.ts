import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type Limits, limitExceeded } from '../../diagnostics/limits.js';
import { type EntryKind, isInside, type ProjectFiles, relativePath } from '../../formats/project-files.js';
import { compareText } from '../../python/code-points.js';

/** The root of a project that has no place on this machine's disk, or whose place must not show. */
export const PORTABLE_ROOT = '/project';

/** As on Linux. */
const MAX_LINK_HOPS = 40;

export type TreeEntry = { readonly type: EntryKind } | { readonly type: 'link'; readonly target: string };

export interface FileDetails {
  readonly size: number;
  readonly executable: boolean;
  /** The permission bits, where the tree keeps more of them than `executable`. */
  readonly mode?: number;
}

/** Where files are stored. Paths are relative, `''` is the root, and no path leads through a link. */
export interface FileTree {
  children(directory: string): ReadonlyMap<string, TreeEntry>;
  details(file: string): FileDetails;
  content(file: string): Uint8Array;
  /** Whether git ignores it. */
  isIgnored(path: string): boolean;
}

interface Place {
  readonly path: string;
  readonly type: EntryKind;
}

type Resolution = Place | 'missing' | 'outside';

const TOP: Place = { path: '', type: 'directory' };

export function childPath(directory: string, name: string): string {
  return directory === '' ? name : `${directory}/${name}`;
}

/** The directory and the name. */
export function splitPath(path: string): [string, string] {
  const slash = path.lastIndexOf('/');
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}

/** Presents any tree as a project. Links are followed here, never by the system, so none can lead outside. */
export class TreeFiles implements ProjectFiles {
  readonly #directories = new Map<string, Place>();
  readonly #sortedNames = new Map<string, readonly string[]>();

  constructor(
    readonly root: string,
    private readonly tree: FileTree,
    private readonly limits: Limits,
  ) {
    this.#directories.set(root, TOP);
  }

  kind(path: string): EntryKind | undefined {
    return this.#find(path)?.type;
  }

  list(directory: string): readonly string[] {
    const place = this.#find(directory);
    if (place?.type !== 'directory') return [];
    const names = this.#sortedNames.get(place.path) ?? [...this.tree.children(place.path).keys()].sort(compareText);
    this.#sortedNames.set(place.path, names);
    return names;
  }

  read(path: string): Uint8Array {
    const place = this.#resolve(path);
    const name = relativePath(this, path);
    if (place === 'outside') throw new VarforgeError('forbidden', `'${name}' leads outside the project`);
    if (place === 'missing') throw new VarforgeError('not-found', `there is no file '${name}'`);
    if (place.type === 'directory') throw new VarforgeError('not-found', `'${name}' is a directory, not a file`);
    if (this.tree.details(place.path).size > this.limits.fileBytes) {
      const error = limitExceeded('fileBytes', this.limits);
      throw error.with({ message: `'${name}' is too large: ${error.message}` });
    }
    return this.tree.content(place.path);
  }

  realPath(path: string): string {
    const place = this.#find(path);
    return place ? posix.join(this.root, place.path) : path;
  }

  isExecutable(path: string): boolean {
    const place = this.#find(path);
    return place?.type === 'file' && this.tree.details(place.path).executable;
  }

  modeOf(path: string): number {
    const place = this.#find(path);
    const details = place?.type === 'file' ? this.tree.details(place.path) : undefined;
    return details?.mode ?? (details?.executable ? 0o755 : 0o644);
  }

  isIgnored(path: string): boolean {
    const place = this.#find(path);
    return place !== undefined && this.tree.isIgnored(place.path);
  }

  leadsOutside(path: string): boolean {
    return this.#resolve(path) === 'outside';
  }

  #find(path: string): Place | undefined {
    const place = this.#resolve(path);
    return typeof place === 'string' ? undefined : place;
  }

  #resolve(path: string): Resolution {
    if (!isInside(this.root, path)) return 'outside';
    const [directory, name] = splitPath(path);
    let parent: Resolution | undefined = this.#directories.get(directory);
    if (parent === undefined) {
      if (path === this.root) return TOP;
      parent = this.#walk(TOP, directory.slice(this.root.length));
      if (typeof parent === 'string') return parent;
      // Only real paths are remembered: through a looping link, requests could invent others without end.
      if (directory === `${this.root}/${parent.path}`) this.#directories.set(directory, parent);
    }
    return this.#walk(parent, name);
  }

  #walk(start: Place, path: string): Resolution {
    const remaining = path.split('/').reverse();
    let place = start;
    let hops = 0;
    for (let name = remaining.pop(); name !== undefined; name = remaining.pop()) {
      if (place.type !== 'directory') return 'missing';
      if (name === '' || name === '.') continue;
      if (name === '..') {
        if (place.path === '') return 'outside';
        place = { path: splitPath(place.path)[0], type: 'directory' };
        continue;
      }
      const entry = this.tree.children(place.path).get(name);
      if (entry === undefined || hops > MAX_LINK_HOPS) return 'missing';
      if (entry.type === 'link') {
        if (entry.target.startsWith('/')) return 'outside';
        remaining.push(...entry.target.split('/').reverse());
        hops++;
      } else {
        place = { path: childPath(place.path, name), type: entry.type };
      }
    }
    return place;
  }
}
