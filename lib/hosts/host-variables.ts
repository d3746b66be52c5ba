import { attempt, type Setback } from '../eval/attempt.js';
import { settle } from '../eval/finalize.js';
import type { Scope } from '../eval/scope.js';
import { OMIT } from '../plugins/omit.js';
import type { Value } from '../python/values.js';
import type { Estate } from './fleet.js';
import { isUnlistedName } from './magic/names.js';

/** The names that `vars` shows when none are asked for: all but facts and magic variables. */
export function listedNames(scope: Scope, estate: Estate): string[] {
  const { facts } = estate.stateOf(scope.place.host ?? '');
  return [...scope.names()].filter((name) => !isUnlistedName(name) && facts.get(name) === undefined);
}

/** A variable's settled value. `undefined` where it is not defined, or is `omit`. */
export function variableOutcome(scope: Scope, name: string): Value | Setback | undefined {
  return attempt(scope.place.inputs, () => {
    const slot = scope.slot(name);
    const value = slot === undefined ? OMIT : settle(slot);
    return value === OMIT ? undefined : value;
  });
}
