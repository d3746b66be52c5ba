import { hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { RequestAborted } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { compareText } from '../../python/code-points.js';
import type { Manifest, ManifestEntry, Pin } from '../../service/backend.js';
import { NOT_PROJECT_FILES } from '../s3/location.js';
import type { DirectoryTree } from './directory-files.js';
import { childPath, type FileDetails, type FileTree, splitPath, type TreeEntry } from './file-tree.js';

/** Past these a file is known by its time of change, and a folder is not listed, so that pinning stays quick. */
const LARGEST_HASHED_BYTES = 1024 * 1024;
const MOST_HASHED_BYTES = 64 * 1024 * 1024;
const MOST_LISTED_ENTRIES = 30_000;

/** Large, and seldom read by a playbook. */
const TOOL_FOLDER = /^(?:node_modules|__pycache__|\.?venv|\.tox|\.terraform|\.cache)$/;

function sha256(content: Uint8Array | string): string {
  return hash('sha256', content).slice(0, 32);
}

/** What a directory holds now. Its revision is the same for every copy, unless it has large files. */
export function pinDirectory(disk: DirectoryTree): Pin {
  const folders: [string, [string, ManifestEntry][]][] = [];
  let [entries, hashedBytes] = [0, 0];
  const describe = (path: string): ManifestEntry => {
    const { size, mode, mtimeMs } = statSync(`${disk.location}/${path}`);
    const isHashed = size <= LARGEST_HASHED_BYTES && hashedBytes < MOST_HASHED_BYTES;
    if (!isHashed) return { type: 'file', size, mode: mode & 0o777, changedAt: mtimeMs };
    hashedBytes += size;
    return { type: 'file', size, mode: mode & 0o777, sha256: sha256(readFileSync(`${disk.location}/${path}`)) };
  };
  const [time, waiting] = [Date.now(), ['']];
  for (const folder of waiting) {
    const children = [...(unlessUnreadable(() => disk.children(folder)) ?? [])]
      .filter(([name]) => !NOT_PROJECT_FILES.has(name))
      .sort(([left], [right]) => compareText(left, right));
    entries += children.length;
    if (entries > MOST_LISTED_ENTRIES) break;
    const listing = children.map(([name, entry]): [string, ManifestEntry] => {
      const path = childPath(folder, name);
      if (entry.type === 'directory' && !TOOL_FOLDER.test(name)) waiting.push(path);
      return [name, (entry.type === 'file' && unlessUnreadable(() => describe(path))) || entry];
    });
    if (listing.length > 0) folders.push([folder, listing]);
  }
  const content = JSON.stringify(folders, (key, value) => (key === 'mode' ? Boolean(value & 0o111) : value));
  return { revision: `files-${sha256(content)}`, manifest: { time, folders: Object.fromEntries(folders) } };
}

/** What cannot be read matters only if a playbook reads it, and that reports it. */
function unlessUnreadable<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}

/** A directory as it was when it was pinned. New files do not show, and reading a changed one ends the request. */
export class PinnedTree implements FileTree {
  readonly #folders: ReadonlyMap<string, ReadonlyMap<string, ManifestEntry>>;
  readonly #contents = new Map<string, Uint8Array>();

  constructor(
    private readonly disk: DirectoryTree,
    private readonly manifest: Manifest,
  ) {
    this.#folders = new Map(Object.entries(manifest.folders).map(([folder, listing]) => [folder, new Map(listing)]));
  }

  children(directory: string): ReadonlyMap<string, TreeEntry> {
    return this.#folders.get(directory) ?? this.disk.children(directory);
  }

  details(file: string): FileDetails {
    const { size, mode } = this.#pinned(file) ?? {};
    return size === undefined || mode === undefined
      ? this.disk.details(file)
      : { size, mode, executable: (mode & 0o111) !== 0 };
  }

  content(file: string): Uint8Array {
    const content = this.#contents.get(file) ?? this.#readUnchanged(file);
    this.#contents.set(file, content);
    return content;
  }

  isIgnored(path: string): boolean {
    return this.disk.isIgnored(path);
  }

  #pinned(file: string): ManifestEntry | undefined {
    const [folder, name] = splitPath(file);
    return this.#folders.get(folder)?.get(name);
  }

  #readUnchanged(file: string): Uint8Array {
    const [path, pinned] = [join(this.disk.location, file), this.#pinned(file)];
    const content = unlessUnreadable(() => readFileSync(path));
    const isSame = (bytes: Uint8Array): boolean =>
      pinned?.sha256
        ? sha256(bytes) === pinned.sha256
        : statSync(path).mtimeMs <= (pinned?.changedAt ?? this.manifest.time);
    if (content && isSame(content)) return content;
    throw new RequestAborted(
      new VarforgeError('conflict', `'${file}' has changed since the run started, or cannot be read`, {
        hint: 'Put it back as it was, and the run goes on. A run of a published revision never has this problem.',
      }),
    );
  }
}
