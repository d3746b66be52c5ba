import { checkLimit } from '../../diagnostics/budget.js';
import { NO_NEEDS, UnknownValue } from '../../diagnostics/unknown.js';
import type { Value } from '../../python/values.js';
import { PyObject } from '../../python/values.js';
import type { Preview } from './preview.js';
/** Text with parts that cannot be shown. It stands only in previews, so no filter or operator ever meets one. */
export class HoledText extends PyObject {
  readonly typeName = 'str';

  /**
   * @param text With each hole as the Jinja that was written.
   * @param fixed The known text before, between and after the holes. An unknown block is one hole.
   */
  constructor(
    readonly text: string,
    readonly fixed: readonly string[] = ['', ''],
  ) {
    super();
  }

  static join(parts: readonly (string | HoledText)[]): HoledText {
    const fixed = [''];
    let text = '';
    for (const part of parts) {
      const [first, ...rest] = typeof part === 'string' ? [part] : part.fixed;
      fixed[fixed.length - 1] += first as string;
      for (const run of rest) fixed.push(run);
      text += typeof part === 'string' ? part : part.text;
      checkLimit('textLength', text.length);
    }
    return new HoledText(text, fixed);
  }

  override str(): string {
    return this.text;
  }
}

/** What a preview's render holds in place of a value that is unknown, faulty or secret. */
export class Hole extends PyObject {
  readonly typeName = 'hole';

  /** @param preview What shows where the value is only written out. */
  constructor(
    readonly isSecret: boolean,
    readonly preview?: Value,
  ) {
    super();
  }

  /** Whatever is computed from it is a hole that shows nothing. */
  get opaque(): Hole {
    return this.isSecret ? SECRET_HOLE : UNKNOWN_HOLE;
  }
}

export const UNKNOWN_HOLE = new Hole(false);
export const SECRET_HOLE = new Hole(true);

/** Thrown on reading a hole as a value. Its needs were noted when the hole was made. */
export class HoleRead extends UnknownValue {
  /** @param ofFile Set where a lookup rendered a template file that has holes. */
  constructor(
    readonly hole: Hole,
    readonly ofFile?: Preview,
  ) {
    super(NO_NEEDS);
  }
}
