import { isConnectionVariable } from '../eval/connection-names.js';
import type { Table } from '../eval/layers.js';
import { type Doubt, doubtfulDefinition, Unknown } from '../eval/unknown/doubts.js';
import type { Definition } from '../project/definitions.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import { isInjectable, mayNameInterface } from './fact-names.js';
import { isMagicName } from './magic/names.js';

const GATHERED = Dict.of({ module_setup: true, _ansible_facts_gathered: true });
const NO_FACTS = new Dict();

/** A fact's key in `ansible_facts`. */
export function factKey(name: string): string {
  return name.startsWith('ansible_') && name !== 'ansible_local' ? name.slice('ansible_'.length) : name;
}

/** Whether gathering could define a variable of this name. */
export function isFactName(name: string): boolean {
  if (name.startsWith('ansible_')) return isConnectionVariable(name) ? mayNameInterface(name) : !isMagicName(name);
  return /^(?:module_setup$|gather_subset$|discovered_interpreter_|facter_|ohai_)/.test(name);
}

/** What is known of one host's facts at one point of a run. It never changes. */
export class HostFacts {
  static readonly NONE = new HostFacts(NO_FACTS, false);

  /**
   * @param values As `setup` returns them. One that a module may have replaced is an `Unknown`.
   * @param pending Fact modules without a result. Each covers the variables that it could add.
   * @param updatedAt Epoch milliseconds, for facts from the cache.
   */
  constructor(
    readonly values: Dict,
    readonly isGathered: boolean,
    readonly pending: readonly Doubt[] = [],
    readonly updatedAt?: number,
  ) {}

  with(values: Dict, gathered = false): HostFacts {
    return new HostFacts(this.values.copy().update(values), this.isGathered || gathered, this.pending, this.updatedAt);
  }

  /** @param replaces The facts that the module is run to read again. */
  awaiting(doubt: Doubt, replaces: (name: string) => boolean): HostFacts {
    const values = this.values.copy();
    for (const key of values.keys()) if (replaces(String(key))) values.set(key, new Unknown(doubt.needs));
    return new HostFacts(values, this.isGathered, [...this.pending, doubt], this.updatedAt);
  }

  get(name: string): Value | undefined {
    const value = this.values.get(name);
    return value === undefined && this.isGathered ? GATHERED.get(name) : value;
  }

  names(): string[] {
    return [...new Set([...(this.isGathered ? GATHERED.keys() : []), ...this.values.keys()])].map(String);
  }

  /** The known part of `ansible_facts`. */
  namespaced(): Dict {
    const dict = this.isGathered ? GATHERED.copy() : new Dict();
    this.values.forEach((value, key) => void dict.set(factKey(String(key)), value));
    return dict;
  }

  /** For a name that nothing else defines. */
  pendingDefinition(name: string): Definition | undefined {
    return this.pending.length > 0 ? doubtfulDefinition(this.pending, name) : undefined;
  }
}

/** The facts that are variables too. A host cannot say how it is to be reached (facts-cannot-set-connection). */
export class InjectedFacts implements Table {
  constructor(
    private readonly facts: HostFacts,
    private readonly injectsAll: boolean,
    private readonly namespaced: () => Definition,
  ) {}

  get(name: string): Definition | undefined {
    if (name === 'ansible_facts') return this.namespaced();
    const raw = this.facts.get(name);
    return raw !== undefined && this.#isInjected(name) ? { raw, isData: true } : undefined;
  }

  keys(): string[] {
    return ['ansible_facts', ...this.facts.names().filter((name) => this.#isInjected(name))];
  }

  #isInjected(name: string): boolean {
    return this.injectsAll ? isInjectable(name) : name === 'ansible_local';
  }
}
