import { currentLimits, overrun } from '../diagnostics/budget.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { Secret } from '../formats/source-values.js';
import { Bytes } from '../python/bytes.js';
import { Dict } from '../python/dict.js';
import { resolved } from '../python/lazy.js';
import { getAttribute } from '../python/methods/index.js';
import { toRepr, toText } from '../python/text.js';
import { PyObject, type Value } from '../python/values.js';

export const MASK = '<secret>';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON must escape
const NEEDS_ESCAPE = /["\\\u0000-\u001f\ud800-\udfff]/;

export function encodeText(text: string): string {
  return NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`;
}

/** JSON has no such numbers. Every parser reads `1e999` as infinity. */
function encodeFloat(value: number): string {
  if (Number.isFinite(value)) return toRepr(value);
  return Number.isNaN(value) ? '"NaN"' : `${value < 0 ? '-' : ''}1e999`;
}

const KEPT_KEYS = 10_000;

/** The one exit for values: lossless JSON, with secrets masked unless `reveal` is set. */
export class Encoder {
  /** How many secrets it has masked so far. */
  maskCount = 0;
  readonly #members = new Map<Value, string>();
  readonly #longest = currentLimits().valueLength;

  constructor(private readonly reveal: boolean) {}

  /** A key with the comma before it and its colon. */
  member(key: Value): string {
    let json = this.#members.get(key);
    if (json === undefined) {
      const encoded = this.encode(key);
      // Joining gives flat text, which is quick to copy again.
      json = [',', encoded.startsWith('"') ? encoded : encodeText(encoded), ':'].join('');
      if (typeof key === 'string' && this.#members.size < KEPT_KEYS) this.#members.set(key, json);
    }
    return json;
  }

  /** @param value Finalized. */
  encode(value: Value): string {
    if (typeof value === 'string') return encodeText(value);
    if (typeof value === 'number') return encodeFloat(value);
    if (value === null || typeof value !== 'object') return String(value);
    if (value instanceof PyObject) return this.#object(value);
    return value instanceof Dict ? this.#dict(value) : this.#list(value);
  }

  #dict(dict: Dict): string {
    let text = '';
    dict.forEach((member, key) => {
      text += (text ? this.member(key) : this.member(key).slice(1)) + this.encode(resolved(member));
      if (text.length > this.#longest) throw overrun('valueLength');
    });
    return `{${text}}`;
  }

  #list(list: readonly Value[]): string {
    let text = '';
    for (const member of list) {
      text += `${text && ','}${this.encode(member)}`;
      if (text.length > this.#longest) throw overrun('valueLength');
    }
    return `[${text}]`;
  }

  /** For a value whose length should spoil no other. */
  attempt(value: Value): string | VarforgeError {
    try {
      return this.encode(value);
    } catch (error) {
      if (error instanceof VarforgeError) return error;
      throw error;
    }
  }

  #object(value: PyObject): string {
    if (value instanceof Secret) {
      if (this.reveal) return this.encode(value.value);
      this.maskCount++;
      return `"${MASK}"`;
    }
    if (value instanceof Bytes) return encodeText(new TextDecoder().decode(value.data));
    if (value.members) return this.encode([...value.members()]);
    const isoformat = getAttribute(value, 'isoformat');
    return encodeText(toText(isoformat instanceof PyObject && isoformat.call ? isoformat.call([], undefined) : value));
  }
}

export function encodeValue(value: Value, reveal: boolean): string {
  return new Encoder(reveal).encode(value);
}
