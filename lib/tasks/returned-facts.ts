import { Layer, type Table, type Tier } from '../eval/layers.js';
import { Unknown } from '../formats/source-values.js';
import { isInjectable } from '../hosts/fact-names.js';
import type { FactDoubt } from '../hosts/host-facts.js';
import { type Definition, definitionOf } from '../project/definitions.js';
import { Dict } from '../python/dict.js';
import type { Effect } from './effects.js';
import type { Invocation } from './invocation.js';

function isVariable(name: string): boolean {
  return name !== 'ansible_facts' && isInjectable(name);
}

/**
 * For its task's own conditions and later items, a module's facts beat every other variable, even where they go to a
 * delegate. They reach `ansible_facts` only once the task is over (facts-within-their-task).
 */
export class ReturnedFacts implements Table {
  private constructor(
    private readonly known: Dict,
    private readonly awaited: readonly FactDoubt[],
  ) {}

  /** @param earlier Those of the loop's earlier items. */
  static of(
    { saved, isFromModule, awaited }: Extract<Effect, { kind: 'facts' }>,
    { step, host, delegate, hasUnknownDelegate }: Invocation,
    earlier?: ReturnedFacts,
  ): ReturnedFacts | undefined {
    const { fleet } = step.run;
    if (!fleet.session.project.config.get('INJECT_FACTS_AS_VARS')) return undefined;
    const [known, doubts] = [earlier?.known ?? new Dict(), earlier?.awaited ?? []];
    if (isFromModule && saved) return new ReturnedFacts(known.copy().update(saved), doubts);
    if (!awaited) return earlier;
    // A host's own facts are taken to keep their values, as they do after the task.
    const own = delegate || hasUnknownDelegate ? undefined : fleet.stateOf(host.name).facts;
    const returns = (name: string): boolean =>
      awaited.returns?.(name) === true && (awaited.replaces?.(name) === true || !own?.has(name));
    return new ReturnedFacts(known, [...doubts, { ...awaited, returns }]);
  }

  get tiers(): Tier[] {
    const own = Layer.inert('local', this);
    if (this.awaited.length === 0) return [own];
    // A name that is otherwise undefined may be a fact that the module need not return.
    const possible: Table = { get: (name) => this.#unknown(name, ({ covers }) => covers(name)), keys: () => [] };
    return [Layer.inert('fallback', possible), own];
  }

  #unknown(name: string, isFrom: (doubt: FactDoubt) => boolean | undefined): Definition | undefined {
    const doubt = isVariable(name) ? this.awaited.findLast(isFrom) : undefined;
    return doubt && { raw: new Unknown(doubt.needs) };
  }

  get(name: string): Definition | undefined {
    const raw = isVariable(name) ? this.known.get(name) : undefined;
    const known = raw === undefined ? undefined : definitionOf(raw, true);
    return this.#unknown(name, ({ returns }) => returns?.(name)) ?? known;
  }

  keys(): string[] {
    return this.known.keys().map(String).filter(isVariable);
  }

  possibleNames(): string[] | undefined {
    return this.awaited.length === 0 ? this.keys() : undefined;
  }
}
