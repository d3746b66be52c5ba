import { hash } from 'node:crypto';
import { VarforgeError } from '../../diagnostics/errors.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import type { Setback } from '../../eval/attempt.js';
import { Encoder } from '../../eval/encode.js';
import type { Scope } from '../../eval/scope.js';
import type { Value } from '../../python/values.js';
import { asWritten } from '../written.js';

const LONGEST_KEPT = 200;
/** V8 hashes a much longer text by its length alone. */
const LONGEST_KEY = 8000;

export function digest(text: string): string {
  return text.length <= LONGEST_KEPT ? text : hash('sha256', text, 'base64');
}

/** Texts that are equal exactly when two values are. They hold secrets in clear, and never leave the process. */
export class Fingerprints {
  readonly #encoder = new Encoder(true);
  readonly #known = new WeakMap<object, string>();
  readonly #written = new WeakMap<object, string>();
  readonly #numbers = new Map<string, number>();

  /** The same small number for the same text. */
  numberOf(text: string): number {
    const key = text.length > LONGEST_KEY ? digest(text) : text;
    const known = this.#numbers.get(key);
    if (known !== undefined) return known;
    this.#numbers.set(key, this.#numbers.size);
    return this.#numbers.size - 1;
  }

  /** A fault that only moved is the same fault. */
  of(outcome: Value | Setback | undefined): string {
    if (outcome === undefined) return '';
    if (typeof outcome !== 'object' || outcome === null) return this.#encoder.encode(outcome);
    if (outcome instanceof UnknownValue) return 'deferred';
    if (outcome instanceof VarforgeError) return `${outcome.code}: ${outcome.message}`;
    let known = this.#known.get(outcome);
    if (known === undefined) {
      known = digest(this.#encoder.encode(outcome));
      // A short text is its own digest, and is made again faster than it is remembered.
      if (!/^[[{"]/.test(known)) this.#known.set(outcome, known);
    }
    return known;
  }

  areAlike(before: Value | Setback | undefined, after: Value | Setback | undefined): boolean {
    return Object.is(before, after) || this.of(before) === this.of(after);
  }

  ofWritten(raw: Value): string {
    if (typeof raw !== 'object' || raw === null) return this.of(raw);
    const known = this.#written.get(raw) ?? (this.of(asWritten(raw)) || 'unwritten');
    this.#written.set(raw, known);
    return known;
  }

  /** The text of a variable's winning definition, or of all where they are merged. */
  ofDefinition(scope: Scope, name: string): string {
    const definitions = scope.place.session.mergesHashes
      ? scope.definitions(name).map(({ definition }) => definition)
      : [scope.definition(name)];
    return definitions.map((definition) => (definition ? this.ofWritten(definition.raw) : '')).join('\n');
  }
}
