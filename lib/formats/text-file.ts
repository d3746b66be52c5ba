import { isUtf8 } from 'node:buffer';
import { sourceAt } from '../diagnostics/diagnostic.js';
import { VarforgeError } from '../diagnostics/errors.js';

/** Counts from 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** Drops a byte order mark. Bytes that are not UTF-8 are refused, except on a comment line, where they do no harm. */
export function decodeText(bytes: Uint8Array, path: string): string {
  const text = new TextDecoder().decode(bytes);
  if (!isUtf8(bytes)) refuseAt(text, text.search(/^(?![ \t]*[#;]).*\ufffd/m), path);
  return text;
}

/** No text holds a NUL, and nearly every UTF-16 or binary file does. */
export function refuseBinary(text: string, path: string): void {
  refuseAt(text, text.indexOf('\0'), path);
}

function refuseAt(text: string, offset: number, path: string): void {
  if (offset < 0) return;
  throw new VarforgeError('syntax', 'this file is not UTF-8 text: it may be UTF-16, Latin-1 or binary', {
    source: sourceAt(path, lineAt(text, offset)),
    hint: 'Save it as UTF-8.',
  });
}

/** Whether the system could run it: a script with a `#!` line, or a Linux binary. */
export function startsAsProgram(bytes: Uint8Array): boolean {
  const start = Buffer.from(bytes.subarray(0, 4)).toString('latin1');
  return start.startsWith('#!') || start === '\x7fELF';
}
