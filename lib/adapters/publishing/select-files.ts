import { existsSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Limits, limitExceeded } from '../../diagnostics/limits.js';
import { isInside, type ProjectFiles } from '../../formats/project-files.js';
import type { Environment } from '../environment.js';
import { DirectoryTree } from '../files/directory-files.js';
import { childPath, type TreeEntry, TreeFiles } from '../files/file-tree.js';
import { ignoredPaths } from '../files/git.js';
import { NOT_PROJECT_FILES } from '../s3/location.js';
import type { ArchiveMember } from '../s3/revision-archive.js';
import { hasPasswordName, passwordFilesInConfig, passwordFilesInEnvironment } from './password-files.js';

export interface SelectionOptions {
  /** Paths in the project to publish although git ignores them, such as roles that ansible-galaxy installed. */
  readonly include?: readonly string[] | undefined;
  /** More files to keep out, such as the one given as `--vault-password-file`. */
  readonly vaultPasswordFiles?: readonly string[] | undefined;
}

export interface LeftOut {
  readonly path: string;
  readonly reason: 'ignored' | 'password' | 'link leads outside';
}

export interface Selection {
  /** In an order that depends on their names alone. */
  readonly members: readonly ArchiveMember[];
  readonly leftOut: readonly LeftOut[];
}

/** What of a directory goes into a revision. */
export function selectFiles(
  directory: string,
  environment: Environment,
  limits: Limits,
  options: SelectionOptions,
): Selection {
  const disk = new DirectoryTree(directory);
  const files = new TreeFiles(disk.location, disk, limits);
  const walk = new Walk(
    disk,
    files,
    limits,
    (options.include ?? []).map((path) => posix.resolve(disk.location, path)),
  );
  walk.visit('', false);
  const passwordFiles = new Set(
    [
      ...walk.configs.flatMap((path) => passwordFilesInConfig(files, path)),
      ...passwordFilesInEnvironment(environment, disk.location),
      ...(options.vaultPasswordFiles ?? []),
      ...walk.passwordNames,
    ].flatMap((path) => (existsSync(path) ? [realpathSync(path)] : [])),
  );
  const members: ArchiveMember[] = [];
  const leftOut = walk.leftOut;
  let byteLength = 0;
  for (const [path, entry] of walk.entries) {
    const fullPath = join(disk.location, path);
    if (entry.type !== 'directory' && passwordFiles.has(files.realPath(fullPath))) {
      leftOut.push({ path, reason: 'password' });
    } else if (entry.type === 'link' && leadsOutside(path, entry.target)) {
      leftOut.push({ path, reason: 'link leads outside' });
    } else if (entry.type === 'file') {
      const { size, executable } = disk.details(path);
      byteLength += size;
      if (byteLength > limits.projectBytes) throw tooLarge(path, limits);
      members.push({ type: 'file', path, executable, content: disk.content(path) });
    } else {
      members.push(entry.type === 'link' ? { ...entry, path } : { type: 'directory', path });
    }
  }
  return { members, leftOut };
}

/** Finds the entries that git does not ignore. */
class Walk {
  readonly entries = new Map<string, TreeEntry>();
  readonly leftOut: LeftOut[] = [];
  /** Both lists are absolute, and hold ignored files too: those still tell where the passwords are. */
  readonly configs: string[] = [];
  readonly passwordNames: string[] = [];
  readonly #ignored = new Set<string>();

  constructor(
    private readonly disk: DirectoryTree,
    private readonly files: ProjectFiles,
    private readonly limits: Limits,
    private readonly included: readonly string[],
  ) {}

  visit(directory: string, isIgnored: boolean): void {
    const folder = join(this.disk.location, directory);
    const children = this.disk.children(directory);
    // A submodule or a nested clone has rules of its own.
    if (directory === '' || children.has('.git')) {
      for (const path of ignoredPaths(folder)) this.#ignored.add(childPath(directory, path));
    }
    for (const name of this.files.list(folder).filter((each) => !NOT_PROJECT_FILES.has(each))) {
      const path = childPath(directory, name);
      this.#enter(path, children.get(name) as TreeEntry, isIgnored || this.#ignored.has(path));
    }
  }

  #enter(path: string, entry: TreeEntry, isIgnored: boolean): void {
    const fullPath = join(this.disk.location, path);
    if (this.files.kind(fullPath) === 'file') {
      if (posix.basename(path) === 'ansible.cfg') this.configs.push(fullPath);
      if (hasPasswordName(path)) this.passwordNames.push(fullPath);
    }
    if (isIgnored && !this.included.some((wanted) => isInside(wanted, fullPath) || isInside(fullPath, wanted))) {
      this.leftOut.push({ path, reason: 'ignored' });
      return;
    }
    this.entries.set(path, entry);
    if (this.entries.size > this.limits.projectFiles) throw limitExceeded('projectFiles', this.limits);
    if (entry.type === 'directory') this.visit(path, isIgnored);
  }
}

/** Such a link could never be followed, and its target would tell of this machine. */
function leadsOutside(link: string, target: string): boolean {
  return posix.isAbsolute(target) || posix.join(posix.dirname(link), target).split('/')[0] === '..';
}

function tooLarge(path: string, limits: Limits): Error {
  const error = limitExceeded('projectBytes', limits);
  return error.with({ message: `${error.message}, on reaching '${path}'` });
}
