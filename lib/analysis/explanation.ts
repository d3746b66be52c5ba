import { VarforgeError } from '../diagnostics/errors.js';
import { didYouMean } from '../diagnostics/suggest.js';
import { UnknownValue } from '../diagnostics/unknown.js';
import type { LayeredDefinition } from '../eval/resolver.js';
import type { Scope } from '../eval/scope.js';
import { deferralOf } from '../eval/unknown/deferral.js';
import type { Fleet } from '../hosts/fleet.js';
import type { Value } from '../python/values.js';
import type { Read } from './recorder.js';
import type { ExplainedDefinition, Explanation } from './responses.js';
import { labelOf, outcomeOf, type Reference, readsOf, slotOf } from './trace.js';
import { asWritten, templatesIn } from './written.js';

/** One variable can read every host, and each of those a tree of its own. */
const MAX_USES = 2000;

/** Explains one variable of one host. */
export class Explainer<V> {
  #remaining = MAX_USES;

  constructor(
    private readonly fleet: Fleet,
    private readonly hold: (value: Value) => V,
  ) {}

  /** @param ancestors The variables on the way here, which a cycle would lead back to. */
  explain(reference: Reference, ancestors: readonly string[] = []): Explanation<V> {
    // An inventory beside the playbook has its group_vars and host_vars read twice.
    const definitions = reference.scope
      .definitions(reference.name)
      .filter(({ definition }, index, all) => all.findIndex((other) => other.definition === definition) === index);
    const explanation: Explanation<V> = {
      ...this.#outcome(reference),
      definitions: definitions.map((each) => this.#definition(each)),
      ...(definitions[0]?.layer.kind === 'facts' && this.#age(reference)),
      uses: Object.create(null),
    };
    const identity = labelOf(reference, undefined);
    if (ancestors.includes(identity)) return explanation;
    for (const read of readsOf(reference).reads) {
      if (this.#mayTellOfSecret(read, reference) || this.#remaining-- <= 0) explanation.truncated = true;
      else explanation.uses[labelOf(read, reference.scope.place.host)] = this.explain(read, [...ancestors, identity]);
    }
    return explanation;
  }

  #outcome(reference: Reference): Pick<Explanation<V>, 'value' | 'error' | 'deferred' | 'preview' | 'omitted'> {
    const { scope, name, key } = reference;
    const outcome = outcomeOf(reference);
    if (outcome instanceof UnknownValue) {
      const { needs, preview } = deferralOf(
        outcome,
        () => slotOf(reference),
        labelOf(reference, scope.place.host),
        scope.place.session,
      );
      return { deferred: needs, ...(preview !== undefined && { preview: this.hold(preview) }) };
    }
    if (outcome instanceof VarforgeError) return { error: outcome.toDiagnostic() };
    if (outcome !== undefined) return { value: this.hold(outcome) };
    if (key === undefined && scope.definition(name)) return { omitted: true };
    const message = `'${labelOf(reference, scope.place.host)}' is undefined`;
    return { error: { code: 'undefined', message, hint: key === undefined ? hintFor(name, scope) : undefined } };
  }

  #definition({ layer, definition }: LayeredDefinition): ExplainedDefinition<V> {
    const raw = layer.kind === 'facts' || layer.kind === 'magic' ? undefined : asWritten(definition.raw);
    return { layer: layer.label, source: definition.source, raw: raw === undefined ? undefined : this.hold(raw) };
  }

  #age({ scope: { place }, name, key }: Reference): Pick<Explanation<V>, 'updatedAt' | 'ageSeconds'> {
    const { facts } = this.fleet.stateOf(place.host ?? '');
    const names =
      name !== 'ansible_facts' ? [name] : key === undefined ? facts.names() : [`ansible_${key}`, String(key)];
    const [updatedAt] = names.flatMap((each) => facts.observedAt(each) ?? []).sort((left, right) => left - right);
    if (updatedAt === undefined) return {};
    const ageSeconds = Math.max(0, Math.floor((place.session.circumstances.now() - updatedAt) / 1000));
    return { updatedAt: new Date(updatedAt).toISOString(), ageSeconds };
  }

  /** A secret may have chosen what was read. It is shown only if the reader spells it out in clear. */
  #mayTellOfSecret({ scope, name, key, followsSecret }: Read, reader: Reference): boolean {
    if (this.fleet.session.reveal) return false;
    const raw = reader.scope.definition(reader.name)?.raw ?? null;
    const clear = templatesIn(raw);
    if (!followsSecret && clear.length === templatesIn(raw, true).length) return false;
    const host = scope.place.host === reader.scope.place.host ? undefined : scope.place.host;
    return ![name, key, host].every((word) => word === undefined || clear.some(({ text }) => text.includes(word)));
  }
}

function hintFor(name: string, scope: Scope): string | undefined {
  const [root = name] = name.split(/[.[]/, 1);
  if (root !== name && scope.definition(root)) return `Name the whole variable, '${root}'.`;
  return didYouMean(name, scope.names());
}
