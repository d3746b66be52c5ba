import type { Need } from '../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS, UnknownValue } from '../diagnostics/unknown.js';
import { Secret, Unknown } from '../formats/source-values.js';
import type { Definition } from '../project/definitions.js';
import type { Inventory } from '../project/inventory/index.js';
import { Dict } from '../python/dict.js';
import { Lazy, type Slot } from '../python/lazy.js';
import type { Value } from '../python/values.js';
import { Cell, Computed, isConstant } from './cells.js';
import { mergedRaw } from './hash-merge.js';
import type { Table } from './layers.js';
import { Layer, type Tier } from './layers.js';
import { addMarks, DATA, joinMarks, NO_MARKS, OWN, provisoMarks } from './marks.js';
import { RANKS } from './precedence.js';
import type { Session } from './session.js';
import { needsOf } from './unknown/doubts.js';
import { RESERVED_NAMES, ROSTER_NAMES } from './unknown/reserved-names.js';

/** Where a scope is, as far as lookups and randomness care. */
export interface Place {
  readonly session: Session;
  readonly inventory: Inventory;
  /** Absent while a playbook loads. */
  readonly host: string | undefined;
  /** `ansible_search_path`. */
  readonly searchPath: readonly string[];
}

export interface LayeredDefinition {
  readonly layer: Layer;
  readonly definition: Definition;
}

/** The variables that one template sees. Each is looked up and evaluated when it is first read. */
export class Scope {
  /** Weakest first. */
  readonly #tiers: readonly Tier[];
  readonly #hasProvisionalTier: boolean;
  #cells: Map<string, Cell> | undefined;

  /** @param tiers Of equal rank, the later wins. The array becomes the scope's own. */
  constructor(
    readonly place: Place,
    tiers: Tier[],
  ) {
    this.#tiers = inPrecedenceOrder(tiers);
    this.#hasProvisionalTier = tiers.some(isProvisional);
  }

  get tiers(): readonly Tier[] {
    return this.#tiers;
  }

