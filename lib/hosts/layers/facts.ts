import type { Need } from '../../diagnostics/unknown.js';
import { isConstant, OfScope } from '../../eval/cells.js';
import { Layer, type Table, type Tier } from '../../eval/layers.js';
import { addMarks, OWN } from '../../eval/marks.js';
import { type Doubt, needsOf } from '../../eval/unknown/doubts.js';
import { Unknown } from '../../formats/source-values.js';
import type { Definition } from '../../project/definitions.js';
import { definitionOf } from '../../project/definitions.js';
import { Dict } from '../../python/dict.js';
import { isInjectable } from '../fact-names.js';
import type { HostFacts } from '../host-facts.js';
import { NamespacedFacts, naming } from '../namespaced-facts.js';
import { isFactName } from '../setup-facts.js';

function unknownFact(needs: readonly Need[], name: string): Definition | undefined {
  return needs.length > 0 ? { raw: new Unknown(naming(needs, name)) } : undefined;
}

/** The facts that are variables too. A host cannot say how it is to be reached (facts-cannot-set-connection). */
class InjectedFacts implements Table {
  #namespaced: Definition | undefined;

  constructor(
    private readonly facts: HostFacts,
    private readonly injectsAll: boolean,
  ) {}

  /** Beyond those that any host may start with or gather. A module without a result may return others. */
  possibleNames(): string[] | undefined {
    const { pending, learnt } = this.facts;
    return pending.every(({ isGathering }) => isGathering)
      ? ['ansible_facts', ...learnt.keys().map(String)]
      : undefined;
  }

  get(name: string): Definition | undefined {
    const { facts } = this;
    if (name === 'ansible_facts') return this.#ansibleFacts();
    if (!(facts.mayHave(name) || facts.pending.some((doubt) => doubt.returns?.(name)))) return undefined;
    if (!this.isInjected(name)) return undefined;
    // Even where this host lacks the fact, another of its host class may have it.
    addMarks(OWN);
    const raw = facts.get(name);
    if (raw instanceof Unknown) return unknownFact(raw.needs, name);
    if (raw !== undefined) return definitionOf(raw, true);
    const unknown = unknownFact(needsOf(facts.missing(name).filter((doubt) => doubt.returns?.(name))), name);
    // Without injection, Ansible always defines `ansible_local` (local-facts-without-injection).
    return unknown ?? (this.injectsAll ? undefined : { raw: new Dict() });
  }

  keys(): string[] {
    return ['ansible_facts', ...this.facts.names().filter((name) => this.isInjected(name))];
  }

  isInjected(name: string): boolean {
    return this.injectsAll ? isInjectable(name) : name === 'ansible_local';
  }

  /** Only a secret needs a scope to read it, and without one all of a host's tasks share the dictionary. */
  #ansibleFacts(): Definition {
    const { facts } = this;
    this.#namespaced ??= definitionOf(
      facts.learnt.values().every(isConstant)
        ? new NamespacedFacts(facts)
        : new OfScope((scope) => new NamespacedFacts(facts, scope)),
      true,
    );
    return this.#namespaced;
  }
}

/** The weakest layer. A name that gets this far is otherwise undefined, and may be a fact that is missing. */
class MissingFacts extends Layer {
  override readonly isOwn = true;

  constructor(
    private readonly facts: HostFacts,
    private readonly injected: InjectedFacts,
  ) {
    super('fallback', NO_DEFINITIONS, 'facts');
  }

  override get(name: string): Definition | undefined {
    const { facts } = this;
    if (!this.injected.isInjected(name)) return undefined;
    return unknownFact(needsOf(isFactName(name) ? facts.missing(name) : facts.pending, name), name);
  }

  override doubts(): readonly Doubt[] {
    return this.facts.missing();
  }
}

const NO_DEFINITIONS: Table = new Map();

/** @param injectsAll `inject_facts_as_vars`. */
export function factTiers(facts: HostFacts, injectsAll: boolean): Tier[] {
  const injected = new InjectedFacts(facts, injectsAll);
  return [new MissingFacts(facts, injected), Layer.inert('facts', injected)];
}
