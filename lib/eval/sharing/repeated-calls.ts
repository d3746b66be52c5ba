import type { Value } from '../../python/values.js';
import type { Marks } from '../marks.js';
import { addMarks, adopt, hasMark, hasRead, marked, SECRET } from '../marks.js';

interface Call {
  readonly args: readonly Value[];
  readonly result: Value;
  readonly marks: Marks;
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
    // A filter must still know that its arguments may be secret.
    if (hasRead(SECRET)) return work();
    const read = marked(work);
    const result = adopt(read);
    if (isPure() && !hasMark(read.marks, SECRET)) this.#last.set(site, { args, result, marks: read.marks });
    return result;
  }
}
