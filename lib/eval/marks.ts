import { RequestAborted } from '../diagnostics/budget.js';
import { VarforgeError } from '../diagnostics/errors.js';
import type { Need } from '../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS } from '../diagnostics/unknown.js';

/** What an evaluation has read. Whatever remembers a value remembers its marks too, and adds them at every read. */
export interface Marks {
  readonly flags: number;
  /** The unopened sources that could override something that was read. With any, the result is provisional. */
  readonly proviso: readonly Need[];
}

const PLAIN = Array.from({ length: 8 }, (_, flags): Marks => ({ flags, proviso: NO_NEEDS }));

function marksOf(flags: number, proviso: readonly Need[]): Marks {
  return proviso.length === 0 ? (PLAIN[flags] as Marks) : { flags, proviso };
}

export const NO_MARKS = marksOf(0, NO_NEEDS);
/** A secret was read. */
export const SECRET = marksOf(1, NO_NEEDS);
/** Text from outside the project was read: facts, results, files or the environment. */
export const DATA = marksOf(2, NO_NEEDS);
/** Something of one host alone was read, so no other host may take over the result. */
export const OWN = marksOf(4, NO_NEEDS);

export function provisoMarks(proviso: readonly Need[]): Marks {
  return marksOf(0, proviso);
}

export function joinMarks(first: Marks, second: Marks): Marks {
  if (first === NO_MARKS || first === second) return second;
  if (second === NO_MARKS) return first;
  const flags = first.flags | second.flags;
  const proviso = mergeNeeds(first.proviso, second.proviso);
  return flags === first.flags && proviso === first.proviso ? first : marksOf(flags, proviso);
}

export function hasMark({ flags }: Marks, mark: Marks): boolean {
  return (flags & mark.flags) !== 0;
}

export function withoutMark(marks: Marks, mark: Marks): Marks {
  return hasMark(marks, mark) ? marksOf(marks.flags & ~mark.flags, marks.proviso) : marks;
}

// Evaluation is synchronous, so one record is open at a time.
let current = NO_MARKS;
let refusesSecrets = false;

/** What some work gave or threw, with what it read on the way. */
export type Marked<T> = { readonly marks: Marks } & (
  | { readonly value: T; readonly thrown: undefined }
  | { readonly value: undefined; readonly thrown: Error }
);

/** Runs `work` on a record of its own, and leaves the caller's record as it was. */
export function marked<T>(work: () => T): Marked<T> {
  const outer = current;
  current = NO_MARKS;
  try {
    return { value: work(), thrown: undefined, marks: current };
  } catch (error) {
    return { value: undefined, thrown: error as Error, marks: current };
  } finally {
    current = outer;
  }
}

/** Takes the work's value or error as the caller's own, marks and all. */
export function adopt<T>(read: Marked<T>): T {
  addMarks(read.marks);
  if (read.thrown) throw read.thrown;
  return read.value;
}

export function addMarks(marks: Marks): void {
  if (marks === NO_MARKS) return;
  if (refusesSecrets && hasMark(marks, SECRET)) throw secretRefused();
  current = joinMarks(current, marks);
}

/** Runs `work` on what was read earlier, such as a file's name, so that its needs do not quote a secret. */
export function underSecret<T>(isSecret: boolean, work: () => T): T {
  if (!isSecret) return work();
  const { value, thrown } = marked(() => {
    current = SECRET;
    return work();
  });
  if (thrown) throw thrown;
  return value;
}

/** Whether the running work has read such a thing so far. */
export function hasRead(mark: Marks): boolean {
  return hasMark(current, mark);
}

/** Ends the request at the moment that `work` reads a secret, so that neither an error nor its timing tells of it. */
export function refusingSecrets<T>(work: () => T): T {
  return withRefusal(true, work);
}

/** For what the engine works out for itself in the middle of such a template, and never shows. */
export function allowingSecrets<T>(work: () => T): T {
  return withRefusal(false, work);
}

function withRefusal<T>(refuses: boolean, work: () => T): T {
  const outer = refusesSecrets;
  refusesSecrets = refuses;
  try {
    return work();
  } finally {
    refusesSecrets = outer;
  }
}

function secretRefused(): RequestAborted {
  const message = 'a template in the request reads a secret, and this service reveals none';
  const hint = 'Put the template in the project, or allow revealing: `allowReveal` on AWS, or `serve --allow-reveal`.';
  return new RequestAborted(new VarforgeError('forbidden', message, { hint }));
}
