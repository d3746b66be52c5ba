import { createHash } from 'node:crypto';
import pLimit from 'p-limit';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type Limits, limitExceeded } from '../../diagnostics/limits.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { isVault } from '../../formats/vault.js';
import { passwordFilesInConfig } from '../../project/password-files.js';
import { hasCredentialsFileName, hasPasswordFileName } from '../../project/secret-names.js';
import { AwsRefusal } from '../aws/clients.js';
import { IgnoredFiles } from '../files/ignored-files.js';
import { isPlainPath, MemoryTree, type Snapshot } from '../files/memory-files.js';
import { FetchNeeded } from '../files/open-project.js';
import type { Bucket, ListedObject } from './bucket.js';
import { NOT_PROJECT_FILES } from './location.js';

/** By path in the project. */
export type Listing = ReadonlyMap<string, ListedObject>;

/** Below the SDK's 50 sockets: a request that queues for one would use up its connection timeout. */
const CONCURRENT_READS = 32;
/** Larger files are fetched only when they are read. */
const PREFETCHED_FILE_BYTES = 1024 * 1024;
/** The first miss fetches this many files, and each later one twice as many as the last. */
const FIRST_BATCH_FILES = 1000;

const DATA_FILE = /(\.(ya?ml|json|ini|cfg|toml)|(^|\/)[^./]+)$/;
const TEMPLATE_OR_VARIABLES = /\.j2$|(^|\/)(templates|files|group_vars|host_vars)\//;
const READ_BY_PLAYS_ONLY = /(^|\/)(roles|(ansible_)?collections|files|templates)\//;
const SELDOM_READ = /(^|\/)(\.[^/]+|tests?|molecule|docs?|contrib|node_modules|venv)\//;

export async function listPrefix(bucket: Bucket, prefix: string, limits: Limits): Promise<Listing> {
  const listing = new Map<string, ListedObject>();
  await bucket.list(prefix, (object) => {
    const path = object.key.slice(prefix.length);
    if (!isPlainPath(path.replace(/\/$/, '')) || path.split('/').some((name) => NOT_PROJECT_FILES.has(name))) return;
    listing.set(path, object);
    if (listing.size > limits.projectFiles) throw limitExceeded('projectFiles', limits);
  });
  return listing;
}

export function versionOf(listing: Listing): string {
  const etags = Array.from(listing, ([path, { etag }]) => [path, etag]);
  return `files-${createHash('sha256').update(JSON.stringify(etags)).digest('hex').slice(0, 32)}`;
}

/** Plain files under a prefix, as one listing saw them. A file is read only in the version that was listed. */
export class PrefixSnapshot implements Snapshot {
  readonly files: ProjectFiles;
  readonly version: string;
  readonly byteLength: number = 0;
  readonly #contents = new Map<string, Uint8Array>();
  readonly #unfetched = new Set<string>();
  readonly #inTurn = pLimit(CONCURRENT_READS);
  #batchFiles = FIRST_BATCH_FILES;
  #passwordFiles: ReadonlySet<string> | undefined;

