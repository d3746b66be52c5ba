import { posix } from 'node:path';
import { isInside } from '../formats/project-files.js';
import { installedAt, installedByName } from './installed-folders.js';
import type { Project } from './project.js';

/** Reads `namespace.collection.name`. */
export function splitQualifiedName(text: string): { collection: string; name: string } | undefined {
  const [, collection, name] = /^(\w+\.\w+)\.([\w.]+)$/.exec(text) ?? [];
  return collection && name ? { collection, name } : undefined;
}

/** The folder of a collection that is installed. An empty one is a submodule that is not checked out. */
export function findCollection(
  project: Project,
  collection: string,
  playbookFolders: readonly string[],
): string | undefined {
  const { files, config } = project;
  const within = (folders: readonly string[]): string | undefined =>
    folders
      .filter((root) => posix.isAbsolute(root))
      .map((root) => (posix.basename(root) === 'ansible_collections' ? root : posix.join(root, 'ansible_collections')))
      .map((root) => installedAt(files, 'collections', root, collection.replace('.', '/')))
      .find((folder) => folder && files.list(folder).length > 0);
  return (
    within(playbookFolders.map((folder) => posix.join(folder, 'collections'))) ??
    installedByName(files, 'collections', collection) ??
    within(config.get('COLLECTIONS_PATHS').filter((folder) => isInside(files.root, folder)))
  );
}
