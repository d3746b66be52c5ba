import type { Need } from '../diagnostics/unknown.js';
import { type Doubt, needsOf } from '../eval/unknown/doubts.js';
import { Unknown } from '../formats/source-values.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import { coversFact, gatheredSubsets, isFactName, isSetupFact, type Subset, wantedSubsets } from './setup-facts.js';

const GATHERED = Dict.of({ module_setup: true, _ansible_facts_gathered: true });
const NO_FACTS = new Dict();

/** The facts that a host has before any task: given with the request, or cached. They are read as they are asked for. */
export interface StartingFacts {
  /** False if no host of the request has such a fact. It reads nothing. */
  mayHave(name: string): boolean;
  has(name: string): boolean;
  /** An `Unknown` for a fact that the host has, but whose value the cache cannot tell. */
  get(name: string): Value | undefined;
  names(): readonly string[];
  /** Epoch milliseconds, for a cached fact. */
  observedAt(name: string): number | undefined;
  /** What would tell the facts that these lack. Empty where a missing fact is simply undefined, as in a run. */
  readonly needs: readonly Need[];
}

/** A fact module that has no result. It `covers` the variables that it could add. */
export interface FactDoubt extends Doubt {
  /** Whether it surely returns this fact, which then overrides a variable of its name. */
  returns?(name: string): boolean;
  /** Whether it is run to read this fact again, so that the value so far says nothing. */
  replaces?(name: string): boolean;
  /** Set for the gathering of facts, which a host does once. */
  readonly isGathering?: boolean;
}

export const NO_STARTING_FACTS: StartingFacts = {
  mayHave: () => false,
  has: () => false,
  get: () => undefined,
  names: () => [],
  observedAt: () => undefined,
  needs: [],
};

export function mayBeGathered(name: string): boolean {
  return isFactName(name) || GATHERED.has(name);
}

export function gatheringDoubt(needs: readonly Need[]): FactDoubt {
  return { needs, covers: isFactName, returns: isSetupFact, isGathering: true };
}

/** What is known of one host's facts at one point of a run. It never changes. */
export class HostFacts {
  static readonly NONE = new HostFacts(NO_STARTING_FACTS);

  #subsets: readonly Subset[] | undefined;
  #isPartial: boolean | undefined;

  /**
   * @param learnt What tasks have set or returned since the start. One that a module may have replaced is an `Unknown`.
   * @param gathered The subsets that gatherings have returned, once one has had its result.
   */
  constructor(
    private readonly start: StartingFacts,
    readonly learnt: Dict = NO_FACTS,
    private readonly gathered?: readonly Subset[],
    readonly pending: readonly FactDoubt[] = [],
  ) {}

  /** Puts facts beneath the starting ones, unless those came from a whole `setup`. */
  assuming(assumed: Dict, mayHave: StartingFacts['mayHave']): HostFacts {
    const { start } = this;
    const beneath = (): Dict => (assumed.size > 0 && this.isGathered ? NO_FACTS : assumed);
    return new HostFacts({
      mayHave: (name) => mayHave(name) || name === 'ansible_',
      has: (name) => start.has(name) || (assumed.has(name) && beneath().has(name)),
      get(name) {
        const own = start.get(name);
        return own === undefined && assumed.has(name) ? beneath().get(name) : own;
      },
      names: () => [...new Set([...beneath().keys().map(String), ...start.names()])],
      observedAt: (name) => start.observedAt(name),
      needs: start.needs,
    });
  }

  with(values: Dict): HostFacts {
    return new HostFacts(this.start, this.learnt.copy().update(values), this.gathered, this.pending);
  }

  /** With the result of a gathering. */
  withGathered(values: Dict): HostFacts {
    const gathered = [...(this.gathered ?? []), ...wantedSubsets(values.get('gather_subset'))];
    const pending = this.pending.filter(({ isGathering }) => !isGathering);
    return new HostFacts(this.start, this.learnt.copy().update(values), gathered, pending);
  }

  awaiting(doubt: FactDoubt): HostFacts {
    const replaced = this.learnt.keys().filter((key) => doubt.replaces?.(String(key)));
    const learnt = replaced.length > 0 ? this.learnt.copy() : this.learnt;
    for (const key of replaced) learnt.set(key, new Unknown(doubt.needs));
    return new HostFacts(this.start, learnt, this.gathered, [...this.pending, doubt]);
  }

  /** Whether a whole `setup` has run, in this playbook or before it. */
  get isGathered(): boolean {
    return this.gathered !== undefined || this.start.get('module_setup') === true;
  }

  /** Whether a gathering has run in this playbook, with or without a result. */
  get hasBegunGathering(): boolean {
    return this.gathered !== undefined || this.pending.some(({ isGathering }) => isGathering);
  }

  /** Whether gathering these subsets would tell nothing that is not known, or already awaited. */
  standsInFor(subsets: readonly Subset[]): boolean {
    if (this.pending.some(({ isGathering }) => isGathering)) return true;
    const isKnown = (subset: Subset): boolean =>
      this.gathered?.includes(subset) || this.#startingSubsets().includes(subset);
    return this.isGathered && subsets.every(isKnown);
  }

  /** Whether the name could be a fact of this host or of any other. */
  mayHave(name: string): boolean {
    return this.start.mayHave(name) || mayBeGathered(name) || this.learnt.has(name);
  }

  has(name: string): boolean {
    return this.learnt.has(name) || this.start.has(name) || (GATHERED.has(name) && this.isGathered);
  }

  /** `undefined` if the fact is not known to exist. `missing` then says whether it might. */
  get(name: string): Value | undefined {
    const learnt = this.learnt.get(name);
    if (learnt !== undefined) return learnt;
    const replacing = this.pending.filter((doubt) => doubt.replaces?.(name));
    if (replacing.length > 0 && this.start.has(name)) return new Unknown(needsOf(replacing));
    const value = this.start.get(name);
    return value === undefined && GATHERED.has(name) && this.isGathered ? GATHERED.get(name) : value;
  }

  names(): string[] {
    const gathered = this.isGathered ? GATHERED.keys() : [];
    return [...new Set([...gathered, ...this.start.names(), ...this.learnt.keys()])].map(String);
  }

  observedAt(name: string): number | undefined {
    return this.learnt.has(name) ? undefined : this.start.observedAt(name);
  }

  /** What may give the host a fact of this name, which it is not known to have; or any fact, without a name. */
  missing(name?: string): readonly FactDoubt[] {
    const isSettled = (doubt: FactDoubt): boolean =>
      doubt.isGathering === true && coversFact(this.#startingSubsets(), name ?? '');
    const doubts = this.pending.filter((doubt) => !isSettled(doubt));
    const isAnswered = this.hasBegunGathering || this.start.needs.length === 0 || !this.#startsPartial();
    if (isAnswered || coversFact(this.#startingSubsets(), name ?? '')) return doubts;
    return [...doubts, gatheringDoubt(this.start.needs)];
  }

  #startingSubsets(): readonly Subset[] {
    this.#subsets ??= this.start.get('module_setup') === true ? gatheredSubsets(this.start.get('gather_subset')) : [];
    return this.#subsets;
  }

  /** A few facts of `setup` say that the host has been gathered, and leave the others open. */
  #startsPartial(): boolean {
    this.#isPartial ??= this.start.mayHave('ansible_') && (this.isGathered || this.start.names().some(isSetupFact));
    return this.#isPartial;
  }
}
