import type { Source } from '../../diagnostics/diagnostic.js';
import { isSetback } from '../../eval/attempt.js';
import type { Scope } from '../../eval/scope.js';
import type { Recorder } from '../recorder.js';
import { labelOf, outcomeOf, type Reference, readsOf } from '../trace.js';
import type { Fingerprints } from './fingerprint.js';

/** What one evaluation drew on. */
export interface Ingredients {
  /** By how a template would spell them. */
  readonly variables: ReadonlyMap<string, Lineage>;
  readonly files: ReadonlySet<string>;
}

/** Where one variable's value came from, on one side of a diff. */
export class Lineage {
  readonly name: string;
  readonly source: Source | undefined;
  /** Fingerprints. */
  readonly value: string;
  readonly definition: string;
  readonly overridden: readonly string[];
  readonly isKnown: boolean;
  /** The value itself, if it is a container. Hosts that share one share its causes. */
  readonly container: object | undefined;
  #ingredients: Ingredients | undefined;

  constructor(
    private readonly reference: Reference,
    private readonly lineages: Lineages,
  ) {
    const { scope, name } = reference;
    const outcome = outcomeOf(reference);
    const [winner, ...others] = scope.definitions(name);
    this.name = name;
    this.source = winner?.definition.source;
    this.value = lineages.fingerprints.of(outcome);
    this.definition = lineages.fingerprints.ofDefinition(scope, name);
    this.overridden = others.map(({ definition }) => lineages.fingerprints.ofWritten(definition.raw));
    this.isKnown = !isSetback(outcome);
    this.container = this.isKnown && typeof outcome === 'object' ? (outcome ?? undefined) : undefined;
  }

  get ingredients(): Ingredients {
    this.#ingredients ??= this.lineages.ingredientsOf(readsOf(this.reference), this.reference.scope);
    return this.#ingredients;
  }
}

/** The lineages of one host at one point of a run. */
export class Lineages {
  readonly #known = new Map<string, Lineage>();

  constructor(readonly fingerprints: Fingerprints) {}

  of(reference: Reference): Lineage {
    const identity = labelOf(reference, undefined);
    const lineage = this.#known.get(identity) ?? new Lineage(reference, this);
    this.#known.set(identity, lineage);
    return lineage;
  }

  ingredientsOf({ reads, files }: Recorder, scope: Scope): Ingredients {
    return { files, variables: new Map(reads.map((each) => [labelOf(each, scope.place.host), this.of(each)])) };
  }

  /** Follows every lineage to its end, before the run moves on and the variables change. */
  complete(): void {
    for (const lineage of this.#known.values()) lineage.ingredients;
  }
}
