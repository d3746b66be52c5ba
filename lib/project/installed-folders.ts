import { posix } from 'node:path';
import { type InstalledKind, installedPathOfName, installedPathOfPath, originalPath } from '../formats/installation.js';
import { type ProjectFiles, relativePath } from '../formats/project-files.js';

/** A published revision holds what its project used from outside. */
function stored(files: ProjectFiles, path: string): string | undefined {
  const folder = posix.join(files.root, path);
  return files.kind(folder) === 'directory' ? files.realPath(folder) : undefined;
}

/** A role or collection in the folders that the settings name, where those may lie outside the project. */
export function installedByName(files: ProjectFiles, kind: InstalledKind, name: string): string | undefined {
  return files.installation ? files.installation.byName(kind, name) : stored(files, installedPathOfName(kind, name));
}

/** The role or collection at `folder/name`, where that may lead out of the project. */
export function installedAt(
  files: ProjectFiles,
  kind: InstalledKind,
  folder: string,
  name: string,
): string | undefined {
  const path = posix.resolve(folder, name);
  if (files.kind(path)) return path;
  // Unlike an absolute path, a relative one can climb above any root.
  const written = posix.isAbsolute(name) ? path : posix.join(originalPath(relativePath(files, folder)), name);
  return files.installation ? files.installation.byPath(kind, written) : stored(files, installedPathOfPath(written));
}
