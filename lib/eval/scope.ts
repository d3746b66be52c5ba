import type { Need } from '../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS, UnknownValue } from '../diagnostics/unknown.js';
import { Secret, Unknown } from '../formats/source-values.js';
import type { Definition } from '../project/definitions.js';
import { definitionOf } from '../project/definitions.js';
import type { Inventory } from '../project/inventory/index.js';
import { Dict } from '../python/dict.js';
import { keptObjects } from '../python/identity.js';
import { Lazy, type Slot } from '../python/lazy.js';
import type { Value } from '../python/values.js';
import { Cell, Computed, isConstant, isConstantDefinition } from './cells.js';
import { mergedRaw } from './hash-merge.js';
import type { Table } from './layers.js';
import { inPrecedenceOrder, Layer, type Tier } from './layers.js';
import type { Marks } from './marks.js';
import { addMarks, DATA, joinMarks, NO_MARKS, OWN, provisoMarks } from './marks.js';
import { RANKS } from './precedence.js';
import type { Session } from './session.js';
import { bitOf } from './sharing/own-names.js';
import type { Field } from './sharing/shared-fields.js';
import { CONNECTION_NAMES, type OwnReads } from './sharing/shared-fields.js';
import type { Resolution, SharedTiers } from './sharing/shared-tiers.js';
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

/** The weakest tiers answer for any name that nothing else defines. */
const ALWAYS_ASKED = bitOf(RANKS.fallback);
const ALL_RANKS = -1;

/** The variables that one template sees. Each is looked up and evaluated when it is first read. */
export class Scope {
  /** Weakest first. */
  readonly #own: readonly Tier[];
  readonly #shared: SharedTiers | undefined;
  /** One bit for each rank at which an own tier may define names that it has not claimed. */
  readonly #openRanks: number;
  readonly #hasProvisionalTier: boolean;
  #tiers: readonly Tier[] | undefined;
  #cells: Map<string, Cell> | undefined;
  #reads: OwnReads | undefined;
  /** How often it has given an answer that another scope with its shared tiers might not. */
  #ownUses = 0;
  /** Where the latest definition was found. */
  #foundIn: Tier | undefined;

  /** @param own Of equal rank, the later wins, and any beats a shared one. The array becomes the scope's. */
  constructor(
    readonly place: Place,
    own: Tier[],
    shared?: SharedTiers,
  ) {
    let openRanks = shared ? ALWAYS_ASKED : ALL_RANKS;
    let isProvisional = shared?.isProvisional ?? false;
    for (const tier of own) {
      const bit = bitOf(tier.rank);
      if (shared && (openRanks & bit) === 0 && !tier.claimNames(shared.ownNames)) openRanks |= bit;
      isProvisional ||= tier.isProvisional;
    }
    this.#own = inPrecedenceOrder(own);
    this.#shared = shared;
    this.#openRanks = openRanks;
    this.#hasProvisionalTier = isProvisional;
  }

  /** Weakest first. */
  get tiers(): readonly Tier[] {
    this.noteWholeUse();
    this.#tiers ??= inPrecedenceOrder([...(this.#shared?.tiers ?? []), ...this.#own]);
    return this.#tiers;
  }

  /** Every template is evaluated again in the new scope, since it may read what was added. */
  with(...tiers: readonly Tier[]): Scope {
    return this.#derived(this.place, [...this.#own, ...tiers]);
  }

