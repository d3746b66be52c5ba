import { mergeNeeds, NO_NEEDS } from '../diagnostics/unknown.js';
import { Layer, type Tier } from '../eval/layers.js';
import { doubtTable } from '../eval/unknown/doubts.js';
import { type Definitions, provisoOf, Unopened } from '../project/definitions.js';
import { itemResult, type Outcome } from './outcome.js';
import { ReturnedFacts } from './returned-facts.js';

/** What the items of a loop set, for those after them. */
export class Carried {
  readonly #definitions: Definitions = new Map();
  #doubts: Tier[] = [];
  #proviso: Tier | undefined;
  #facts: ReturnedFacts | undefined;

  get tiers(): readonly Tier[] {
    const uncertain = this.#proviso ? [...this.#doubts, this.#proviso] : this.#doubts;
    const beneath = this.#facts ? [...uncertain, ...this.#facts.tiers] : uncertain;
    return this.#definitions.size === 0 ? beneath : [...beneath, new Layer('local', this.#definitions)];
  }

  add(outcome: Outcome): void {
    const { effects, lostEffects, effectsIfReached = lostEffects ?? effects, invocation, proviso } = outcome;
    const { register } = invocation.step.task;
    for (const effect of effectsIfReached) {
      if (effect.kind === 'define')
        for (const [name, definition] of effect.definitions) this.#definitions.set(name, definition);
      if (effect.kind === 'facts') this.#facts = ReturnedFacts.of(effect, invocation, this.#facts);
      if (effect.kind === 'doubt') this.#doubts = [new Layer(effect.layer, doubtTable([effect.doubt]))];
      const open =
        effect.kind === 'proviso' ? effect.needs : effect.kind === 'define' ? provisoOf(effect.definitions) : NO_NEEDS;
      if (open.length > 0)
        this.#proviso = new Layer(
          'set-fact',
          new Unopened(mergeNeeds(this.#proviso?.provisoFor(undefined) ?? NO_NEEDS, open)),
        );
    }
    if (register !== undefined) this.#definitions.set(register, { raw: itemResult(outcome), isData: true, proviso });
  }
}
