import { fieldsOf, slicesOf } from '../adapters/remote/json-slices.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { Dict } from '../python/dict.js';
import { parseJson } from '../python/json.js';
import type { Value } from '../python/values.js';
import type { Operation } from '../service/protocol/request.js';
import type { ResponseBody } from '../service/protocol/response-body.js';
import type { Responses, Trailer } from '../service/protocol/responses.js';

/** Fields that hold a user's value, a record of such values, or a record by a user's names. */
const VALUES = new Set(['value', 'raw', 'item', 'before', 'after', 'beforePreview', 'afterPreview', 'loop']);
const RECORDS_OF_VALUES = new Set(['vars', 'previews', 'args', 'environment', 'targetVars', 'options', 'facts']);
const RECORDS = new Set(['hosts', 'errors', 'deferred', 'uses', 'groups', 'children', 'sources']);

/** Plain data, in which users' values stay Python's and so keep `1.0` and big integers. */
function structured(value: Value, field = '', isOfPayload = false): unknown {
  // A payload's preview has fields of its own, and any other preview is a value.
  if (VALUES.has(field) || (field === 'preview' && !isOfPayload)) return value;
  if (typeof value === 'bigint') return Number(value);
  if (Array.isArray(value)) return value.map((member) => structured(member));
  if (!(value instanceof Dict)) return value;
  if (RECORDS_OF_VALUES.has(field)) return Object.fromEntries(value.entries());
  const fieldOf = (key: Value): string => (RECORDS.has(field) ? '' : String(key));
  return Object.fromEntries(
    value.entries().map(([key, member]) => [key, structured(member, fieldOf(key), value.has('status'))]),
  );
}

type Response<Op extends Operation> = Responses<Value>[Op];
type Member<T> = T[keyof T & (T extends readonly unknown[] ? number : string)];

/** An answer, read a member at a time, since the whole may not fit on the heap. */
export class Reply<Op extends Operation> {
  readonly bytes: Buffer;
  #fields: Map<string, Buffer> | undefined;

  constructor({ chunks }: ResponseBody) {
    this.bytes = Buffer.concat(chunks);
  }

  get warnings(): Diagnostic[] {
    return JSON.parse(this.#slice('warnings')?.toString() ?? '[]');
  }

  get oldestFact(): Trailer['oldestFact'] {
    return JSON.parse(this.#slice('oldestFact')?.toString() ?? 'null') ?? undefined;
  }

  field<Name extends keyof Response<Op> & string>(name: Name): Response<Op>[Name] {
    return structured(parseJson(String(this.#slice(name))), name) as Response<Op>[Name];
  }

  *list<Name extends keyof Response<Op> & string>(name: Name): Generator<Member<Response<Op>[Name]>> {
    for (const slice of slicesOf(this.#slice(name) as Buffer)) yield this.#member(slice);
  }

  *entries<Name extends keyof Response<Op> & string>(name: Name): Generator<[string, Member<Response<Op>[Name]>]> {
    for (const [key, slice] of fieldsOf(this.#slice(name) as Buffer)) yield [key, this.#member(slice)];
  }

  /** Whether a member of a field passes `test`. Only those whose JSON holds `clue` are parsed. */
  some<Name extends keyof Response<Op> & string>(
    name: Name,
    clue: string,
    test: (member: Member<Response<Op>[Name]>) => boolean,
  ): boolean {
    if (!this.bytes.includes(clue)) return false;
    const json = this.#slice(name) as Buffer;
    const slices = json.toString('utf8', 0, 1) === '[' ? slicesOf(json) : [...fieldsOf(json).values()];
    return slices.some((slice) => slice.includes(clue) && test(this.#member(slice)));
  }

  #member<T>(slice: Buffer): T {
    return structured(parseJson(slice.toString())) as T;
  }

  #slice(name: string): Buffer | undefined {
    this.#fields ??= fieldsOf(this.bytes);
    return this.#fields.get(name);
  }
}
