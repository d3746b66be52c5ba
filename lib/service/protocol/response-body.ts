import { checkLimit, RequestAborted } from '../../diagnostics/budget.js';
import type { Diagnostic, DiagnosticCode } from '../../diagnostics/diagnostic.js';
import { Crash, VarforgeError } from '../../diagnostics/errors.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { encodeText, encodeValue } from '../../eval/encode.js';
import { Dict } from '../../python/dict.js';
import { PyObject, type Value } from '../../python/values.js';

const CHUNK_CHARACTERS = 32 * 1024;

/** A response as UTF-8 JSON. It is held in pieces, since a large one is longer than any JavaScript string. */
export class ResponseBody {
  readonly byteLength: number;

  /** @param errorCode Set when the request failed as a whole. */
  constructor(
    readonly chunks: readonly Uint8Array[],
    readonly errorCode?: DiagnosticCode,
  ) {
    this.byteLength = chunks.reduce((total, chunk) => total + chunk.byteLength, 0);
  }

  text(): string {
    return Buffer.concat(this.chunks).toString();
  }
}

/** Turns JSON text into bytes as it is made, so that an answer never lives on the heap. */
export class ResponseWriter {
  readonly #chunks: Uint8Array[] = [];
  #pending: string;
  #separator = '';
  #byteLength = 0;

  /** @param opening The response up to the first member of its one long list or object. */
  constructor(opening: string) {
    this.#pending = opening;
  }

  member(json: string): void {
    this.#pending += this.#separator + json;
    this.#separator = ',';
    if (this.#pending.length >= CHUNK_CHARACTERS) this.#flush();
  }

  /** @param rest The response's other fields. */
  finish(closing: ']' | '}', rest: object): ResponseBody {
    this.#pending += `${[closing, ...toJsonMembers(rest)].join(',')}}`;
    this.#flush();
    return new ResponseBody(this.#chunks);
  }

  #flush(): void {
    const chunk = Buffer.from(this.#pending);
    this.#pending = '';
    this.#byteLength += chunk.byteLength;
    checkLimit('answerBytes', this.#byteLength);
    this.#chunks.push(chunk);
  }
}

/** A Python value inside a plain object. A bare number or array there is JavaScript's, and would lose `1.0`. */
export class Data {
  constructor(readonly value: Value) {}
}

/** As `JSON.stringify`, but a `Map` is an object, and `Data` and `Dict` go through the value encoder. */
export function toJson(tree: unknown, reveal = false): string {
  if (typeof tree === 'string') return encodeText(tree);
  if (typeof tree === 'bigint') return String(tree);
  if (tree === null || typeof tree !== 'object') return JSON.stringify(tree ?? null);
  if (tree instanceof Data) return encodeValue(tree.value, reveal);
  if (tree instanceof Dict || tree instanceof PyObject) return encodeValue(tree, reveal);
  if (Array.isArray(tree)) return `[${tree.map((member) => toJson(member, reveal)).join(',')}]`;
  return `{${toJsonMembers(tree, reveal).join(',')}}`;
}

function toJsonMembers(tree: object, reveal = false): string[] {
  const entries: [string, unknown][] = tree instanceof Map ? [...tree] : Object.entries(tree);
  return entries
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => `${encodeText(key)}:${toJson(member, reveal)}`);
}

export function respondWith(response: object): ResponseBody {
  return new ResponseBody([Buffer.from(toJson(response))]);
}

export function diagnosticOf(error: unknown): Diagnostic {
  if (error instanceof RequestAborted) return error.reason.toDiagnostic();
  if (error instanceof VarforgeError) return error.toDiagnostic();
  if (error instanceof UnknownValue) {
    const keys = error.needs.flatMap((need) => ('key' in need ? JSON.stringify(need.key) : []));
    const hint = keys.length > 0 ? `Supply ${keys.join(', ')} in \`answers\`.` : undefined;
    return {
      code: 'unsupported',
      message: `the request as a whole depends on something that is not known (${[...new Set(error.needs.map(({ kind }) => kind))].join(', ')})`,
      hint,
    };
  }
  if (error instanceof Crash) return { ...diagnosticOf(error.cause), source: error.source };
  // A message from elsewhere may quote a secret; the kind and the place of the crash do not.
  const place = error instanceof Error ? `${error.name} ${error.stack?.match(/^\s+(at .*)$/m)?.[1] ?? ''}` : 'unknown';
  return { code: 'internal', message: `Varforge failed: ${place.trim()}`, hint: 'This is a bug. Please report it.' };
}

export function failureBody(error: unknown): ResponseBody {
  const diagnostic = diagnosticOf(error);
  return new ResponseBody(respondWith({ error: diagnostic }).chunks, diagnostic.code);
}