  /** @param earlier Its unchanged files are not fetched again. */
  constructor(
    private readonly bucket: Bucket,
    private readonly listing: Listing,
    limits: Limits,
    earlier?: PrefixSnapshot,
  ) {
    const tree = new MemoryTree(limits);
    for (const [path, { size, etag }] of listing) {
      if (path.endsWith('/')) {
        tree.addDirectory(path.slice(0, -1));
        continue;
      }
      tree.addFile(path, { size, executable: false, content: () => this.#served(path) });
      if (size > limits.fileBytes) continue;
      this.byteLength += size;
      const known = size === 0 ? new Uint8Array() : earlier?.contentAt(path, etag);
      if (known) this.#contents.set(path, known);
      else if (size <= PREFETCHED_FILE_BYTES) this.#unfetched.add(path);
    }
    if (this.byteLength > limits.projectBytes) throw limitExceeded('projectBytes', limits);
    // `aws s3 sync` uploads what git ignores too.
    tree.ignored = new IgnoredFiles(tree);
    this.files = tree.toFiles();
    this.version = versionOf(listing);
  }

  /** Fetches what nearly every request reads: settings, inventories, their variables, and playbooks. */
  async prefetch(): Promise<void> {
    const paths = [...this.#unfetched].filter((path) => isLikelyRead(path) && !READ_BY_PLAYS_ONLY.test(path));
    await this.#fetchAhead(paths.slice(0, FIRST_BATCH_FILES));
  }

  private contentAt(path: string, etag: string): Uint8Array | undefined {
    return this.listing.get(path)?.etag === etag ? this.#contents.get(path) : undefined;
  }

  /** `publish` leaves these files out, and `aws s3 sync` does not. A key that is encrypted is there on purpose. */
  #served(path: string): Uint8Array {
    const content = this.#content(path);
    const isNamed = (): boolean => !isConfig(path) && this.#namedInConfigs().has(`${this.files.root}/${path}`);
    if (isVault(content) || !(hasPasswordFileName(path) || hasCredentialsFileName(path) || isNamed())) return content;
    throw new VarforgeError('forbidden', `'${path}' holds credentials, so it is not read from S3`, {
      hint: 'Delete it from the bucket, and upload with `varforge publish`.',
    });
  }

  #namedInConfigs(): ReadonlySet<string> {
    this.#passwordFiles ??= new Set(
      [...this.listing.keys()]
        .filter((path) => isConfig(path) && !READ_BY_PLAYS_ONLY.test(path))
        .flatMap((path) => passwordFilesOf(this.files, path)),
    );
    return this.#passwordFiles;
  }

  #content(path: string): Uint8Array {
    const content = this.#contents.get(path);
    if (content) return content;
    throw new FetchNeeded(() => this.#fetchAround(path));
  }

  /** Each miss costs the work done so far, so it brings many files: the likely ones, nearest first. */
  async #fetchAround(missed: string): Promise<void> {
    this.#unfetched.delete(missed);
    // A miss where none was expected shows that the guess does not fit this project.
    const candidates = [...this.#unfetched].filter((path) => isLikelyRead(path) || !isLikelyRead(missed));
    const nearest = candidates
      .map((path) => ({ path, closeness: sharedLength(path, missed) }))
      .sort((left, right) => right.closeness - left.closeness)
      .slice(0, this.#batchFiles);
    this.#batchFiles *= 2;
    await Promise.all([this.#fetchMissed(missed), this.#fetchAhead(nearest.map(({ path }) => path))]);
  }

  /** A file that has changed or is refused matters only if it is read, and then its own miss reports it. */
  async #fetchAhead(paths: readonly string[]): Promise<void> {
    let outage: unknown;
    await this.#inTurn.map(paths, async (path) => {
      if (outage || !this.#unfetched.delete(path)) return;
      await this.#fetch(path).catch((error: unknown) => {
        if (!(error instanceof AwsRefusal)) outage = error;
      });
    });
    if (outage) throw outage;
  }

  async #fetchMissed(path: string): Promise<void> {
    if (await this.#fetch(path)) return;
    throw new VarforgeError('unavailable', `'${path}' changed in S3 while the project was being read`, {
      hint: 'Ask again when the upload has finished. With `varforge publish`, no request sees half an upload.',
    });
  }

  /** False if the listed version is gone. */
  async #fetch(path: string): Promise<boolean> {
    const { key, etag, size } = this.listing.get(path) as ListedObject;
    const content = await this.bucket.read(key, { etag, maxBytes: size });
    if (content) this.#contents.set(path, content);
    return content !== undefined;
  }
}

/** A broken ansible.cfg of some other folder must not fail every request. Ansible could not use it either. */
function passwordFilesOf(files: ProjectFiles, config: string): string[] {
  try {
    return passwordFilesInConfig(files, `${files.root}/${config}`, new Map());
  } catch (error) {
    if (error instanceof VarforgeError && error.code === 'syntax') return [];
    throw error;
  }
}

function isConfig(path: string): boolean {
  return /(^|\/)ansible\.cfg$/.test(path);
}

function isLikelyRead(path: string): boolean {
  if (/(^|\/)\.gitignore$/.test(path)) return true;
  return (DATA_FILE.test(path) || TEMPLATE_OR_VARIABLES.test(path)) && !SELDOM_READ.test(path);
}

function sharedLength(left: string, right: string): number {
  let length = 0;
  while (length < left.length && left[length] === right[length]) length++;
  return length;
}
