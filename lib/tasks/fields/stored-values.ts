import { nested } from '../../diagnostics/budget.js';
import { attempt } from '../../eval/attempt.js';
import { RequestText } from '../../eval/evaluation.js';
import { finalize } from '../../eval/finalize.js';
import { keepingEnvelopes } from '../../eval/secrets/envelopes.js';
import { type Observer, observed } from '../../eval/session.js';
import { View } from '../../eval/unknown/doubts.js';
import { LocatedDict, TemplateText } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import type { Slot } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
import type { Draft } from '../draft.js';

/** `raw`, and the definitions of all the variables that it reads, but for those that hold data. */
function writtenBehind(raw: Value, { scope }: Draft): Value[] {
  const written = new Set([raw]);
  const observer: Observer = {
    evaluating: (_scope, _name, work) => work(),
    read(from, name, slot) {
      const definition = from.definition(name);
      if (definition && !definition.isData) written.add(definition.raw);
      return slot;
    },
    readFile: () => undefined,
  };
  const { session } = scope.place;
  // A new scope has evaluated nothing yet, so every read is seen.
  observed(session, observer, () => attempt(session, () => finalize(scope.with().bind(raw, 'trust'))));
  return [...written];
}

function looksLikeTemplate(value: Value): value is string {
  return typeof value === 'string' && (value.includes('{{') || value.includes('{%'));
}

function holdsSuchText(finalized: Value): boolean {
  const members = finalized instanceof Dict ? finalized.values() : finalized;
  return Array.isArray(members) ? members.some(holdsSuchText) : looksLikeTemplate(members);
}

function templatedKeys(raw: Value): string[] {
  if (raw instanceof View) return [];
  const members = raw instanceof Dict ? raw.values() : raw;
  const inner = Array.isArray(members) ? nested(() => members.flatMap(templatedKeys)) : [];
  const unsafe = raw instanceof LocatedDict ? raw.unsafeTexts : undefined;
  const own = raw instanceof Dict ? raw.keys().filter(looksLikeTemplate) : [];
  return [...own.filter((key) => !unsafe?.includes(key)), ...inner];
}

function withTemplates(finalized: Value, templates: ReadonlyMap<Value, TemplateText>): Value {
  if (Array.isArray(finalized)) return finalized.map((member) => withTemplates(member, templates));
  if (!(finalized instanceof Dict)) return templates.get(finalized) ?? finalized;
  return new Dict(finalized.entries().map(([key, member]) => [key, withTemplates(member, templates)]));
}

/**
 * A finalized value as a loop or `set_fact` stores it. The key of a dictionary is never templated, but one that has
 * become a value is, when its variable is read (templated-key-as-a-value).
 * @param raw What it was written as.
 * @param slot What it was finalized from.
 */
export function storedValue(finalized: Value, raw: Value, slot: Slot, draft: Draft): Value {
  const { session } = draft.scope.place;
  const stored = keepingEnvelopes(finalized, slot, session);
  const keys = holdsSuchText(stored) ? writtenBehind(raw, draft).flatMap(templatedKeys) : [];
  if (keys.length === 0) return stored;
  // The key may have come with the request.
  const Template = session.allowsReveal ? TemplateText : RequestText;
  return withTemplates(stored, new Map(keys.map((key) => [key, new Template(key, draft.task.source)])));
}
