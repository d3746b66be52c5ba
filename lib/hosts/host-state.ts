import type { Source } from '../diagnostics/diagnostic.js';
import type { Need } from '../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS } from '../diagnostics/unknown.js';
import { isConnectionVariable } from '../eval/connection-names.js';
import { Layer } from '../eval/layers.js';
import type { OwnNames } from '../eval/sharing/own-names.js';
import { type Doubt, doubtfulDefinition } from '../eval/unknown/doubts.js';
import { Unknown } from '../formats/source-values.js';
import type { Definition, Definitions } from '../project/definitions.js';
import { overriding, withProviso } from '../project/definitions.js';
import type { HostFacts } from './host-facts.js';
import { isMagicName } from './magic/names.js';

/** `explain` shows this many earlier values of a variable that tasks set again and again. */
const KEPT_OVERRIDES = 20;

function recent(definition: Definition | undefined, count: number): Definition | undefined {
  if (!definition?.overrides) return definition;
  return overriding(definition, count > 1 ? recent(definition.overrides, count - 1) : undefined);
}

/** Variables that tasks set as a run goes on. It changes only between tasks, when no scope is alive. */
export class GrowingLayer extends Layer {
  readonly #definitions: Definitions;
  readonly #doubts: Doubt[] = [];
  readonly #connectionNames: string[] = [];

  #unclaimed: string[] = [];
  #proviso = NO_NEEDS;
  /** For names that it does not define, and that a provisional task could. */
  readonly #provisoOfName = new Map<string, readonly Need[]>();

  constructor(kind: 'include-vars' | 'set-fact') {
    const definitions: Definitions = new Map();
    super(kind, definitions);
    this.#definitions = definitions;
  }

  override get(name: string): Definition | undefined {
    const known = this.#definitions.get(name);
    return known || this.#doubts.length === 0 || isMagicName(name) ? known : doubtfulDefinition(this.#doubts, name);
  }

  override doubts(): readonly Doubt[] {
    return this.#doubts;
  }

  override connectionNames(): readonly string[] {
    return this.#doubts.some((doubt) => doubt.covers('ansible_host')) ? ['ansible_host'] : this.#connectionNames;
  }

  override claimNames(ownNames: OwnNames): boolean {
    if (this.#unclaimed.length > 0) {
      ownNames.claim(this.#unclaimed, this.rank);
      this.#unclaimed = [];
    }
    return this.#doubts.length === 0;
  }

  override provisoFor(name: string | undefined): readonly Need[] {
    if (name === undefined) return this.#proviso;
    return this.#definitions.has(name)
      ? NO_NEEDS
      : mergeNeeds(this.#proviso, this.#provisoOfName.get(name) ?? NO_NEEDS);
  }

  /** An unopened source may have set these names, or any. */
  addProviso(needs: readonly Need[], names?: readonly string[]): void {
    this.isProvisional = true;
    if (!names) this.#proviso = mergeNeeds(this.#proviso, needs);
    for (const name of names ?? this.#definitions.keys()) {
      const definition = this.#definitions.get(name);
      if (definition) this.#definitions.set(name, withProviso(definition, needs));
      else this.#provisoOfName.set(name, mergeNeeds(this.#provisoOfName.get(name) ?? NO_NEEDS, needs));
      if (!definition && isConnectionVariable(name)) this.#connectionNames.push(name);
    }
  }

  define(name: string, definition: Definition): void {
    const earlier = this.#definitions.get(name);
    if (!earlier) this.#unclaimed.push(name);
    if (!earlier && isConnectionVariable(name)) this.#connectionNames.push(name);
    // Under `hash_behaviour = merge`, every earlier include_vars counts.
    const overrides = this.kind === 'set-fact' ? recent(earlier, KEPT_OVERRIDES) : earlier;
    this.#definitions.set(name, overriding(definition, overrides));
  }

  /** A task may have set any of the names that `doubt` covers. */
  doubt(doubt: Doubt, source: Source): void {
    this.#doubts.push(doubt);
    for (const name of this.#definitions.keys())
      if (doubt.covers(name)) this.define(name, { raw: new Unknown(doubt.needs), source });
  }
}

/** What a run has done to one host's variables. */
export interface HostState {
  facts: HostFacts;
  included: GrowingLayer | undefined;
  assigned: GrowingLayer | undefined;
  /** The groups that it may have joined. */
  groupDoubts: readonly Doubt[];
}
