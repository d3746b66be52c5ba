import { beginEvaluation, currentLimits } from '../diagnostics/budget.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { limitExceeded } from '../diagnostics/limits.js';
import type { Need } from '../diagnostics/unknown.js';
import { mergeNeeds, UnknownValue } from '../diagnostics/unknown.js';
import type { Marked } from './marks.js';
import { hasMark, marked, SECRET } from './marks.js';
import { concealedError, concealedUnknown } from './secrets/conceal.js';
import type { Session } from './session.js';
import { addProviso } from './session.js';

/** Why one field of an answer has no value. */
export type Setback = VarforgeError | UnknownValue;

export function isSetback(outcome: unknown): outcome is Setback {
  return outcome instanceof VarforgeError || outcome instanceof UnknownValue;
}

/** Evaluates one field of an answer, on a step count of its own, so that its fault spoils no other. */
export function attempt<T>(session: Session, work: () => T): T | Setback {
  return outcomeOfMarked(session, evaluateField(work));
}

export function evaluateField<T>(work: () => T): Marked<T> {
  beginEvaluation();
  return marked(work);
}

/** What a field comes to if no unopened source overrides what it read. To code that does not ask, it is unknown. */
export class Provisional<T = unknown> extends UnknownValue {
  /** @param fault Set where the field would then fail. */
  constructor(
    proviso: readonly Need[],
    readonly value: T | undefined,
    readonly fault?: VarforgeError,
  ) {
    super(proviso);
  }
}

export function outcomeOfMarked<T>(session: Session, { value, thrown, marks }: Marked<T>): T | Setback {
  const { proviso } = marks;
  if (!thrown) return proviso.length === 0 ? value : new Provisional(proviso, value);
  const isSecret = hasMark(marks, SECRET) && !session.reveal;
  if (thrown instanceof UnknownValue) {
    const unknown = isSecret ? concealedUnknown(thrown) : thrown;
    return proviso.length === 0 ? unknown : new UnknownValue(mergeNeeds(unknown.needs, proviso));
  }
  if (thrown instanceof RangeError && /call stack/.test(thrown.message))
    return limitExceeded('nesting', currentLimits());
  if (!(thrown instanceof VarforgeError)) throw thrown;
  const fault = isSecret ? concealedError(thrown, session.project) : thrown;
  return proviso.length === 0 || fault.code === 'limit' ? fault : new Provisional(proviso, undefined, fault);
}

/**
 * The outcome with a provisional value taken at its word.
 * @param note Hears what that rests on.
 */
export function presumed<T>(outcome: T | Setback, note?: (proviso: readonly Need[]) => void): T | Setback {
  if (!(outcome instanceof Provisional) || outcome.fault) return outcome;
  note?.(outcome.needs);
  return outcome.value as T;
}

/** For what shapes the rest of the request. A provisional value makes that part provisional, and a setback is thrown. */
export function presume<T>(session: Session, part: keyof Session['proviso'], work: () => T): T {
  const outcome = presumed(attempt(session, work), (proviso) => addProviso(session, part, proviso));
  if (isSetback(outcome)) throw outcome;
  return outcome;
}

/** For a setting of the run's course that has a default to go on with. */
export function unlessUnknown<T>(session: Session, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof UnknownValue)) throw error;
    addProviso(session, 'flow', error.needs);
    return undefined;
  }
}

/** For what must be known before anything else can be answered: a setback fails the request. */
export function insist<T>(session: Session, what: string, work: () => T): T {
  const outcome = presumed(attempt(session, work), (proviso) => addProviso(session, 'variables', proviso));
  if (!isSetback(outcome)) return outcome;
  if (outcome instanceof VarforgeError) throw outcome;
  const keys = outcome.needs.flatMap((need) => ('key' in need ? JSON.stringify(need.key) : []));
  throw new VarforgeError('unsupported', `${what} depends on a value that only a real run can tell`, {
    hint: keys.length > 0 ? `Supply ${keys.join(', ')} in \`answers\`.` : undefined,
  });
}
