import { LRUCache } from 'lru-cache';
import { isSetback, outcomeOfMarked, type Setback } from '../eval/attempt.js';
import { isConnectionVariable } from '../eval/connection-names.js';
import type { Tier } from '../eval/layers.js';
import { hasMark, OWN } from '../eval/marks.js';
import { RANKS } from '../eval/precedence.js';
import type { Scope } from '../eval/scope.js';
import type { Value } from '../python/values.js';
import type { Fleet } from './fleet.js';
import { definedNames, listedNames, readVariable } from './host-variables.js';

const KEPT_CLASSES = 1000;

/**
 * The variables of all hosts that have the same shared tiers, and the same names in their own. Every name resolves to
 * the same tier for them, so a value that read nothing of a host's own is common to all.
 */
export class HostClass {
  hostCount = 0;
  readonly #common = new Map<string, Value>();

  constructor(readonly names: readonly string[]) {}

  /** Known once the variable has been evaluated for one host. */
  common(name: string): Value | undefined {
    return this.#common.get(name);
  }

  outcome(scope: Scope, name: string): Value | Setback | undefined {
    const known = this.#common.get(name);
    if (known !== undefined) return known;
    const read = readVariable(scope, name);
    const outcome = outcomeOfMarked(scope.place.session, read);
    const isCommon = !hasMark(read.marks, OWN) && outcome !== undefined && !isSetback(outcome);
    if (isCommon) this.#common.set(name, outcome);
    return outcome;
  }
}

/** Finds each host's host class. It serves a fleet in which no task has run. */
export class HostClasses {
  readonly #byShape = new LRUCache<string, HostClass>({ max: KEPT_CLASSES });
  readonly #rivalsOfFacts = new LRUCache<string, readonly string[]>({ max: KEPT_CLASSES });
  readonly #numbers = new WeakMap<Tier, number>();
  #tierCount = 0;

  /** @param names By default, all that `vars` shows. */
  constructor(
    private readonly fleet: Fleet,
    private readonly names?: readonly string[],
  ) {}

  of(scope: Scope): HostClass {
    const { shared, mergesHashes } = this.fleet.session;
    // A merged dictionary has parts from every tier, whichever wins.
    const shape = shared && !mergesHashes ? this.#shapeOf(scope) : undefined;
    const hostClass =
      (shape && this.#byShape.get(shape)) || new HostClass(this.names ?? listedNames(scope, this.fleet));
    if (shape && hostClass.hostCount === 0) this.#byShape.set(shape, hostClass);
    hostClass.hostCount++;
    return hostClass;
  }

  /** Facts count only where they take a variable's name off the list. Looking for one marks a value as the host's own. */
  #shapeOf(scope: Scope): string {
    const shapeOf = (tier: Tier): unknown =>
      tier.isOwn ? tier.rank === RANKS.facts || [tier.isProvisional, ...tier.keys()] : this.#numberOf(tier);
    const shape = JSON.stringify(scope.tiers.map(shapeOf));
    if (this.names) return shape;
    let rivals = this.#rivalsOfFacts.get(shape);
    if (!rivals) {
      rivals = definedNames(scope).filter((name) => !isConnectionVariable(name) && this.fleet.facts.mayHave(name));
      this.#rivalsOfFacts.set(shape, rivals);
    }
    const { facts } = this.fleet.stateOf(scope.place.host ?? '');
    return rivals.length === 0 ? shape : shape + JSON.stringify(rivals.filter((name) => facts.has(name)));
  }

  #numberOf(tier: Tier): number {
    if (!this.#numbers.has(tier)) this.#numbers.set(tier, this.#tierCount++);
    return this.#numbers.get(tier) as number;
  }
}
