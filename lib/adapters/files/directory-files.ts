import { readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { DEFAULT_LIMITS, type Limits } from '../../diagnostics/limits.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import type { Manifest } from '../../service/backend.js';
import { type FileDetails, type FileTree, PORTABLE_ROOT, type TreeEntry, TreeFiles } from './file-tree.js';
import { ignoredPaths } from './git.js';
import { IgnoredFiles } from './ignored-files.js';
import { onDisk } from './on-disk.js';
import { PinnedTree } from './pinned-tree.js';

const ANY_EXECUTE_BIT = 0o111;

/** A folder on disk, listed and read only as far as it is asked for. Pipes, sockets and devices do not show. */
export class DirectoryTree implements FileTree {
  /** With every link resolved. */
  readonly location: string;
  readonly #listings = new Map<string, Map<string, TreeEntry>>();
  readonly #details = new Map<string, FileDetails>();
  readonly #contents = new Map<string, Uint8Array>();
  readonly #ignored = new IgnoredFiles(this, (directory) => ignoredPaths(join(this.location, directory)));

  constructor(directory: string) {
    if (!isDirectory(directory)) throw new VarforgeError('not-found', `there is no project directory '${directory}'`);
    this.location = realpathSync(directory);
  }

  children(directory: string): ReadonlyMap<string, TreeEntry> {
    const listing = this.#listings.get(directory) ?? this.#onDisk(directory, listDirectory);
    this.#listings.set(directory, listing);
    return listing;
  }

  details(file: string): FileDetails {
    const known = this.#details.get(file);
    if (known) return known;
    const { size, mode } = this.#onDisk(file, (path) => statSync(path));
    const details = { size, mode: mode & 0o777, executable: (mode & ANY_EXECUTE_BIT) !== 0 };
    this.#details.set(file, details);
    return details;
  }

  content(file: string): Uint8Array {
    const content = this.#contents.get(file) ?? this.#onDisk(file, (path) => readFileSync(path));
    this.#contents.set(file, content);
    return content;
  }

  isIgnored(path: string): boolean {
    return this.#ignored.has(path);
  }

  #onDisk<T>(path: string, access: (fullPath: string) => T): T {
    return onDisk(`'${path || '.'}'`, () => access(join(this.location, path)));
  }
}

export interface DirectoryOptions {
  readonly limits?: Limits;
  /** Present the files under `/project`, and not under their real path. */
  readonly portableRoot?: boolean | undefined;
  /** Present the files as they were then. */
  readonly manifest?: Manifest | undefined;
}

export function directoryFiles(directory: string, options: DirectoryOptions = {}): ProjectFiles {
  const tree = new DirectoryTree(directory);
  return new TreeFiles(
    options.portableRoot ? PORTABLE_ROOT : tree.location,
    options.manifest ? new PinnedTree(tree, options.manifest) : tree,
    options.limits ?? DEFAULT_LIMITS,
  );
}

export function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function listDirectory(directory: string): Map<string, TreeEntry> {
  const listing = new Map<string, TreeEntry>();
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    if (entry.isFile()) listing.set(entry.name, { type: 'file' });
    else if (entry.isDirectory()) listing.set(entry.name, { type: 'directory' });
    else if (entry.isSymbolicLink())
      listing.set(entry.name, { type: 'link', target: linkTarget(directory, entry.name) });
  }
  return listing;
}

/** Relative wherever it can be, so that an absolute link into the project holds under any root. */
function linkTarget(directory: string, name: string): string {
  const link = join(directory, name);
  try {
    return relative(directory, realpathSync.native(link)) || '.';
  } catch {
    // A link that dangles or loops.
    return readlinkSync(link);
  }
}
