import { accessSync, constants, readdirSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { isDirectory } from '../files/directory-files.js';

/** Relative entries are passed over, since they would find a program in the repo. */
export function findProgram(name: string, searchPath = ''): string | undefined {
  return searchPath
    .split(':')
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** Where the `ansible` package keeps its collections, judged by where Ansible's commands are. */
export function packageFolders(searchPath: string | undefined): string[] {
  const program = findProgram('ansible-playbook', searchPath);
  const lib = program && join(dirname(dirname(realpathSync(program))), 'lib');
  if (!lib || !isDirectory(lib)) return [];
  return readdirSync(lib)
    .filter((name) => name.startsWith('python3'))
    .flatMap((python) => [join(lib, python, 'site-packages'), join(lib, python, 'dist-packages')])
    .filter((folder) => isDirectory(join(folder, 'ansible_collections')));
}
