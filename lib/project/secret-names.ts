import { posix } from 'node:path';
import { splitSource } from '../diagnostics/diagnostic.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { Secret, writtenText } from '../formats/source-values.js';
import { Dict } from '../python/dict.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';

const PASSWORD_ENDING =
  '(?:pass|passwd|password|passphrase|private_key|secret|(?:secret|access|api|session)_key|token)';
/** `ansible_ask_pass` and `ansible_become_ask_pass` are switches. */
const PASSWORD_VARIABLE = `ansible_(?:\\w+_)?(?<!_ask_)${PASSWORD_ENDING}`;
const WHOLE_PASSWORD_VARIABLE = new RegExp(`^${PASSWORD_VARIABLE}$`);
const PASSWORD_IN_LINE = new RegExp(`\\b${PASSWORD_VARIABLE}["']?\\s*[=:]`);

/** `.vault_pass`, `vault-password.txt`, `.become_pass.prod`, `prod.vault-key` and their like. */
const PASSWORD_FILE = /(^|[-_.])(vault[-_.]?(pwd?|key)|(vault|become)[-_.]?pass(word|wd|phrase)?)([-_.]|$)|^\.vault$/i;
/** `vault_passwords.yml` holds variables, and `group_vars/all/vault_pass` does too. */
const ANSIBLE_CONTENT = /\.(ya?ml|json|j2|md)$|(^|\/)(group_vars|host_vars|vars|defaults)\//;
const CREDENTIALS_FILE = /^(?:\.env(?:rc|\.(?!example|sample|template|dist).+)?|id_(?:rsa|dsa|ecdsa|ed25519)|\.netrc)$/;
const TEMPLATE = /\.j2$|(^|\/)templates\//;

const SPEAKS_OF_SECRET = /pass(?:w|phrase|(?![a-z]))|secret|token|credential|private|vault|salt|psk|key(?![a-z])/i;
const URL_WITH_PASSWORD = /:\/\/[^\s/@]+@/;

/** Whether a connection or become plugin takes a password, key or token from this variable. */
export function isPasswordVariable(name: string): boolean {
  return name.startsWith('ansible_') && WHOLE_PASSWORD_VARIABLE.test(name);
}

/** Whether a line of a file sets such a variable. */
export function setsPassword(line: string): boolean {
  return PASSWORD_IN_LINE.test(line);
}

/** A parser's message may quote a part of the line at fault, and passwords are full of what parsers trip over. */
export function withoutPassword(error: VarforgeError, file: Uint8Array): VarforgeError {
  const line =
    error.source === undefined ? '' : new TextDecoder().decode(file).split('\n')[splitSource(error.source).line - 1];
  if (!setsPassword(line ?? '')) return error;
  const hint = 'Put the password in quotes.';
  return new VarforgeError(error.code, 'this line sets a password, and is not valid', { source: error.source, hint });
}

/** @param path Relative to the project. */
export function hasPasswordFileName(path: string): boolean {
  return PASSWORD_FILE.test(posix.basename(path)) && !ANSIBLE_CONTENT.test(path);
}

/** `.env`, a private SSH key and their like. */
export function hasCredentialsFileName(path: string): boolean {
  return CREDENTIALS_FILE.test(posix.basename(path)) && !TEMPLATE.test(path);
}

/** A wide guess, for where there is already a reason to expect secrets. */
export function speaksOfSecret(name: string): boolean {
  return SPEAKS_OF_SECRET.test(name);
}

export function holdsUrlWithPassword(text: string): boolean {
  return URL_WITH_PASSWORD.test(text);
}

/** Wraps the secret parts of a variable's raw value. */
export type Marking = (name: string, raw: Value) => Value;

export const inClear: Marking = (_, raw) => raw;
export const whollySecret: Marking = (_, raw) => new Secret(raw);

/** A raw value in which each part is secret whose name speaks of a secret. What has no such part is not copied. */
export function secretByName(name: string, raw: Value): Value {
  if (raw === null || typeof raw === 'boolean') return raw;
  if (speaksOfSecret(name) || holdsUrlWithPassword(writtenText(raw) ?? '')) return new Secret(raw);
  if (Array.isArray(raw)) {
    const members = raw.map((member) => secretByName('', member));
    return members.some((member, index) => member !== raw[index]) ? members : raw;
  }
  if (!(raw instanceof Dict)) return raw;
  const entries = raw.entries().map(([key, member]) => [key, secretByName(toText(key), member)] as const);
  return entries.some(([key, member]) => member !== raw.get(key)) ? new Dict(entries) : raw;
}
