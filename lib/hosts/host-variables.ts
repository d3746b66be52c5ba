import { evaluateField, outcomeOfMarked, type Setback } from '../eval/attempt.js';
import { isConnectionVariable } from '../eval/connection-names.js';
import { finalize } from '../eval/finalize.js';
import type { Marked } from '../eval/marks.js';
import { RANKS } from '../eval/precedence.js';
import type { Scope } from '../eval/scope.js';
import { OMIT } from '../formats/omit.js';
import type { Value } from '../python/values.js';
import type { Fleet } from './fleet.js';
import { isUnlistedName } from './magic/names.js';

/** The names that the project defines for a host. Listing them reads no fact. */
export function definedNames({ tiers }: Scope): string[] {
  const names = new Set<string>();
  for (const tier of tiers) if (tier.rank !== RANKS.facts) for (const name of tier.keys()) names.add(name);
  return [...names].filter((name) => !isUnlistedName(name));
}

/** The names that `vars` shows when none are asked for: all but facts and magic variables. */
export function listedNames(scope: Scope, fleet: Fleet): string[] {
  const { facts } = fleet.stateOf(scope.place.host ?? '');
  return definedNames(scope).filter((name) => isConnectionVariable(name) || !facts.has(name));
}

/** A variable's finalized value. `undefined` where it is not defined, or is `omit`. */
export function variableOutcome(scope: Scope, name: string): Value | Setback | undefined {
  return outcomeOfMarked(scope.place.session, readVariable(scope, name));
}

export function readVariable(scope: Scope, name: string): Marked<Value | undefined> {
  return evaluateField(() => {
    const slot = scope.slotToRead(name);
    const value = slot === undefined ? OMIT : finalize(slot);
    return value === OMIT ? undefined : value;
  });
}
