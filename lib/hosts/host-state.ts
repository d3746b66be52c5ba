import type { Source } from '../diagnostics/diagnostic.js';
import { isConnectionVariable } from '../eval/connection-names.js';
import { Layer } from '../eval/layers.js';
import { type Doubt, doubtfulDefinition, Unknown } from '../eval/unknown/doubts.js';
import type { Definition, Definitions } from '../project/definitions.js';
import type { Value } from '../python/values.js';
import type { HostFacts } from './host-facts.js';
import { isMagicName } from './magic/names.js';

/** `explain` shows this many earlier values of a variable that tasks set again and again. */
const KEPT_OVERRIDES = 20;

function recent(definition: Definition | undefined, count: number): Definition | undefined {
  if (!definition?.overrides) return definition;
  return { ...definition, overrides: count > 1 ? recent(definition.overrides, count - 1) : undefined };
}

/** Variables that tasks set as a run goes on. It changes only between tasks, when no scope is alive. */
export class GrowingLayer extends Layer {
  readonly #definitions: Definitions;
  readonly #doubts: Doubt[] = [];
  readonly #connectionNames: string[] = [];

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

  define(name: string, raw: Value, source: Source | undefined, isData = false): void {
    const earlier = this.#definitions.get(name);
    if (!earlier && isConnectionVariable(name)) this.#connectionNames.push(name);
    // Under `hash_behaviour = merge`, every earlier include_vars counts.
    const overrides = this.kind === 'set-fact' ? recent(earlier, KEPT_OVERRIDES) : earlier;
    this.#definitions.set(name, { raw, source, isData, overrides });
  }

  /** A task may have set any of the names that `doubt` covers. */
  doubt(doubt: Doubt, source: Source): void {
    this.#doubts.push(doubt);
    for (const name of this.#definitions.keys())
      if (doubt.covers(name)) this.define(name, new Unknown(doubt.needs), source);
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
