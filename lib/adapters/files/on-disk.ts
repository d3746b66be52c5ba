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
