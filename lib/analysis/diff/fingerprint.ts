import { createHash } from 'node:crypto';
import { VarforgeError } from '../../diagnostics/errors.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { attempt, isSetback, presumed, type Setback } from '../../eval/attempt.js';
import { Encoder } from '../../eval/encode.js';
import { finalize } from '../../eval/finalize.js';
import { marked } from '../../eval/marks.js';
import type { Scope } from '../../eval/scope.js';
import type { Session } from '../../eval/session.js';
import { previewOf } from '../../eval/unknown/previews.js';
import type { Gaps } from '../../jinja/preview/preview.js';
import type { Value } from '../../python/values.js';
import { asWritten } from '../written.js';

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

  /** Stands for what a preview does not show: the known values that went into its holes. */
  ofGaps({ operands }: Gaps, session: Session): string {
    const texts = Array.from(operands, ({ value }) => {
      const outcome = presumed(attempt(session, () => finalize(value)));
      return this.of(isSetback(outcome) ? previewOf(value, session).value : outcome);
    });
    return digest([...new Set(texts)].sort().join('\n'));
  }

  /** Stands for a variable that has no certain value. */
  ofPreview(scope: Scope, name: string): string {
    const { session } = scope.place;
    const slot = marked(() => scope.slot(name)).value;
    const preview = slot === undefined ? undefined : previewOf(slot, session);
    return preview ? this.of(preview.value) + this.ofGaps(preview.gaps, session) : '';
  }
}
