import { InertLayer, type Tier } from '../../eval/layers.js';
import { type Doubt, Incomplete } from '../../eval/unknown/doubts.js';
import type { Definition } from '../../project/definitions.js';
import type { Value } from '../../python/values.js';
import { type HostFacts, InjectedFacts, isFactName } from '../host-facts.js';

/** The weakest layer. A name that gets this far is otherwise undefined, and may be a fact that is missing. */
class MissingFacts extends InertLayer {
  constructor(
    private readonly facts: HostFacts,
    get: (name: string) => Definition | undefined,
  ) {
    super('fallback', { get, keys: () => [] }, 'facts');
  }

  override doubts(): readonly Doubt[] {
    return this.facts.pending;
  }
}

function namespacedFacts(facts: HostFacts): Value {
  const known = facts.namespaced();
  if (facts.pending.length === 0) return known;
  return new Incomplete(
    known,
    facts.pending.map(({ needs }) => ({ needs, covers: (key: string) => !known.has(key) })),
  );
}

export interface FactLayerOptions {
  /** `inject_facts_as_vars`. */
  readonly injectsAll: boolean;
  /** Hears that something looked for a fact. Given only where the host's facts have expired. */
  readonly onNeeded: (() => void) | undefined;
}

export function factTiers(facts: HostFacts, { injectsAll, onNeeded }: FactLayerOptions): Tier[] {
  let namespaced: Definition | undefined;
  const injected = new InjectedFacts(facts, injectsAll, () => {
    onNeeded?.();
    namespaced ??= { raw: namespacedFacts(facts), isData: true };
    return namespaced;
  });
  const layer = new InertLayer('facts', injected);
  if (facts.pending.length === 0 && !onNeeded) return [layer];
  const missing = new MissingFacts(facts, (name) => {
    if (isFactName(name)) onNeeded?.();
    return injectsAll || name === 'ansible_local' ? facts.pendingDefinition(name) : undefined;
  });
  return [missing, layer];
}
