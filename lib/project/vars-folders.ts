import { posix } from 'node:path';
import { nested } from '../diagnostics/budget.js';
import { didYouMean } from '../diagnostics/suggest.js';
import { lastPart } from '../formats/plugin-names.js';
import { isInside } from '../formats/project-files.js';
import type { Inventory } from './inventory/index.js';
import type { Project } from './project.js';
import { isSopsFile, readsSopsFiles, SOPS_EXTENSIONS } from './sops.js';

export type VarsKind = 'group_vars' | 'host_vars';

export interface VarsSearch {
  /** Whether a directory of that name counts, with every variables file in it. */
  readonly allowDirectory: boolean;
  /** In the order tried; `''` is the bare name. By default the bare name, then `yaml_valid_extensions`. */
  readonly extensions?: readonly string[] | undefined;
}

export interface UnusedVarsFile {
  /** A file or a directory. */
  readonly path: string;
  readonly reason: 'unmatched' | 'hidden';
  readonly message: string;
  readonly hint?: string | undefined;
}

function readsVarsFolders({ config }: Project): boolean {
  return config.get('VARIABLE_PLUGINS_ENABLED').some((name) => lastPart(name) === 'host_group_vars');
}

/** The files of one host or group, in load order. */
export function varsFilesFor(project: Project, folder: string, kind: VarsKind, name: string): readonly string[] {
  if (!project.keep('reads vars folders', () => readsVarsFolders(project))) return [];
  // A chroot's host name is an absolute path, which names no file here.
  if (name.startsWith('/')) return [];
  const directory = `${folder}/${kind}`;
  const brought = project.brought ? findVarsFiles(project.brought, directory, name, { allowDirectory: true }) : [];
  const found = brought.length > 0 ? brought : findVarsFiles(project, directory, name, { allowDirectory: true });
  if (!project.keep('reads sops files', () => readsSopsFiles(project.config))) return found;
  const beside = findVarsFiles(project, directory, name, { allowDirectory: false, extensions: SOPS_EXTENSIONS });
  // The sops plugin runs after the usual one, whatever the order of the names.
  const rankOf = (path: string): number => Number(isSopsFile(path, project.config));
  return [...found, ...beside].sort((one, other) => rankOf(one) - rankOf(other));
}

/** The first entry that has the name, with any allowed extension, hides the others. */
export function findVarsFiles(
  project: Project,
  directory: string,
  name: string,
  search: VarsSearch,
): readonly string[] {
  const listing = project.keep(`listing ${directory}`, () => new Set(project.unopened.list(directory)));
  if (listing.size === 0)
    return project.keep(`out of reach ${directory}`, () => isHidden(project, directory))
      ? [posix.join(directory, name)]
      : [];
  const extensions = search.extensions ?? usualExtensions(project);
  for (const extension of extensions) {
    const entry = withExtension(name, extension);
    if (!listing.has(entry) && !name.includes('/')) continue;
    const path = posix.join(directory, entry);
    const kind = project.files.kind(path);
    if (kind === 'file' || project.unopened.isOutOfReach(path)) return [path];
    if (kind === 'directory' && search.allowDirectory) return filesWithin(project, path, extensions);
  }
  return [];
}

/** Beside an inventory that a request brings from elsewhere, there is only what it brings. */
function isHidden({ files, unopened }: Project, directory: string): boolean {
  return isInside(files.root, directory) && unopened.isOutOfReach(directory);
}

/** The entries of a folder's group_vars and host_vars that are never read. */
export function unusedVarsFiles(project: Project, folder: string, inventory: Inventory): UnusedVarsFile[] {
  const hostNames = new Set([...inventory.hosts.keys(), 'localhost', '127.0.0.1']);
  return [
    ...unusedEntries(project, posix.join(folder, 'group_vars'), new Set(inventory.groups.keys()), 'group'),
    ...unusedEntries(project, posix.join(folder, 'host_vars'), hostNames, 'host'),
  ];
}

function unusedEntries(
  project: Project,
  directory: string,
  names: ReadonlySet<string>,
  what: string,
): UnusedVarsFile[] {
  const entries = new Set(project.files.list(directory).filter(isVisible));
  const extensions = usualExtensions(project);
  return [...entries]
    .filter((entry) => !isSopsFile(posix.join(directory, entry), project.config))
    .flatMap((entry): UnusedVarsFile | [] => {
      const path = posix.join(directory, entry);
      const stems = extensions
        .map((extension) => withExtension('', extension))
        .flatMap((ending) => {
          return entry.endsWith(ending) ? entry.slice(0, entry.length - ending.length) : [];
        });
      const readInstead = stems
        .filter((stem) => names.has(stem))
        .map((stem) => {
          return extensions.map((extension) => withExtension(stem, extension)).find((other) => entries.has(other));
        });
      if (readInstead.includes(entry) || /^readme\b/i.test(entry)) return [];
      if (readInstead.length > 0) {
        const message = `'${entry}' is never read, because '${readInstead[0]}' is found first`;
        return { path, reason: 'hidden', message, hint: 'Move both into one directory of that name.' };
      }
      return {
        path,
        reason: 'unmatched',
        message: `'${entry}' matches no ${what}`,
        hint: didYouMean(stems.at(-1) ?? entry, names),
      };
    });
}

function usualExtensions(project: Project): readonly string[] {
  return ['', ...project.config.get('YAML_FILENAME_EXTENSIONS')];
}

function withExtension(name: string, extension: string): string {
  return extension === '' || extension.includes('.') ? name + extension : `${name}.${extension}`;
}

function isVisible(entry: string): boolean {
  return !entry.startsWith('.') && !entry.endsWith('~');
}

function filesWithin(project: Project, directory: string, extensions: readonly string[]): string[] {
  return project.unopened
    .list(directory)
    .filter(isVisible)
    .flatMap((entry) => {
      const path = posix.join(directory, entry);
      const extension = posix.extname(entry);
      const kind = project.files.kind(path);
      if (project.unopened.isOutOfReach(path)) return path;
      if (kind === 'directory') return extension === '' ? nested(() => filesWithin(project, path, extensions)) : [];
      return kind === 'file' && (extension === '' || extensions.includes(extension)) ? path : [];
    });
}
