import type { Need } from '../diagnostics/unknown.js';
import { NO_NEEDS } from '../diagnostics/unknown.js';
import { Unknown } from '../formats/source-values.js';
import type { Definitions } from '../project/definitions.js';
import { Dict } from '../python/dict.js';
import type { Effect } from './effects.js';
import type { Arguments } from './fields/arguments.js';
import type { Invocation } from './invocation.js';
import { type JudgedResult, reports } from './result-conditions.js';

/** What came of one invocation. */
export interface Outcome extends JudgedResult {
  readonly invocation: Invocation;
  effects: readonly Effect[];
  /** For a task that surely runs if the host gets here: what holds for as long as that is in doubt. */
  readonly effectsIfReached?: readonly Effect[] | undefined;
  /** What a task that failed would have set, which the later items of its loop do see (failed-item-sets-facts). */
  readonly lostEffects?: readonly Effect[] | undefined;
  /** What the result rests on. */
  readonly proviso?: readonly Need[] | undefined;
  /** For `add_host` and `group_by`: what they report before the inventory has changed. */
  readonly changedEarly?: JudgedResult['changed'] | undefined;
  /** Absent where the task is skipped. */
  args?: Arguments | undefined;
  /** Set for an item of a loop. */
  loopVariables?: Definitions | undefined;
}

export const NO_EFFECTS: readonly Effect[] = [];

export function outcomeOf(
  invocation: Invocation,
  { result, failed, failedWhen, changed, fault, retryAfter }: JudgedResult,
  effects: readonly Effect[],
  proviso: readonly Need[] = NO_NEEDS,
): Outcome {
  const isLost = failed && failedWhen !== false;
  return {
    invocation,
    result,
    failed,
    failedWhen,
    changed,
    fault,
    retryAfter,
    effects: isLost ? NO_EFFECTS : effects,
    lostEffects: isLost ? effects : undefined,
    proviso,
    args: undefined,
    loopVariables: undefined,
  };
}

/** The result with its loop's variables, as later items and `register` get it. */
export function itemResult({ result, loopVariables }: Outcome): Dict | Unknown {
  if (result instanceof Unknown) return result;
  return result.copy().update(new Dict([...(loopVariables ?? [])].map(([name, { raw }]) => [name, raw])));
}

function hasFailed({ failed }: Outcome): boolean {
  return failed;
}

/** Once `failed_when` has been judged for any item, nothing else fails the task (failed-when-has-the-last-word). */
export function lastFailure(invocations: readonly Outcome[]): Outcome | undefined {
  const last = invocations.findLast(hasFailed);
  if (!last) return undefined;
  const verdicts = invocations.map(({ failedWhen }) => failedWhen);
  return verdicts.includes(false) && !verdicts.includes(true) ? undefined : last;
}

/** The result of `add_host` or `group_by` may come to say `failed` when it is too late to fail its own host. */
export function hasFailedLate(outcome: Outcome): boolean {
  return outcome.changedEarly !== undefined && !outcome.failed && reports(outcome, 'failed');
}

/** After tasks that cannot be seen, the host may have any variable, or be out of the run. */
export function anythingMayBeSet(needs: readonly Need[]): Effect {
  return { kind: 'proviso', layer: 'set-fact', needs };
}