  /** Without some of its own tiers. */
  without(isLeftOut: (tier: Tier) => boolean): Scope {
    return this.#derived(
      this.place,
      this.#own.filter((tier) => !isLeftOut(tier)),
    );
  }

  withSearchPath(searchPath: readonly string[]): Scope {
    const { session, inventory, host } = this.place;
    return this.#derived({ session, inventory, host, searchPath }, [...this.#own]);
  }

  #derived(place: Place, own: Tier[]): Scope {
    this.noteWholeUse();
    return new Scope(place, own, this.#shared);
  }

  /** The same scope with nothing evaluated yet, so that `reads` misses no lookup. */
  watchedBy(reads: OwnReads): Scope {
    const scope = this.#derived(this.place, [...this.#own]);
    scope.#reads = reads;
    return scope;
  }

  /** Called where a result depends on more of the scope than the definitions of named variables. */
  noteWholeUse(): void {
    this.#ownUses++;
    if (this.#reads) this.#reads.isComplete = false;
  }

  /** Evaluates a field of a task, unless a host that finds the same definitions has done so. */
  recall<T>(task: object, field: Field<T>, work: (scope: Scope) => T): T {
    return this.#mayShare() && !this.#reads
      ? (this.#shared as SharedTiers).fieldsOf(task).recall(field, this, work)
      : work(this);
  }

  #mayShare(): boolean {
    const { shared, observer, mergesHashes } = this.place.session;
    return this.#openRanks === ALWAYS_ASKED && !!shared && !observer && !mergesHashes && this.isCertain;
  }

  /** It stays the same over work whose every lookup all scopes with these shared tiers answer alike. */
  get stamp(): number {
    return this.#ownUses + (this.#shared?.ownNames.version ?? 0);
  }

  /** Lets other scopes take over a variable's value, whose evaluation left no mark and the same `stamp`. */
  shareValue(name: string, definition: Definition, value: Value): void {
    const shared = this.#shared?.resolve(name);
    if (shared?.definition !== definition || !this.#mayShare()) return;
    shared.common = value;
    shared.version = (this.#shared as SharedTiers).ownNames.version;
    this.#cells?.delete(name);
  }

  /** `ansible_search_path`, for a template. */
  searchPath(): readonly string[] {
    this.#ownUses++;
    return this.place.searchPath;
  }

  /** The names that configure a connection. */
  connectionNames(): string[] {
    this.#reads?.definitions.set(CONNECTION_NAMES, this.ownConnectionNames());
    const tiers = inPrecedenceOrder([...(this.#shared?.tiers ?? []), ...this.#own]);
    return [...new Set(tiers.flatMap((tier) => tier.connectionNames()))];
  }

  /** Those of its own tiers, as one value to branch on. */
  ownConnectionNames(): Definition {
    let raw = '';
    for (const tier of this.#own) for (const name of tier.connectionNames()) raw = raw ? `${raw} ${name}` : name;
    return definitionOf(raw);
  }

  withVariables(variables: Dict): Scope {
    // A template file is given many, and seldom reads one.
    const table: Table = {
      get(name: string): Definition | undefined {
        const slot = variables.slot(name);
        return slot === undefined ? undefined : definitionOf(new Computed(slot));
      },
      keys: () => variables.keys().map(String),
      possibleNames: () => table.keys(),
    };
    return this.with(new Layer('local', table));
  }

  /** The definition that wins. */
  definition(name: string): Definition | undefined {
    return this.#winner(name, this.#shared?.resolve(name));
  }

  #winner(name: string, shared: Resolution | undefined): Definition | undefined {
    const weakest = shared?.rank ?? 0;
    const ranks = this.#openRanks | (shared?.claims.ranks ?? 0);
    let tier = shared?.tier;
    let definition = shared?.definition;
    if (ranks >>> weakest !== 0) {
      this.#ownUses++;
      for (let index = this.#own.length - 1; index >= 0; index--) {
        const own = this.#own[index] as Tier;
        const { rank } = own;
        if (rank < weakest) break;
        const found = (ranks >>> rank) & 1 ? own.get(name) : undefined;
        if (!found) continue;
        tier = own;
        definition = found;
        break;
      }
      this.#reads?.definitions.set(name, definition);
    }
    this.#foundIn = tier;
    return definition;
  }

  /** All of them, the winner first. */
  definitions(name: string): LayeredDefinition[] {
    const found: LayeredDefinition[] = [];
    for (const layer of this.tiers.flatMap((tier) => tier.layers).reverse()) {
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
    for (const tier of this.tiers) for (const name of tier.keys()) names.add(name);
    return names;
  }

  /** As `names`, for a template. It throws where a deferred task may have added to them. */
  knownNames(): Set<string> {
    const needs = needsOf(this.tiers.flatMap((tier) => tier.layers.flatMap((layer) => layer.doubts())));
    if (needs.length > 0) throw new UnknownValue(needs);
    addMarks(provisoMarks(this.provisoFor(undefined)));
    const names = this.names();
    for (const name of names) this.isDefined(name);
    return names;
  }

  /**
   * The unopened sources that could define a name, or any name.
   * @param weakest The weakest tier that counts.
   */
  provisoFor(name: string | undefined, weakest?: Tier): readonly Need[] {
    if (this.isCertain) return NO_NEEDS;
    const { tiers } = this;
    const { variables, roster } = this.place.session.proviso;
    if (roster.length > 0 && name !== undefined && ROSTER_NAMES.has(name)) return roster;
    if (!this.#hasProvisionalTier && variables.length === 0) return NO_NEEDS;
    const from = weakest ? tiers.lastIndexOf(weakest) : 0;
    let needs = NO_NEEDS;
    for (let index = from; index < tiers.length; index++) {
      const tier = tiers[index] as Tier;
      if (tier.isProvisional) needs = mergeNeeds(needs, tier.provisoFor(name));
    }

    if (name === 'groups' || name === 'group_names') return variables;
    if (name !== undefined && RESERVED_NAMES.has(name)) return NO_NEEDS;
    return from === 0 || (tiers[from] as Tier).rank < RANKS['extra-vars'] ? mergeNeeds(needs, variables) : needs;
  }

  /** Whether no unopened source bears on any name. What shapes the variables also shapes the roster. */
  get isCertain(): boolean {
    return !this.#hasProvisionalTier && this.place.session.proviso.roster.length === 0;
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
    const slot = this.place.session.observer ? this.slot(name) : this.#slot(name, true);
    return slot instanceof Lazy ? slot.resolve() : slot;
  }

  /** The variable without evaluating it. */
  slot(name: string): Slot | undefined {
    const { observer } = this.place.session;
    return observer ? observer.read(this, name, this.#slot(name, false)) : this.#slot(name, false);
  }

  /** @param isReadNow A slot that is read later may be watched by then, and so is never a shared value. */
  #slot(name: string, isReadNow: boolean): Slot | undefined {
    const known = this.#cells?.get(name);
    if (known) {
      this.#ownUses++;
      return known;
    }
    const shared = this.#shared?.resolve(name);
    const definition = this.#winner(name, shared);
    if (!definition) {
      if (!this.isCertain) addMarks(provisoMarks(this.provisoFor(name)));
      return undefined;
    }
    if (isReadNow && definition === shared?.definition && shared.version === this.#shared?.ownNames.version)
      if (this.#mayShare() && !keptObjects()) return shared.common;
    const { mergesHashes } = this.place.session;
    const marks = this.#marksOf(name, definition, this.#foundIn as Tier);
    const raw = mergesHashes ? this.#merged(name, definition) : definition.raw;
    if (definition.isData || !(raw === definition.raw ? isConstantDefinition(definition) : isConstant(raw))) {
      const cell = new Cell(raw, this, name, undefined, definition, marks);
      this.#cells = (this.#cells ?? new Map()).set(name, cell);
      return cell;
    }
    addMarks(marks);
    return raw;
  }

  #merged(name: string, definition: Definition): Value {
    return mergedRaw(definition, () => this.definitions(name));
  }

  #marksOf(name: string, definition: Definition, tier: Tier): Marks {
    const plain = tier.isOwn ? OWN : NO_MARKS;
    const marks = definition.isData ? joinMarks(plain, DATA) : plain;
    if (!definition.proviso && this.isCertain) return marks;
    // A merged dictionary has parts from every tier, whichever wins.
    const isMerged =
      this.place.session.mergesHashes && (definition.raw instanceof Dict || definition.raw instanceof Secret);
    const proviso = isMerged ? this.provisoFor(undefined) : this.provisoFor(name, tier);
    return joinMarks(marks, provisoMarks(mergeNeeds(proviso, definition.proviso ?? NO_NEEDS)));
  }

  /**
   * A value of a task or a request, with its templates still to be evaluated here.
   * @param label Keeps its random numbers apart from those of equal templates.
   */
  bind(raw: Value, label: string, marks = NO_MARKS): Slot {
    return isConstant(raw) ? raw : new Cell(raw, this, label, undefined, undefined, marks);
  }
}
