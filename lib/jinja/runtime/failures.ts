import type { DiagnosticCode, Source } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { Undefined, type Value } from '../../python/values.js';
import type { Evaluate } from './render.js';

/** What Ansible would meet too. A limit, or what only Varforge cannot do, stops the template at once. */
const CAN_WAIT = new Set<DiagnosticCode>(['type', 'syntax', 'template', 'failed', 'not-found', 'vault']);

/**
 * The result of a call or a variable that failed. Like an undefined value it harms nothing until it is used, but no
 * `default` replaces it (failures-that-are-not-used). It never is the value of a template.
 */
export class Failure extends Undefined {}

/** Whether the value is undefined in the sense that `default` and `is defined` know. */
export function isMissing(value: Value): value is Undefined {
  return value instanceof Undefined && !(value instanceof Failure);
}

function canWait(error: unknown): error is VarforgeError {
  return error instanceof VarforgeError && CAN_WAIT.has(error.code);
}

export function catchingFailure(evaluate: Evaluate, source: Source | undefined): Evaluate {
  return (frame) => {
    try {
      return evaluate(frame);
    } catch (error) {
      if (!canWait(error)) throw error;
      return asFailure(error, source);
    }
  };
}

/** For a `catch` block: the use of an undefined value becomes an undefined result, and any other fault goes on. */
export function asUndefined(error: unknown): Undefined {
  if (error instanceof VarforgeError && error.code === 'undefined') return new Undefined(() => error);
  throw error;
}

/** For a `catch` block: the fault becomes a value that fails where it is used. */
export function asFailure(error: unknown, source: Source | undefined): Undefined {
  return canWait(error) ? new Failure(() => error.locatedAt(source)) : asUndefined(error);
}
