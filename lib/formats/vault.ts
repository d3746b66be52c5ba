import { createCipheriv, createHmac, pbkdf2Sync, timingSafeEqual } from 'node:crypto';
import { VarforgeError } from '../diagnostics/errors.js';

const MARKER = '$ANSIBLE_VAULT';
const CIPHER = 'AES256';
const KEY_BYTES = 32;
const BLOCK_BYTES = 16;
const KEY_ROUNDS = 10_000;
const LINE_WIDTH = 80;

interface Keys {
  /** Counter mode: the same step encrypts and decrypts. */
  transform(bytes: Uint8Array): Buffer;
  sign(bytes: Uint8Array): Buffer;
}

export function isVault(content: Uint8Array | string): boolean {
  const start =
    typeof content === 'string' ? content : new TextDecoder().decode(content.subarray(0, 2 * MARKER.length));
  return start.startsWith(MARKER);
}

/** Tries every password, whatever vault id the envelope names. */
export function decryptVault(envelope: string, passwords: readonly string[]): Uint8Array {
  const { salt, signature, encrypted } = openEnvelope(envelope);
  for (const password of passwords) {
    const keys = deriveKeys(password, salt);
    if (!timingSafeEqual(keys.sign(encrypted), signature)) continue;
    const padded = keys.transform(encrypted);
    return padded.subarray(0, padded.length - (padded.at(-1) ?? 0));
  }
  throw new VarforgeError('vault', 'no vault password decrypts this', {
    hint: 'Give its password with --vault-password-file or `vaultPasswords`.',
  });
}

/** @param vaultId Written in the header, which makes it format 1.2. */
export function encryptVault(plain: Uint8Array, password: string, salt: Uint8Array, vaultId?: string): string {
  const keys = deriveKeys(password, salt);
  const padding = BLOCK_BYTES - (plain.length % BLOCK_BYTES);
  const encrypted = keys.transform(Buffer.concat([plain, Buffer.alloc(padding, padding)]));
  const body = toHex(Buffer.from([salt, keys.sign(encrypted), encrypted].map(toHex).join('\n')));
  const header = vaultId && vaultId !== 'default' ? [MARKER, '1.2', CIPHER, vaultId] : [MARKER, '1.1', CIPHER];
  return `${header.join(';')}\n${body.replace(new RegExp(`.{1,${LINE_WIDTH}}`, 'g'), '$&\n')}`;
}

function openEnvelope(envelope: string): { salt: Buffer; signature: Buffer; encrypted: Buffer } {
  const [header = '', ...lines] = envelope.trim().split(/[\r\n]+/);
  const [marker, , cipher] = header.split(';').map((field) => field.trim());
  if (marker !== MARKER || cipher !== CIPHER) {
    throw new VarforgeError('vault', `vault data must start with the line ${MARKER};1.1;${CIPHER}`, {
      hint: 'Write an inline value as `!vault |`, which keeps its line breaks.',
    });
  }
  const body = fromHex(lines.map((line) => line.trim()).join(''));
  const [salt, signature, encrypted] = body.toString('latin1').split('\n').map(fromHex);
  if (!salt || signature?.length !== KEY_BYTES || !encrypted?.length || encrypted.length % BLOCK_BYTES !== 0) {
    throw damaged();
  }
  return { salt, signature, encrypted };
}

function deriveKeys(password: string, salt: Uint8Array): Keys {
  const material = pbkdf2Sync(password, salt, KEY_ROUNDS, 2 * KEY_BYTES + BLOCK_BYTES, 'sha256');
  const cipherKey = material.subarray(0, KEY_BYTES);
  const signingKey = material.subarray(KEY_BYTES, 2 * KEY_BYTES);
  const counter = material.subarray(2 * KEY_BYTES);
  return {
    transform: (bytes: Uint8Array): Buffer => createCipheriv('aes-256-ctr', cipherKey, counter).update(bytes),
    sign: (bytes: Uint8Array): Buffer => createHmac('sha256', signingKey).update(bytes).digest(),
  };
}

function toHex(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString('hex');
}

function fromHex(text: string): Buffer {
  const bytes = Buffer.from(text, 'hex');
  if (bytes.length * 2 !== text.length) throw damaged();
  return bytes;
}

function damaged(): VarforgeError {
  return new VarforgeError(
    'vault',
    'the vault data is damaged: it is cut short, or holds more than hexadecimal digits',
  );
}
