import { beginEvaluation, currentLimits } from '../diagnostics/budget.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { limitExceeded } from '../diagnostics/limits.js';
import { UnknownValue } from '../diagnostics/unknown.js';
import type { Marked } from './marks.js';
import { hasMark, marked, SECRET } from './marks.js';
import { concealedError } from './secrets/conceal.js';
import type { Session } from './session.js';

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

export function outcomeOfMarked<T>(session: Session, { value, thrown, marks }: Marked<T>): T | Setback {
  if (!thrown) return value;
  if (thrown instanceof UnknownValue) return thrown;
  if (thrown instanceof RangeError && /call stack/.test(thrown.message))
    return limitExceeded('nesting', currentLimits());
  if (!(thrown instanceof VarforgeError)) throw thrown;
  return hasMark(marks, SECRET) && !session.reveal ? concealedError(thrown, session.project) : thrown;
}

/** For what must be known before anything else can be answered: a setback fails the request. */
export function insist<T>(session: Session, what: string, work: () => T): T {
  const outcome = attempt(session, work);
  if (!isSetback(outcome)) return outcome;
  if (outcome instanceof VarforgeError) throw outcome;
  const keys = outcome.needs.flatMap((need) => ('key' in need ? JSON.stringify(need.key) : []));
  throw new VarforgeError('unsupported', `${what} depends on a value that only a real run can tell`, {
    hint: keys.length > 0 ? `Supply ${keys.join(', ')} in \`answers\`.` : undefined,
  });
}
