import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type LogEntry, RUN_LIFETIME_MILLISECONDS, type RunStore } from '../../service/runs/store.js';
import { onDisk, safeName, unless } from '../files/on-disk.js';

const OWNER_ONLY = { folder: 0o700, file: 0o600 };

/** A folder for each log, and a file for each entry. It takes no locks, so a killed process leaves none behind. */
export class FileRunStore implements RunStore {
  /** @param directory It is made by the first write. */
  constructor(private readonly directory: string) {}

  async read(log: string, first: number, last = Number.POSITIVE_INFINITY): Promise<LogEntry[]> {
    const folder = join(this.directory, safeName(log));
    const entries: LogEntry[] = [];
    for (let index = first; index <= last; index++) {
      const bytes = onDisk(folder, () => unless('ENOENT', () => readFileSync(join(folder, `${index}.gz`))));
      if (!bytes) break;
      entries.push({ index, bytes });
    }
    return entries;
  }

  async write(log: string, { index, bytes }: LogEntry): Promise<boolean> {
    const folder = join(this.directory, safeName(log));
    return onDisk(folder, () => {
      if (index === 0) this.#makeRoom(folder);
      const draft = join(folder, `${randomUUID()}.new`);
      try {
        writeFileSync(draft, bytes, { mode: OWNER_ONLY.file, flush: true });
        // Unlike a rename, a link fails where the name is taken.
        return unless('EEXIST', () => linkSync(draft, join(folder, `${index}.gz`)) ?? true) ?? false;
      } finally {
        rmSync(draft, { force: true });
      }
    });
  }

  /** A log that nobody has written to for a run's whole lifetime has expired. */
  #makeRoom(folder: string): void {
    const { directory } = this;
    mkdirSync(directory, { recursive: true, mode: OWNER_ONLY.folder });
    const ignoreFile = join(directory, '.gitignore');
    if (!existsSync(ignoreFile) || statSync(ignoreFile).size === 0) writeFileSync(ignoreFile, '*\n');
    for (const entry of readdirSync(directory, { withFileTypes: true })) {
      const path = join(directory, entry.name);
      const writtenAt = entry.isDirectory() ? statSync(path, { throwIfNoEntry: false })?.mtimeMs : undefined;
      if (writtenAt && writtenAt + RUN_LIFETIME_MILLISECONDS < Date.now())
        rmSync(path, { recursive: true, force: true });
    }
    mkdirSync(folder, { recursive: true, mode: OWNER_ONLY.folder });
  }
}
