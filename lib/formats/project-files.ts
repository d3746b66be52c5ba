import type { Installation } from './installation.js';

export type EntryKind = 'file' | 'directory';

/**
 * A project's files, read synchronously. Paths are absolute, normalised and POSIX, as templates see them.
 * Nothing outside `root` exists here, whether a path or a symbolic link leads there.
 */
export interface ProjectFiles {
  /** A real path for a directory on disk, and `/project` otherwise. */
  readonly root: string;
  /** Only for a project on the caller's machine. What it finds outside `root` exists here from then on. */
  readonly installation?: Installation | undefined;
  /** Follows symbolic links. */
  kind(path: string): EntryKind | undefined;
  /** The names in a directory, sorted by code point; none if there is no such directory. */
  list(directory: string): readonly string[];
  /** Throws `not-found`, `forbidden` (outside the project) or `limit`. */
  read(path: string): Uint8Array;
  /** The path with every symbolic link resolved. */
  realPath(path: string): string;
  isExecutable(path: string): boolean;
  /** Whether the path, or a link on it, leads to where nothing can be seen. */
  leadsOutside(path: string): boolean;
  /** A file's permission bits. Git and a published revision know only 0o644 and 0o755. */
  modeOf(path: string): number;
  /** Whether git ignores the file or folder, or a folder that it is in. */
  isIgnored(path: string): boolean;
}

export function isInside(root: string, path: string): boolean {
  return path === root || path.startsWith(root.endsWith('/') ? root : `${root}/`);
}

/** The path as diagnostics show it. */
export function relativePath(files: ProjectFiles, path: string): string {
  return isInside(files.root, path) ? path.slice(files.root.replace(/\/$/, '').length + 1) || '.' : path;
}

/** Drops a byte order mark. */
export function readText(files: ProjectFiles, path: string): string {
  return new TextDecoder().decode(files.read(path));
}