  /** Every template is evaluated again in the new scope, since it may read what was added. */
  with(...tiers: readonly Tier[]): Scope {
    return new Scope(this.place, [...this.#tiers, ...tiers]);
  }

  withVariables(variables: Dict): Scope {
    // A template file is given many, and seldom reads one.
    const table: Table = {
      get(name: string): Definition | undefined {
        const slot = variables.slot(name);
        return slot === undefined ? undefined : { raw: new Computed(slot) };
      },
      keys: () => variables.keys().map(String),
    };
    return this.with(new Layer('local', table));
  }

  /** The definition that wins. */
  definition(name: string): Definition | undefined {
    const tiers = this.#tiers;
    for (let index = tiers.length - 1; index >= 0; index--) {
      const found = (tiers[index] as Tier).get(name);
      if (found) return found;
    }
    return undefined;
  }

  /** All of them, the winner first. */
  definitions(name: string): LayeredDefinition[] {
    const found: LayeredDefinition[] = [];
    for (const layer of this.#tiers.flatMap((tier) => tier.layers).reverse()) {
      if (layer.kind === 'fallback' && found.length > 0) break;
      for (let definition = layer.get(name); definition; definition = definition.overrides) {
        found.push({ layer, definition });
      }
    }
    return found;
  }

  /** In the order in which they were first defined. */
  names(): Set<string> {
    const names = new Set<string>();
    for (const tier of this.#tiers) for (const name of tier.keys()) names.add(name);
    return names;
  }

  /** As `names`, for a template. It throws where a deferred task may have added to them. */
  knownNames(): Set<string> {
    const needs = needsOf(this.#tiers.flatMap((tier) => tier.layers.flatMap((layer) => layer.doubts())));
    if (needs.length > 0) throw new UnknownValue(needs);
    addMarks(provisoMarks(this.provisoFor(undefined)));
    const names = this.names();
    for (const name of names) this.isDefined(name);
    return names;
  }

  /**
   * The unopened sources that could define a name, or any name.
   * @param from The index of the weakest tier that counts.
   */
  provisoFor(name: string | undefined, from = 0): readonly Need[] {
    const tiers = this.#tiers;
    const { variables, roster } = this.place.session.proviso;
    if (roster.length > 0 && name !== undefined && ROSTER_NAMES.has(name)) return roster;
    if (!this.#hasProvisionalTier && variables.length === 0) return NO_NEEDS;
    let needs = NO_NEEDS;
    for (let index = from; index < tiers.length; index++) {
      const tier = tiers[index] as Tier;
      if (tier.isProvisional) needs = mergeNeeds(needs, tier.provisoFor(name));
    }

    if (name === 'groups' || name === 'group_names') return variables;
    if (name !== undefined && RESERVED_NAMES.has(name)) return NO_NEEDS;
    return from === 0 || (tiers[from] as Tier).rank < RANKS['extra-vars'] ? mergeNeeds(needs, variables) : needs;
  }

  /** Throws where a deferred task decides it. */
  isDefined(name: string): boolean {
    const { raw, proviso = NO_NEEDS } = this.definition(name) ?? {};
    if (raw === undefined) addMarks(provisoMarks(this.provisoFor(name)));
    addMarks(provisoMarks(proviso));
    if (raw instanceof Unknown) throw new UnknownValue(raw.needs);
    return raw !== undefined;
  }

  /** `undefined` if there is no such name. Containers come with their members still to be evaluated. */
  variable(name: string): Value | undefined {
    const slot = this.slot(name);
    return slot instanceof Lazy ? slot.resolve() : slot;
  }

  /** The variable without evaluating it. */
  slot(name: string): Slot | undefined {
    const { observer } = this.place.session;
    return observer ? observer.read(this, name, this.#slot(name)) : this.#slot(name);
  }

  #slot(name: string): Slot | undefined {
    const known = this.#cells?.get(name);
    if (known) return known;
    const tiers = this.#tiers;
    for (let index = tiers.length - 1; index >= 0; index--) {
      const tier = tiers[index] as Tier;
      const definition = tier.get(name);
      if (!definition) continue;
      const slot = this.#slotOf(name, definition, index);
      if (slot instanceof Cell) this.#cells = (this.#cells ?? new Map()).set(name, slot);
      return slot;
    }
    addMarks(provisoMarks(this.provisoFor(name)));
    return undefined;
  }

  #slotOf(name: string, definition: Definition, index: number): Slot {
    const { isOwn } = this.#tiers[index] as Tier;
    // A merged dictionary has parts from every tier, whichever wins.
    const isMerged =
      this.place.session.mergesHashes && (definition.raw instanceof Dict || definition.raw instanceof Secret);
    const proviso = mergeNeeds(
      isMerged ? this.provisoFor(undefined) : this.provisoFor(name, index),
      definition.proviso ?? NO_NEEDS,
    );
    const marks = joinMarks(
      joinMarks(isOwn ? OWN : NO_MARKS, provisoMarks(proviso)),
      definition.isData ? DATA : NO_MARKS,
    );
    const raw = this.place.session.mergesHashes ? mergedRaw(definition, () => this.definitions(name)) : definition.raw;
    definition.isConstant ??= isConstant(definition.raw);
    if (definition.isData || !(raw === definition.raw ? definition.isConstant : isConstant(raw))) {
      return new Cell(raw, this, name, undefined, definition, marks);
    }
    addMarks(marks);
    return raw;
  }

  /**
   * A value of a task or a request, with its templates still to be evaluated here.
   * @param label Keeps its random numbers apart from those of equal templates.
   */
  bind(raw: Value, label: string, marks = NO_MARKS): Slot {
    return isConstant(raw) ? raw : new Cell(raw, this, label, undefined, undefined, marks);
  }
}

function isProvisional(tier: Tier): boolean {
  return tier.isProvisional;
}

/** An insertion sort, since scopes are made often and their tiers come almost in order. */
function inPrecedenceOrder(tiers: Tier[]): Tier[] {
  for (let next = 1; next < tiers.length; next++) {
    const tier = tiers[next] as Tier;
    let at = next;
    for (; at > 0 && (tiers[at - 1] as Tier).rank > tier.rank; at--) tiers[at] = tiers[at - 1] as Tier;
    tiers[at] = tier;
  }
  return tiers;
}
