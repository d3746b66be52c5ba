import { posix } from 'node:path';
import type { Source } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { isInside } from '../../formats/project-files.js';
import { findCollection, splitQualifiedName } from '../collections.js';
import { installedAt, installedByName } from '../installed-folders.js';
import type { Project } from '../project.js';
import { requiredRoles } from './requirements.js';

/** Where `ansible-galaxy` installs, and so no sign of roles that no requirements file names. */
const USUAL_FOLDER = /(?:\.ansible|^\/usr\/share\/ansible|^\/etc\/ansible)\/roles\/?$/;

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

function absent(name: string): UnknownValue {
  return new UnknownValue([{ kind: 'role', name }]);
}

/**
 * Whether the project says that the role would be there once everything is installed.
 * @param isNearMiss Whether the name looks like a slip for that of a role which is there.
 */
function isDeclared(name: string, folders: readonly string[], search: RoleSearch, isNearMiss: boolean): boolean {
  const { project, topFolder, playbookFolder } = search;
  const { files, unopened, config } = project;
  const lacks = (collection: string): boolean =>
    !/^ansible\.(?:builtin|legacy)$/.test(collection) &&
    !findCollection(project, collection, [topFolder, playbookFolder]);
  const qualified = splitQualifiedName(name);
  if (qualified ? lacks(qualified.collection) : search.collections.some(lacks) && !isNearMiss) return true;
  if (folders.some((folder) => unopened.isOutOfReach(posix.resolve(folder, name)))) return true;
  const required = requiredRoles(project);
  // A role may be named with the folder that it is installed in, or be a part of one that is required.
  if ([name, ...name.split('/')].some((each) => required.has(each))) return true;
  const isElsewhere = (folder: string): boolean => !isInside(files.root, folder) && !USUAL_FOLDER.test(folder);
  return !isNearMiss && config.isSet('DEFAULT_ROLES_PATH') && config.get('DEFAULT_ROLES_PATH').some(isElsewhere);
}

export function findRole(name: string, source: Source, search: RoleSearch, isRequired = false): RolePlace {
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
  // Git tracks no empty folder, so one that is there is a submodule that has not been checked out.
  if (path && files.kind(path) === 'directory' && files.list(path).length === 0) throw absent(name);
  if (path) return { name, fullName: name, collection: undefined, path };
  const fromRoot = within(files.root);
  if (fromRoot) {
    const last = posix.basename(name);
    return { name: last, fullName: last, collection: undefined, path: fromRoot };
  }
  const readable = [own, ...later];
  const known = readable.flatMap((folder) => files.list(folder));
  if (isRequired || isDeclared(name, readable, search, didYouMean(name, known) !== undefined)) throw absent(name);
  const searched = [...new Set(readable)].map((folder) => project.relative(folder)).join(', ');
  throw new VarforgeError('not-found', `the project has no role '${name}'`, {
    source,
    subject: name,
    hint:
      didYouMean(name, known) ??
      `Looked in ${searched} and Ansible's own folders. Name any other in ANSIBLE_ROLES_PATH, or add --trust.`,
  });
}
