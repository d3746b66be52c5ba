import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type Limits, limitExceeded } from '../../diagnostics/limits.js';
import type { EntryKind, ProjectFiles } from '../../formats/project-files.js';
import { compareText } from '../../python/code-points.js';
import { onDisk } from '../files/on-disk.js';
import { realPathOf } from './install-folders.js';

const ANY_EXECUTE_BIT = 0o111;

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** Every file that the caller can read, for a repo that is trusted. Pipes and devices stay out of reach. */
export class MachineFiles implements ProjectFiles {
  readonly root = '/';

  constructor(private readonly limits: Limits) {}

  kind(path: string): EntryKind | undefined {
    const stat = statOf(path);
    return stat?.isFile() ? 'file' : stat?.isDirectory() ? 'directory' : undefined;
  }

  list(directory: string): readonly string[] {
    return this.kind(directory) === 'directory'
      ? onDisk(`'${directory}'`, () => readdirSync(directory).sort(compareText))
      : [];
  }

  read(path: string): Uint8Array {
    const stat = statOf(path);
    if (!stat?.isFile()) throw new VarforgeError('not-found', `there is no file '${path}'`);
    if (stat.size <= this.limits.fileBytes) return onDisk(`'${path}'`, () => readFileSync(path));
    const error = limitExceeded('fileBytes', this.limits);
    throw error.with({ message: `'${path}' is too large: ${error.message}` });
  }

  realPath(path: string): string {
    return realPathOf(path);
  }

  leadsOutside(path: string): boolean {
    return this.kind(path) === undefined && statOf(path) !== undefined;
  }

  isExecutable(path: string): boolean {
    const stat = statOf(path);
    return stat?.isFile() === true && (stat.mode & ANY_EXECUTE_BIT) !== 0;
  }

  modeOf(path: string): number {
    return (statOf(path)?.mode ?? 0o644) & 0o7777;
  }

  isIgnored(): boolean {
    return false;
  }
}
