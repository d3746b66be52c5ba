import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import type { Need } from '../../diagnostics/unknown.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Draft } from '../draft.js';
import type { Effect } from '../effects.js';
import type { Arguments } from '../fields/arguments.js';
import type { Run, Step } from '../run.js';

export interface LocalCall {
  readonly run: Run;
  readonly draft: Draft;
  readonly host: string;
  readonly args: Arguments;
  readonly pending?: Step['pending'] | undefined;
}

export interface DeferredCall extends LocalCall {
  /** True where only its arguments are in question. */
  readonly surelyRuns: boolean;
}

export interface LocalOutcome {
  /** Finalized. */
  readonly result: Dict;
  readonly effects?: readonly Effect[];
  /** Where the payload shows other arguments than those written. */
  readonly shown?: Dict;
  /** Set where the action fails on purpose, and still has a result. */
  readonly failure?: VarforgeError;
}

/** An action that Varforge carries out itself. */
export interface LocalAction {
  /** The arguments that it evaluates itself, and is handed as written. */
  readonly rawArguments?: readonly string[];
  perform(call: LocalCall): LocalOutcome;
  /** What it might do, where it is deferred. */
  doubt?(call: DeferredCall, needs: readonly Need[]): readonly Effect[];
}

/** A failure that is the action's result, so that `failed_when` can overrule it (failures-that-are-results). */
export function reportedFailure(failure: VarforgeError): LocalOutcome {
  return { result: Dict.of({ failed: true, msg: failure.message }), failure };
}

export function checkOptions(action: string, args: Dict, allowed: readonly string[]): void {
  const stray = args
    .keys()
    .map(toText)
    .find((name) => !allowed.includes(name));
  if (stray === undefined) return;
  throw new VarforgeError('type', `${action} has no option '${stray}'`, {
    subject: stray,
    hint: didYouMean(stray, allowed),
  });
}
