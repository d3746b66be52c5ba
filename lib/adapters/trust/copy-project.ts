import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, posix, relative } from 'node:path';
import { type ProjectFiles, relativePath } from '../../formats/project-files.js';

const KEPT_COPIES = 8;
const copies: string[] = [];

function removeCopies(kept = 0): void {
  for (const copy of copies.splice(0, copies.length - kept)) rmSync(copy, { recursive: true, force: true });
}

/**
 * Writes a git revision to a temporary folder, so that its own plugins and scripts run and not the work tree's.
 * @param workTree What git ignores there is linked, as a checkout would leave it.
 */
export function copyProject(files: ProjectFiles, workTree: string): string {
  if (copies.length === 0) process.once('exit', () => removeCopies());
  const copy = realpathSync(mkdtempSync(join(tmpdir(), 'varforge-')));
  copies.push(copy);
  removeCopies(Math.min(copies.length, KEPT_COPIES));
  const placeOf = (path: string): string => join(copy, relativePath(files, path));
  const copyFolder = (folder: string): void => {
    for (const path of files.list(folder).map((name) => posix.join(folder, name))) {
      const [kind, real, place] = [files.kind(path), files.realPath(path), placeOf(path)];
      if (real !== path) symlinkSync(relative(dirname(place), placeOf(real)), place);
      else if (!kind || files.isIgnored(path)) symlinkSync(join(workTree, relativePath(files, path)), place);
      else if (kind === 'file')
        writeFileSync(place, files.read(path), { mode: files.isExecutable(path) ? 0o700 : 0o600 });
      else {
        mkdirSync(place);
        copyFolder(path);
      }
    }
  };
  copyFolder(files.root);
  return copy;
}
