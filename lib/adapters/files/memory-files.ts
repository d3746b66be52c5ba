import { type Limits, limitExceeded } from '../../diagnostics/limits.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { type FileDetails, type FileTree, PORTABLE_ROOT, splitPath, type TreeEntry, TreeFiles } from './file-tree.js';

export interface StoredFile extends FileDetails {
  content(): Uint8Array;
}

/** A project at one moment. */
export interface Snapshot {
  readonly files: ProjectFiles;
  /** Equal versions have equal content. */
  readonly version: string;
  /** All that it may come to hold. */
  readonly byteLength: number;
}

const NO_CHILDREN: ReadonlyMap<string, TreeEntry> = new Map();
const DIRECTORY: TreeEntry = { type: 'directory' };

/** A tree that is built from a flat list of paths: an archive, a git revision or an S3 listing. */
export class MemoryTree implements FileTree {
  readonly #directories = new Map<string, Map<string, TreeEntry>>([['', new Map()]]);
  readonly #files = new Map<string, StoredFile>();
  #entryCount = 0;
  /** Its source says which paths git ignores, if any. */
  ignored: Pick<ReadonlySet<string>, 'has'> = new Set();

  constructor(private readonly limits: Limits) {}

  addDirectory(path: string): void {
    const missing: string[] = [];
    for (let folder = path; !this.#directories.has(folder); folder = splitPath(folder)[0]) missing.push(folder);
    for (const folder of missing.reverse()) {
      this.#enter(folder, DIRECTORY);
      this.#directories.set(folder, new Map());
    }
  }

  addFile(path: string, file: StoredFile): void {
    this.#enter(path, { type: 'file' });
    this.#files.set(path, file);
  }

  addBytes(path: string, bytes: Uint8Array, executable = false): void {
    this.addFile(path, { size: bytes.length, executable, content: () => bytes });
  }

  addLink(path: string, target: string): void {
    this.#enter(path, { type: 'link', target });
  }

  children(directory: string): ReadonlyMap<string, TreeEntry> {
    return this.#directories.get(directory) ?? NO_CHILDREN;
  }

  details(file: string): StoredFile {
    return this.#files.get(file) as StoredFile;
  }

  content(file: string): Uint8Array {
    return this.details(file).content();
  }

  isIgnored(path: string): boolean {
    return this.ignored.has(path);
  }

  toFiles(): ProjectFiles {
    return new TreeFiles(PORTABLE_ROOT, this, this.limits);
  }

  #enter(path: string, entry: TreeEntry): void {
    if (++this.#entryCount > this.limits.projectFiles) throw limitExceeded('projectFiles', this.limits);
    // In S3 one name can be both. The directory wins, since some tools mark one with an empty object.
    if (this.#directories.has(path)) return;
    const [directory, name] = splitPath(path);
    this.addDirectory(directory);
    this.#directories.get(directory)?.set(name, entry);
  }
}

/** Whether a path from an archive or a bucket names a place inside the project, and in one way only. */
export function isPlainPath(path: string): boolean {
  return path.split('/').every((name) => name !== '' && name !== '.' && name !== '..');
}
