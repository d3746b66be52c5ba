import { createHash } from 'node:crypto';
import type { DiagnosticCode } from '../../diagnostics/diagnostic.js';
import { Signal, VarforgeError } from '../../diagnostics/errors.js';

const CODES = new Map<string | undefined, DiagnosticCode>([
  ['ENOENT', 'not-found'],
  ['ENOTDIR', 'not-found'],
  ['EACCES', 'forbidden'],
  ['EPERM', 'forbidden'],
  ['EROFS', 'forbidden'],
]);

/** Turns a failure of the file system into a diagnostic that names `path`. */
export function onDisk<T>(path: string, access: () => T): T {
  try {
    return access();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (error instanceof Signal || code === undefined) throw error;
    throw new VarforgeError(CODES.get(code) ?? 'unavailable', `could not use ${path}: ${message.split(',')[0]}`);
  }
}

export function unless<T>(code: string, access: () => T): T | undefined {
  try {
    return access();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === code) return undefined;
    throw error;
  }
}

/** Readable, and distinct on any file system, whatever the name's case, length or characters. */
export function safeName(name: string): string {
  const digest = createHash('sha256').update(JSON.stringify(name)).digest('hex');
  return `${name.slice(0, 64).replace(/[^\w-]/g, '_')}-${digest.slice(0, 16)}`;
}
