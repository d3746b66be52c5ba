import { existsSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type Limits, limitExceeded } from '../../diagnostics/limits.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { passwordFilesInConfig, passwordFilesInEnvironment } from '../../project/password-files.js';
import { readConfig } from '../../project/read-config.js';
import { definedEntries, type Environment } from '../environment.js';
import { DirectoryTree } from '../files/directory-files.js';
import { TreeFiles } from '../files/file-tree.js';
import type { ArchiveMember } from '../s3/revision-archive.js';
import { type LeftOut, RepoWalk } from './repo-walk.js';

export interface SelectionOptions {
  /** Paths in the project to publish although git does not track them. */
  readonly include?: readonly string[] | undefined;
  /** More files to keep out, such as the one given as `--vault-password-file`. */
  readonly vaultPasswordFiles?: readonly string[] | undefined;
}

export interface Selection {
  /** In an order that depends on their names alone. */
  readonly members: readonly ArchiveMember[];
  /** The members that git ignores. */
  readonly ignored: readonly string[];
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
  const env = new Map(definedEntries(environment));
  const config = readConfig(files, env);
  const walk = new RepoWalk(disk, files, limits, {
    included: (options.include ?? []).map((path) => includedPath(files, path)),
    installFolders: [...config.get('DEFAULT_ROLES_PATH'), ...config.get('COLLECTIONS_PATHS')],
  });
  const passwordFiles = new Set(
    [
      ...[config.path ?? [], walk.configs].flat().flatMap((path) => passwordFilesInConfig(files, path, env)),
      ...passwordFilesInEnvironment(env, [disk.location, process.cwd()]),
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
  const ignored = members.map(({ path }) => path).filter((path) => disk.isIgnored(path));
  return { members, ignored, leftOut };
}

function includedPath(files: ProjectFiles, written: string): string {
  const path = posix.resolve(files.root, written);
  if (files.kind(path)) return path;
  throw new VarforgeError('not-found', `the project has no '${written}' to include`);
}

/** Such a link could never be followed, and its target would tell of this machine. */
function leadsOutside(link: string, target: string): boolean {
  return posix.isAbsolute(target) || posix.join(posix.dirname(link), target).split('/')[0] === '..';
}

function tooLarge(path: string, limits: Limits): Error {
  const error = limitExceeded('projectBytes', limits);
  return error.with({ message: `${error.message}, on reaching '${path}'` });
}
