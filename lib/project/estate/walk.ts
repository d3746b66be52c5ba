import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type ProjectFiles, readText } from '../../formats/project-files.js';

const FOREIGN_FOLDER = /^(?:\.git|\.tox|\.varforge|\.?venv|node_modules|__pycache__)$/;

/** Whether a folder is git's, Node's or Python's. */
export function isForeignFolder(name: string, entries: readonly string[]): boolean {
  return FOREIGN_FOLDER.test(name) || entries.includes('pyvenv.cfg');
}

/**
 * The files under a folder, each once and by its real path.
 * @param isSkipped Whether to leave out a folder. Those of git, Node and Python are always left out.
 */
export function filesUnder(
  files: ProjectFiles,
  top: string,
  isSkipped: (name: string, path: string) => boolean = () => false,
): string[] {
  const found = new Set<string>();
  // A set grows while it is walked, and links that form a circle add nothing to it.
  const folders = new Set([files.realPath(top)]);
  for (const folder of folders) {
    const names = files.list(folder);
    if (names.includes('pyvenv.cfg')) continue;
    for (const name of names) {
      const path = posix.join(folder, name);
      const kind = files.kind(path);
      if (kind === 'file') found.add(files.realPath(path));
      else if (kind && !FOREIGN_FOLDER.test(name) && !isSkipped(name, path)) folders.add(files.realPath(path));
    }
  }
  return [...found];
}

/** For a search through many files. One that cannot be read holds nothing, and is no fault unless a task reads it. */
export function searchableText(files: ProjectFiles, path: string): string {
  try {
    return readText(files, path);
  } catch (error) {
    if (error instanceof VarforgeError) return '';
    throw error;
  }
}
