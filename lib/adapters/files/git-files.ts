import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type Limits, limitExceeded } from '../../diagnostics/limits.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { DirectoryTree } from './directory-files.js';
import {
  childPath,
  type FileDetails,
  type FileTree,
  PORTABLE_ROOT,
  splitPath,
  type TreeEntry,
  TreeFiles,
} from './file-tree.js';
import { git, ignoredPaths, records, tryGit } from './git.js';
import { changedPaths, checkedOutBytes, convertedPaths } from './git-conversions.js';
import { isPlainPath, MemoryTree } from './memory-files.js';

const MODE = { executable: '100755', link: '120000', submodule: '160000' };

interface GitEntry {
  readonly mode: string;
  readonly id: string;
  readonly size: number;
  readonly path: string;
}

/**
 * The project in `directory` as `git checkout REVISION` would leave it, without touching the work tree.
 * The directory may be any folder of its repository.
 */
export function gitRevisionFiles(directory: string, revision: string, limits: Limits): ProjectFiles {
  const disk = new DirectoryTree(directory);
  const committed = new MemoryTree(limits);
  const reader = new RevisionReader(committed, disk, limits);
  reader.add(disk.location, resolveTree(directory, revision), '');
  return new TreeFiles(PORTABLE_ROOT, new CheckoutTree(committed, disk, reader.ignored), limits);
}

/** The commit that a branch or a tag stands for now. */
export function resolveCommit(directory: string, revision: string): string {
  const id = tryGit(directory, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
  return id?.toString().trim() ?? resolveTree(directory, revision);
}

function resolveTree(directory: string, revision: string): string {
  // Unlike the quiet lookup below, this reports in git's words that there is no repository, or none that it trusts.
  git(directory, ['rev-parse', '--git-dir']);
  const id = tryGit(directory, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{tree}`]);
  if (id) return id.toString().trim();
  throw new VarforgeError('not-found', `the repository of '${directory}' has no revision '${revision}'`, {
    hint: 'A shallow clone, as CI systems make, may need `git fetch` first.',
  });
}

class RevisionReader {
  readonly ignored = new Set<string>();
  #byteLength = 0;

  constructor(
    private readonly tree: MemoryTree,
    private readonly disk: DirectoryTree,
    private readonly limits: Limits,
  ) {}

  /** @param place Where in the project `directory` is. */
  add(directory: string, treeId: string, place: string): void {
    const entries = listTree(directory, treeId);
    const readable = entries.filter(({ mode, size }) => mode !== MODE.submodule && size <= this.limits.fileBytes);
    this.#byteLength += readable.reduce((total, { size }) => total + size, 0);
    if (this.#byteLength > this.limits.projectBytes) throw limitExceeded('projectBytes', this.limits);
    const blobs = readBlobs(directory, readable);
    const converted = convertedPaths(
      directory,
      readable.map(({ path }) => path),
    );
    const changed = converted.size > 0 ? changedPaths(directory, treeId) : converted;
    for (const { mode, id, size, path } of entries) {
      const target = childPath(place, path);
      const blob = blobs.get(id) as Buffer;
      if (mode === MODE.submodule) this.#addSubmodule(join(directory, path), id, target);
      else if (mode === MODE.link) this.tree.addLink(target, blob.toString());
      else {
        let bytes: Uint8Array | undefined = converted.has(path) ? undefined : blob;
        // A checkout leaves alone a file that it has no reason to write.
        const content = (): Uint8Array => {
          bytes ??= changed.has(path) ? checkedOutBytes(directory, path, id) : this.disk.content(target);
          return bytes;
        };
        this.tree.addFile(target, { size, executable: mode === MODE.executable, content });
      }
    }
    for (const path of ignoredPaths(directory) ?? []) this.ignored.add(childPath(place, path));
  }

  #addSubmodule(directory: string, commit: string, place: string): void {
    this.tree.addDirectory(place);
    // One that is not checked out is an empty folder in the work tree too.
    if (existsSync(join(directory, '.git'))) this.add(directory, resolveTree(directory, commit), place);
  }
}

function listTree(directory: string, treeId: string): GitEntry[] {
  return records(git(directory, ['ls-tree', '-r', '-z', '--long', treeId]))
    .map((record) => {
      const tab = record.indexOf('\t');
      const [mode = '', , id = '', size] = record.slice(0, tab).split(/ +/);
      return { mode, id, size: Number(size), path: record.slice(tab + 1) };
    })
    .filter(({ path }) => isPlainPath(path));
}

/** One process for all files. Its output is a header line, the content and a newline for each. */
function readBlobs(directory: string, entries: readonly GitEntry[]): Map<string, Buffer> {
  const output = git(directory, ['cat-file', '--batch'], entries.map(({ id }) => `${id}\n`).join(''));
  const blobs = new Map<string, Buffer>();
  let offset = 0;
  for (const { id, size } of entries) {
    const start = output.indexOf('\n', offset) + 1;
    blobs.set(id, output.subarray(start, start + size));
    offset = start + size + 1;
  }
  return blobs;
}

/** A checkout leaves ignored files in place, such as the roles that ansible-galaxy installed. */
class CheckoutTree implements FileTree {
  readonly #borrowed = new Set<string>();

  constructor(
    private readonly committed: MemoryTree,
    private readonly disk: DirectoryTree,
    ignored: ReadonlySet<string>,
  ) {
    for (const path of ignored) {
      const [directory, name] = splitPath(path);
      const entry = disk.children(directory).get(name);
      if (!entry || committed.children(directory).has(name)) continue;
      this.#borrowed.add(path);
      if (entry.type === 'link') committed.addLink(path, entry.target);
      else if (entry.type === 'directory') committed.addDirectory(path);
      else committed.addBytes(path, new Uint8Array());
    }
  }

  children(directory: string): ReadonlyMap<string, TreeEntry> {
    return this.#holderOf(directory).children(directory);
  }

  details(file: string): FileDetails {
    return this.#holderOf(file).details(file);
  }

  content(file: string): Uint8Array {
    return this.#holderOf(file).content(file);
  }

  isIgnored(path: string): boolean {
    return this.#holderOf(path) === this.disk;
  }

  #holderOf(path: string): FileTree {
    for (let ancestor = path; ancestor !== ''; ancestor = splitPath(ancestor)[0]) {
      if (this.#borrowed.has(ancestor)) return this.disk;
    }
    return this.committed;
  }
}
