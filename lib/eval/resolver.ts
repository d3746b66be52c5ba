import type { Need } from '../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS, UnknownValue } from '../diagnostics/unknown.js';
import { Unknown } from '../formats/source-values.js';
import type { Definition } from '../project/definitions.js';
import { definitionOf } from '../project/definitions.js';
import type { Inventory } from '../project/inventory/index.js';
import { inPrecedenceOrder, type Layer, type Tier } from './layers.js';
import { addMarks, provisoMarks } from './marks.js';
import { RANKS } from './precedence.js';
import type { Session } from './session.js';
import { bitOf } from './sharing/own-names.js';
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

/** Finds the definitions of a name among a scope's tiers. It evaluates nothing. */
export class Resolver {
  /** Weakest first. */
  protected readonly own: readonly Tier[];
  protected readonly shared: SharedTiers | undefined;
  protected reads: OwnReads | undefined;
  /** How often it has given an answer that another scope with its shared tiers might not. */
  protected ownUses = 0;
  /** Where the latest definition was found. */
  protected foundIn: Tier | undefined;
  /** One bit for each rank at which an own tier may define names that it has not claimed. */
  readonly #openRanks: number;
  readonly #hasProvisionalTier: boolean;
  #tiers: readonly Tier[] | undefined;

  /** @param own Of equal rank, the later wins, and any beats a shared one. The array becomes the scope's. */
  constructor(
    readonly place: Place,
    own: Tier[],
    shared?: SharedTiers,
  ) {
    let openRanks = shared && place.session.shared ? ALWAYS_ASKED : ALL_RANKS;
    let isProvisional = shared?.isProvisional ?? false;
    for (const tier of own) {
      const bit = bitOf(tier.rank);
      if (shared && (openRanks & bit) === 0 && !tier.claimNames(shared.ownNames)) openRanks |= bit;
      isProvisional ||= tier.isProvisional;
    }
    this.own = inPrecedenceOrder(own);
    this.shared = shared;
    this.#openRanks = openRanks;
    this.#hasProvisionalTier = isProvisional;
  }

  /** Weakest first. */
  get tiers(): readonly Tier[] {
    this.noteWholeUse();
    return this.#inOrder();
  }

  #inOrder(): readonly Tier[] {
    this.#tiers ??= inPrecedenceOrder([...(this.shared?.tiers ?? []), ...this.own]);
    return this.#tiers;
  }

  /** Called where a result depends on more of the scope than the definitions of named variables. */
  noteWholeUse(): void {
    this.ownUses++;
    if (this.reads) this.reads.isComplete = false;
  }

  /** Whether it may give or take what another scope with its shared tiers has evaluated. */
  protected mayShare(): boolean {
    const { observer, mergesHashes } = this.place.session;
    return this.#openRanks === ALWAYS_ASKED && !observer && !mergesHashes && this.isCertain;
  }

  /** It stays the same over work whose every lookup all scopes with these shared tiers answer alike. */
  get stamp(): number {
    return this.ownUses + (this.shared?.ownNames.version ?? 0);
  }

  /** `ansible_search_path`, for a template. */
  searchPath(): readonly string[] {
    this.ownUses++;
    return this.place.searchPath;
  }

  /** The names that configure a connection. */
  connectionNames(): string[] {
    this.reads?.definitions.set(CONNECTION_NAMES, this.ownConnectionNames());
    const names: string[] = [];
    for (const tier of this.#inOrder())
      for (const name of tier.connectionNames()) if (!names.includes(name)) names.push(name);
    return names;
  }

  /** Those of its own tiers, as one value to branch on. */
  ownConnectionNames(): Definition {
    let raw = '';
    for (const tier of this.own) for (const name of tier.connectionNames()) raw = raw ? `${raw} ${name}` : name;
    return definitionOf(raw);
  }

  /** The definition that wins. */
  definition(name: string): Definition | undefined {
    return this.winner(name, this.shared?.resolve(name));
  }

  protected winner(name: string, shared: Resolution | undefined): Definition | undefined {
    const weakest = shared?.rank ?? 0;
    const ranks = this.#openRanks | (shared?.claims.ranks ?? 0);
    let tier = shared?.tier;
    let definition = shared?.definition;
    if (ranks >>> weakest !== 0) {
      this.ownUses++;
      for (let index = this.own.length - 1; index >= 0; index--) {
        const own = this.own[index] as Tier;
        const { rank } = own;
        if (rank < weakest) break;
        const found = (ranks >>> rank) & 1 ? own.get(name) : undefined;
        if (!found) continue;
        tier = own;
        definition = found;
        break;
      }
      this.reads?.definitions.set(name, definition);
    }
    this.foundIn = tier;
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
}
