import { RequestAborted } from '../diagnostics/budget.js';
import { VarforgeError } from '../diagnostics/errors.js';

/** Something from a vault was read. */
export const SECRET = 1;
/** Text from outside the project was read: facts, results, files or the environment. */
export const DATA = 2;
/** Something of one host alone was read, so no other host may take over the result. */
export const OWN = 4;

/**
 * What the running evaluation has read so far, as bits. Evaluation is synchronous, so there is one such record.
 * Whatever remembers a value remembers its marks too, and adds them at every read.
 */
export const reading = {
  marks: 0,
  /** Those of the reading that ended last. */
  lastMarks: 0,
  refusesSecrets: false,
};

export function addMarks(marks: number): void {
  if (reading.refusesSecrets && marks & SECRET) throw secretRefused();
  reading.marks |= marks;
}

/** Ends the request at the moment that `work` reads a secret, so that neither an error nor its timing tells of it. */
export function refusingSecrets<T>(work: () => T): T {
  const outer = reading.refusesSecrets;
  reading.refusesSecrets = true;
  try {
    return work();
  } finally {
    reading.refusesSecrets = outer;
  }
}

function secretRefused(): RequestAborted {
  const message = 'a template in the request reads a secret, and this deployment reveals none';
  const hint = 'Put the template in the project, or deploy with VARFORGE_ALLOW_REVEAL=true.';
  return new RequestAborted(new VarforgeError('forbidden', message, { hint }));
}

/** Starts a record of its own. Hand the result to `endReading`. */
export function beginReading(): number {
  const outer = reading.marks;
  reading.marks = 0;
  return outer;
}

/** Gives the marks gathered since `beginReading`, and leaves the outer record as it was. */
export function endReading(outer: number): number {
  const { marks } = reading;
  reading.marks = outer;
  reading.lastMarks = marks;
  return marks;
}
