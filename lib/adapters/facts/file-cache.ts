import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { backOff } from '../../facts/back-off.js';
import type { CacheEntry, FactCache, FactReading, NameIndex, StoredRecord } from '../../facts/cache.js';
import { RECORD_JSON, recordJson } from '../../facts/record-json.js';
import { DEFAULT_RETENTION, type Retention } from '../../facts/retention.js';
import { onDisk, safeName, unless } from '../files/on-disk.js';
import { StoredIndex } from './name-index.js';

/** After this long, a lock is taken to be that of a process that died. */
const STALE_LOCK_MILLISECONDS = 5000;

/** Whoever makes the folder puts this line in the index. An index without it was lost, and is not relied on. */
const WHOLE_INDEX = '# names of facts';

const RECORD_NAME = /^[\w-]+\.json$/;
const OUTLINE = z.object({ version: z.number(), host: z.string() });

export interface FileFactCacheOptions {
  /** Holds one folder for each scope. It is made by the first write. */
  readonly directory: string;
  readonly scope: string;
  readonly retention?: Retention | undefined;
}

/** One file for each host name. Writers take a lock and rename a whole file into place, so readers need no lock. */
export class FileFactCache implements FactCache {
  readonly retention: Retention;
  readonly index: NameIndex;
  /** Version 1 has its files here, and version 2 in a folder inside. */
  readonly #scopeFolder: string;
  readonly #folder: string;

  constructor({ directory, scope, retention = DEFAULT_RETENTION }: FileFactCacheOptions) {
    this.retention = retention;
    this.#scopeFolder = join(directory, safeName(scope));
    this.#folder = join(this.#scopeFolder, 'v2');
    this.index = new StoredIndex({
      keys: async () => readText(this.#indexPath)?.split('\n').filter(Boolean) ?? [],
      isWhole: async (keys) =>
        recordNames(this.#scopeFolder).length === 0 && (keys.includes(WHOLE_INDEX) || !existsSync(this.#folder)),
      append: async (key) => {
        this.#makeFolder();
        this.#appendToIndex(key);
      },
    });
  }

  async get(hosts: readonly string[]): Promise<FactReading> {
    const reading = new Map<string, CacheEntry>();
    if (!existsSync(this.#scopeFolder)) return reading;
    for (const host of hosts) {
      const name = fileName(host);
      // Version 1 goes first, since a writer stores the new file before it deletes the old.
      const [version1, current] = [this.#scopeFolder, this.#folder].map((folder) => readRecord(join(folder, name)));
      if (current || version1) reading.set(host, { current: current?.record, version1: version1?.record });
    }
    return reading;
  }

  all(): Promise<FactReading> {
    const hosts = [this.#scopeFolder, this.#folder].flatMap((folder) =>
      recordNames(folder).flatMap((name) => hostInName(name) ?? readRecord(join(folder, name))?.host ?? []),
    );
    return this.get(hosts);
  }

  async set(host: string, record: StoredRecord, replaces: CacheEntry): Promise<boolean> {
    const text = `${JSON.stringify({ host, ...recordJson(record) }, null, 2)}\n`;
    const [path, version1Path] = [join(this.#folder, fileName(host)), join(this.#scopeFolder, fileName(host))];
    return this.#withLock(path, () => {
      if (readRecord(path)?.record.revision !== replaces.current?.revision) return false;
      writeFileSync(`${path}.new`, text, { flush: true });
      renameSync(`${path}.new`, path);
      const isMoved = readRecord(version1Path)?.record.revision === replaces.version1?.revision;
      if (isMoved) rmSync(version1Path, { force: true });
      return true;
    });
  }

  get #indexPath(): string {
    return join(this.#folder, 'names');
  }

  /** The newline comes first too, so that a line that was cut short spoils no other. */
  #appendToIndex(line: string): void {
    onDisk(this.#indexPath, () => appendFileSync(this.#indexPath, `\n${line}\n`, { flush: true }));
  }

  /** `work` is synchronous, so that a busy event loop cannot let the lock go stale. */
  async #withLock<T>(path: string, work: () => T): Promise<T> {
    // On import the library hooks the process's signals, which only writers should pay for.
    const { default: lockfile } = await import('proper-lockfile');
    const lock = (): (() => void) => lockfile.lockSync(path, { realpath: false, stale: STALE_LOCK_MILLISECONDS });
    this.#makeFolder();
    for (let attempt = 0; ; attempt++) {
      const release = onDisk(path, () => unless('ELOCKED', lock));
      if (release) {
        try {
          return onDisk(path, work);
        } finally {
          release();
        }
      }
      await backOff(attempt);
    }
  }

  #makeFolder(): void {
    onDisk(this.#folder, () => {
      if (!mkdirSync(this.#folder, { recursive: true, mode: 0o700 })) return;
      writeFileSync(join(this.#scopeFolder, '.gitignore'), '*\n');
      this.#appendToIndex(WHOLE_INDEX);
    });
  }
}

function readText(path: string): string | undefined {
  // Asking first is far cheaper than the error, and most hosts have no file of version 1.
  return existsSync(path) ? onDisk(path, () => unless('ENOENT', () => readFileSync(path, 'utf8'))) : undefined;
}

function recordNames(folder: string): string[] {
  return existsSync(folder) ? onDisk(folder, () => readdirSync(folder)).filter((name) => RECORD_NAME.test(name)) : [];
}

/** A file that makes no sense gives a record without facts, which reads as damaged or as newer. */
function readRecord(path: string): { host: string | undefined; record: StoredRecord } | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  const json = jsonOf(text);
  const { host, version = 0 } = OUTLINE.safeParse(json).data ?? {};
  const record = RECORD_JSON.safeParse(json).data ?? { version, revision: '', expiresAt: 0, facts: new Uint8Array() };
  return { host, record };
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function fileName(host: string): string {
  return `${safeName(host)}.json`;
}

/** The usual host names can be told from their file's name, even where the file is damaged. */
function hostInName(name: string): string | undefined {
  const stem = name.slice(0, name.lastIndexOf('-'));
  return [stem, stem.replaceAll('_', '.')].find((host) => fileName(host) === name);
}
