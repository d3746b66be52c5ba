import { gunzipSync, gzipSync } from 'node:zlib';
import { VarforgeError } from '../diagnostics/errors.js';

/** DynamoDB's 400 KB, less room for the keys. Every cache keeps to it, so that facts can move between them. */
const MAX_STORED_BYTES = 400_000;
const MAX_TEXT_BYTES = 16 * 1024 * 1024;

export function compress(host: string, text: string): Uint8Array {
  if (Buffer.byteLength(text) > MAX_TEXT_BYTES) throw tooLarge(host, MAX_TEXT_BYTES, 'as JSON');
  const compressed = gzipSync(text);
  if (compressed.length > MAX_STORED_BYTES) throw tooLarge(host, MAX_STORED_BYTES, 'compressed');
  return compressed;
}

export function decompress(compressed: Uint8Array): string {
  return gunzipSync(compressed, { maxOutputLength: MAX_TEXT_BYTES }).toString();
}

function tooLarge(host: string, bytes: number, form: string): VarforgeError {
  return new VarforgeError('limit', `the facts of ${host} are over ${bytes.toLocaleString('en-US')} bytes ${form}`, {
    hint: 'Its cached facts are unchanged. Leave out bulky facts, such as packages or services.',
  });
}
