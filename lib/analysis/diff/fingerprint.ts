import { createHash } from 'node:crypto';
import { VarforgeError } from '../../diagnostics/errors.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { isSetback, type Setback } from '../../eval/attempt.js';
import { Encoder } from '../../eval/encode.js';
import type { Scope } from '../../eval/scope.js';
import { variableOutcome } from '../../hosts/host-variables.js';
import type { Value } from '../../python/values.js';
import { VIEW_NAMES } from '../recorder.js';
import { asWritten, mentionedIn } from '../written.js';

const LONGEST_KEPT = 200;

export function digest(text: string): string {
  return text.length <= LONGEST_KEPT ? text : createHash('sha256').update(text).digest('base64');
}

/** Texts that are equal exactly when two values are. They hold secrets in clear, and never leave the process. */
export class Fingerprints {
  readonly #encoder = new Encoder(true);
  readonly #known = new WeakMap<object, string>();
  readonly #written = new WeakMap<object, string>();

  /** A fault that only moved is the same fault. */
  of(outcome: Value | Setback | undefined): string {
    if (outcome === undefined) return '';
    if (outcome instanceof UnknownValue) return 'deferred';
    if (outcome instanceof VarforgeError) return `${outcome.code}: ${outcome.message}`;
    if (typeof outcome !== 'object' || outcome === null) return this.#encoder.encode(outcome);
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
    const known = this.#written.get(raw) ?? this.of(asWritten(raw));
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

  /**
   * Stands for a value that cannot be computed: the values of the variables that its templates name, and for
   * those that have none, their text and what they name in turn.
   */
  ofMentioned(scope: Scope, words: Iterable<string>): string {
    const names = new Set(words);
    let text = '';
    for (const name of names) {
      const definition = VIEW_NAMES.has(name) ? undefined : scope.definition(name);
      if (!definition) continue;
      const outcome = variableOutcome(scope, name);
      text += `${name}=${isSetback(outcome) ? this.ofDefinition(scope, name) : this.of(outcome)}\n`;
      if (isSetback(outcome)) for (const word of mentionedIn(definition.raw)) names.add(word);
    }
    return digest(text);
  }
}
