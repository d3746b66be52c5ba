import type { Value } from '../../python/values.js';
import { addMarks, reading, SECRET } from '../marks.js';

interface Call {
  readonly args: readonly Value[];
  readonly result: Value;
  readonly marks: number;
}

/** The last call at each place in a template, so that hosts which filter one long list alike do it once. */
export class RepeatedCalls {
  readonly #last = new Map<object, Call>();

  /** @param isPure Asked after `work`: whether it drew on nothing but `args`. */
  recall(site: object, args: readonly Value[], work: () => Value, isPure: () => boolean): Value {
    const last = this.#last.get(site);
    if (last?.args.length === args.length && last.args.every((arg, index) => Object.is(arg, args[index]))) {
      addMarks(last.marks);
      return last.result;
    }
    const outer = reading.marks;
    // A filter must still know that its arguments may be secret.
    reading.marks &= SECRET;
    try {
      const result = work();
      if (isPure() && (reading.marks & SECRET) === 0) this.#last.set(site, { args, result, marks: reading.marks });
      return result;
    } finally {
      reading.marks |= outer;
    }
  }
}
