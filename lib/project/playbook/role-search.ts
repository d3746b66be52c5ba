import { posix } from 'node:path';
import type { Source } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { isInside } from '../../formats/project-files.js';
import { findCollection, splitQualifiedName } from '../collections.js';
import { installedAt, installedByName } from '../installed-folders.js';
import type { Project } from '../project.js';

export interface RolePlace {
  readonly name: string;
  /** With its collection, if it is in one. */
  readonly fullName: string;
  readonly collection: string | undefined;
  readonly path: string;
}

export interface RoleSearch {
  readonly project: Project;
  readonly playbookFolder: string;
  /** The folder of the playbook that was asked for, which may have imported this one. */
  readonly topFolder: string;
  /** From the `collections` keyword. */
  readonly collections: readonly string[];
  /** For a dependency: the folder that holds the role that names it. */
  readonly beside?: string | undefined;
}

function findInCollections(written: string, search: RoleSearch): RolePlace | undefined {
  const qualified = splitQualifiedName(written);
  const name = qualified?.name ?? written;
  for (const collection of qualified ? [qualified.collection] : search.collections) {
    const folder = findCollection(search.project, collection, [search.topFolder, search.playbookFolder]);
    const path = folder && posix.join(folder, 'roles', ...name.split('.'));
    if (path && search.project.files.kind(path)) return { name, fullName: `${collection}.${name}`, collection, path };
  }
  return undefined;
}

export function findRole(name: string, source: Source, search: RoleSearch): RolePlace {
  const inCollection = findInCollections(name, search);
  if (inCollection) return inCollection;

  const { project, playbookFolder, beside } = search;
  const { files } = project;
  const configured = project.config.get('DEFAULT_ROLES_PATH').filter((folder) => isInside(files.root, folder));
  const [own, later] = [
    posix.join(playbookFolder, 'roles'),
    [...configured, ...(beside ? [beside] : []), playbookFolder],
  ];
  const within = (folder: string): string | undefined => installedAt(files, 'roles', folder, name);
  let path = within(own) ?? installedByName(files, 'roles', name);
  for (const folder of later) path ??= within(folder);
  if (path) return { name, fullName: name, collection: undefined, path };
  const fromRoot = within(files.root);
  if (fromRoot) {
    const last = posix.basename(name);
    return { name: last, fullName: last, collection: undefined, path: fromRoot };
  }
  const readable = [own, ...later];
  const known = readable.flatMap((folder) => files.list(folder));
  const searched = [...new Set(readable)].map((folder) => project.relative(folder)).join(', ');
  throw new VarforgeError('not-found', `the project has no role '${name}'`, {
    source,
    subject: name,
    hint:
      didYouMean(name, known) ??
      `Looked in ${searched} and Ansible's own folders. Name any other in ANSIBLE_ROLES_PATH, or add --trust.`,
  });
}
