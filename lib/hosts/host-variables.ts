import { evaluateField, outcomeOfMarked, type Setback } from '../eval/attempt.js';
import { finalize } from '../eval/finalize.js';
import type { Marked } from '../eval/marks.js';
import type { Scope } from '../eval/scope.js';
import { OMIT } from '../plugins/omit.js';
import type { Value } from '../python/values.js';
import type { Fleet } from './fleet.js';
import { isUnlistedName } from './magic/names.js';

/** The names that `vars` shows when none are asked for: all but facts and magic variables. */
export function listedNames(scope: Scope, fleet: Fleet): string[] {
  const { facts } = fleet.stateOf(scope.place.host ?? '');
  return [...scope.names()].filter((name) => !isUnlistedName(name) && facts.get(name) === undefined);
}

/** A variable's finalized value. `undefined` where it is not defined, or is `omit`. */
export function variableOutcome(scope: Scope, name: string): Value | Setback | undefined {
  return outcomeOfMarked(scope.place.session, readVariable(scope, name));
}

export function readVariable(scope: Scope, name: string): Marked<Value | undefined> {
  return evaluateField(() => {
    const slot = scope.slot(name);
    const value = slot === undefined ? OMIT : finalize(slot);
    return value === OMIT ? undefined : value;
  });
}
