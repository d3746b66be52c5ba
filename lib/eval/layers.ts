import type { Need } from '../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS } from '../diagnostics/unknown.js';
import type { Definition } from '../project/definitions.js';
import { definitionOf, provisoOf, Unopened } from '../project/definitions.js';
import { isConnectionVariable } from './connection-names.js';
import { type LayerKind, OWN_KINDS, PRECEDENCE, RANKS } from './precedence.js';
import type { OwnNames } from './sharing/own-names.js';
import type { Doubt } from './unknown/doubts.js';

/** Definitions by name. A table may answer for names that it does not list. */
export interface Table {
  get(name: string): Definition | undefined;
  keys(): Iterable<string>;
  /** Every name that it may answer for, where it can tell. */
  possibleNames?(): Iterable<string> | undefined;
}

/** One part of a scope: a layer, or several neighbouring ones that many scopes share. */
export interface Tier extends Table {
  readonly rank: number;
  /** Whether it belongs to one host alone. */
  readonly isOwn: boolean;
  /** Whether it may define names that it does not know of. */
  readonly isProvisional: boolean;
  /** The unopened sources that could define the name here, over any definition that the tier has. */
  provisoFor(name: string | undefined): readonly Need[];
  /** Weakest first. */
  readonly layers: readonly Layer[];
  /** Its names that configure a connection. Every payload needs them, and most tiers have none. */
  connectionNames(): readonly string[];
  /** Claims every name that it may define, as a scope's own tier. False if it cannot list them. */
  claimNames(ownNames: OwnNames): boolean;
}

/** An insertion sort, since scopes are made often and their tiers come almost in order. */
export function inPrecedenceOrder(tiers: Tier[]): Tier[] {
  for (let next = 1; next < tiers.length; next++) {
    const tier = tiers[next] as Tier;
    let at = next;
    for (; at > 0 && (tiers[at - 1] as Tier).rank > tier.rank; at--) tiers[at] = tiers[at - 1] as Tier;
    tiers[at] = tier;
  }
  return tiers;
}

const NO_NAMES: readonly string[] = [];

export class Layer implements Tier {
  readonly rank: number;
  readonly isOwn: boolean;
  isProvisional: boolean;
  #connectionNames: readonly string[] | undefined;
  #claimedIn: OwnNames | undefined;

  /** @param label How `explain` names it. */
  constructor(
    readonly kind: LayerKind,
    readonly table: Table,
    readonly label: string = PRECEDENCE[kind],
  ) {
    this.rank = RANKS[kind];
    this.isOwn = OWN_KINDS.has(kind);
    this.isProvisional = table instanceof Unopened;
  }

  /** One that is known to configure no connection, so that nobody need list its names to find out. */
  static inert(kind: LayerKind, table: Table, label?: string): Layer {
    const layer = new Layer(kind, table, label);
    layer.#connectionNames = NO_NAMES;
    return layer;
  }

  get layers(): readonly Layer[] {
    return [this];
  }

  get(name: string): Definition | undefined {
    return this.table.get(name);
  }

  keys(): Iterable<string> {
    return this.table.keys();
  }

  provisoFor(name: string | undefined): readonly Need[] {
    return name !== undefined && this.table.get(name) ? NO_NEEDS : provisoOf(this.table);
  }

  /** What may have added names that it does not list. */
  doubts(): readonly Doubt[] {
    return [];
  }

  connectionNames(): readonly string[] {
    this.#connectionNames ??= [...this.keys()].filter(isConnectionVariable);
    return this.#connectionNames;
  }

  claimNames(ownNames: OwnNames): boolean {
    if (this.#claimedIn === ownNames) return true;
    const names = this.table instanceof Map ? this.table.keys() : this.table.possibleNames?.();
    if (!names) return false;
    ownNames.claim(names, this.rank);
    this.#claimedIn = ownNames;
    return true;
  }
}

/** Layers that never change. It remembers each lookup, so that their number does not matter. */
export class Stack implements Tier {
  readonly rank: number;
  readonly isOwn: boolean;
  readonly isProvisional: boolean;
  readonly #provisos = new Map<string | undefined, readonly Need[]>();
  readonly #found = new Map<string, Definition | null>();
  #names: readonly string[] | undefined;
  #connectionNames: readonly string[] | undefined;

  /** @param layers Weakest first. No layer outside the stack may rank between them. */
  constructor(readonly layers: readonly Layer[]) {
    this.rank = layers[0]?.rank ?? 0;
    this.isOwn = layers.some(({ isOwn }) => isOwn);
    this.isProvisional = layers.some(({ isProvisional }) => isProvisional);
  }

  provisoFor(name: string | undefined): readonly Need[] {
    let needs = this.#provisos.get(name);
    if (!needs) {
      const winner = name === undefined ? -1 : this.layers.findLastIndex((layer) => layer.get(name));
      needs = this.layers
        .slice(Math.max(winner, 0))
        .map((layer) => layer.provisoFor(name))
        .reduce(mergeNeeds, NO_NEEDS);
      this.#provisos.set(name, needs);
    }
    return needs;
  }

  get(name: string): Definition | undefined {
    let found = this.#found.get(name);
    if (found === undefined) {
      found = this.layers.findLast((layer) => layer.get(name))?.get(name) ?? null;
      this.#found.set(name, found);
    }
    return found ?? undefined;
  }

  keys(): readonly string[] {
    this.#names ??= [...new Set(this.layers.flatMap((layer) => [...layer.keys()]))];
    return this.#names;
  }

  connectionNames(): readonly string[] {
    this.#connectionNames ??= [...new Set(this.layers.flatMap((layer) => layer.connectionNames()))];
    return this.#connectionNames;
  }

  claimNames(ownNames: OwnNames): boolean {
    return this.layers.every((layer) => layer.rank === this.rank && layer.claimNames(ownNames));
  }
}

/** The fewest tiers that hold these neighbouring layers. */
export function stacked(layers: readonly Layer[]): readonly Tier[] {
  return layers.length > 1 ? [new Stack(layers)] : layers;
}

/** How to compute each variable of a table from one subject. `undefined` leaves the variable undefined. */
export type Recipes<Subject> = ReadonlyMap<string, (subject: Subject) => Definition['raw'] | undefined>;

export function recipes<Subject>(
  byName: Readonly<Record<string, (subject: Subject) => Definition['raw'] | undefined>>,
): Recipes<Subject> {
  return new Map(Object.entries(byName));
}

/** Computes each variable once, when it is first read. */
export class ComputedTable<Subject> implements Table {
  #made: Map<string, Definition | undefined> | undefined;

  constructor(
    private readonly recipes: Recipes<Subject>,
    private readonly subject: Subject,
  ) {}

  get(name: string): Definition | undefined {
    const recipe = this.recipes.get(name);
    if (!recipe) return undefined;
    this.#made ??= new Map();
    const known = this.#made.get(name);
    if (known || this.#made.has(name)) return known;
    const raw = recipe(this.subject);
    const definition = raw === undefined ? raw : definitionOf(raw);
    this.#made.set(name, definition);
    return definition;
  }

  keys(): string[] {
    return [...this.recipes.keys()].filter((name) => this.get(name));
  }

  possibleNames(): Iterable<string> {
    return this.recipes.keys();
  }
}
