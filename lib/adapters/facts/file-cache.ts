import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { VarforgeError } from '../../diagnostics/errors.js';
import { backOff } from '../../facts/back-off.js';
import type { FactCache, FactReading, FactRecord } from '../../facts/cache.js';
import { DEFAULT_RETENTION, type Retention } from '../../facts/retention.js';
import { encodeRecord, mayReplace, readingOf, type StoredRecord } from '../../facts/stored-record.js';
import { onDisk } from '../files/on-disk.js';

/** After this long, a lock is taken to be that of a process that died. */
const STALE_LOCK_MILLISECONDS = 5000;

const bytes = z.pipe(
  z.string(),
  z.transform((text) => Buffer.from(text, 'base64')),
);

const RECORD_FILE = z.object({
  version: z.number(),
  host: z.string(),
  revision: z.string(),
  gathered: z.boolean(),
  updatedAt: z.number(),
  expiresAt: z.number(),
  facts: bytes,
  history: bytes,
});

export interface FileFactCacheOptions {
  /** Holds one folder for each scope. It is made by the first write. */
  readonly directory: string;
  readonly scope: string;
  readonly retention?: Retention | undefined;
}

/** One file for each host. Writers take a lock and rename a whole file into place, so readers need no lock. */
export class FileFactCache implements FactCache {
  readonly retention: Retention;
  readonly #folder: string;

  constructor({ directory, scope, retention = DEFAULT_RETENTION }: FileFactCacheOptions) {
    this.retention = retention;
    this.#folder = join(directory, safeName(scope));
  }

  async get(hosts: readonly string[]): Promise<FactReading> {
    const stored = existsSync(this.#folder) ? hosts.flatMap((host) => readRecord(this.#path(host)) ?? []) : [];
    return readingOf(stored, this.retention.now());
  }

  async set(host: string, record: FactRecord, replaces: string | undefined): Promise<boolean> {
    const stored = encodeRecord(host, record);
    const text = JSON.stringify({ ...stored, facts: base64(stored.facts), history: base64(stored.history) }, null, 2);
    const path = this.#path(host);
    return this.#withLock(path, () => {
      if (!mayReplace(readRecord(path), replaces, this.retention.now())) return false;
      writeFileSync(`${path}.new`, `${text}\n`, { flush: true });
      renameSync(`${path}.new`, path);
      return true;
    });
  }

  async delete(host: string): Promise<void> {
    const path = this.#path(host);
    if (existsSync(path)) await this.#withLock(path, () => rmSync(path, { force: true }));
  }

  async keys(): Promise<string[]> {
    if (!existsSync(this.#folder)) return [];
    const names = onDisk(this.#folder, () => readdirSync(this.#folder)).filter((name) => /^[\w-]+\.json$/.test(name));
    return names.flatMap((name) => readRecord(join(this.#folder, name))?.host ?? []);
  }

  #path(host: string): string {
    return join(this.#folder, `${safeName(host)}.json`);
  }

  /** `work` is synchronous, so that a busy event loop cannot let the lock go stale. */
  async #withLock<T>(path: string, work: () => T): Promise<T> {
    // On import the library hooks the process's signals, which only writers should pay for.
    const { default: lockfile } = await import('proper-lockfile');
    const lock = (): (() => void) => lockfile.lockSync(path, { realpath: false, stale: STALE_LOCK_MILLISECONDS });
    onDisk(this.#folder, () => this.#makeFolder());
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
    const made = mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    if (made) writeFileSync(join(this.#folder, '.gitignore'), '*\n');
  }
}

function readRecord(path: string): StoredRecord | undefined {
  const text = onDisk(path, () => unless('ENOENT', () => readFileSync(path, 'utf8')));
  if (text === undefined) return undefined;
  try {
    return RECORD_FILE.parse(JSON.parse(text));
  } catch {
    throw new VarforgeError('syntax', `${path} is damaged, or is from a newer Varforge`, { hint: 'Remove the file.' });
  }
}

function unless<T>(code: string, access: () => T): T | undefined {
  try {
    return access();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === code) return undefined;
    throw error;
  }
}

/** Readable, and distinct on any file system, whatever the name's case, length or characters. */
function safeName(name: string): string {
  const digest = createHash('sha256').update(JSON.stringify(name)).digest('hex');
  return `${name.slice(0, 64).replace(/[^\w-]/g, '_')}-${digest.slice(0, 16)}`;
}

function base64(data: Uint8Array): string {
  return Buffer.from(data).toString('base64');
}
