// Ansible evaluates text as an expression only if the project wrote it, and nothing has changed it (trusted-expressions).
import { nested } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { attempt } from '../../eval/attempt.js';
import { finalize } from '../../eval/finalize.js';
import { DATA, hasRead, SECRET } from '../../eval/marks.js';
import { type Observer, observed } from '../../eval/session.js';
import { View } from '../../eval/unknown/doubts.js';
import { LocatedDict, writtenText } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Draft } from '../draft.js';

const HINT = 'Write the expression without {{ }}, and join text with ~.';

function textsIn(raw: Value): string[] {
  if (raw instanceof View) return [];
  const members = raw instanceof Dict ? raw.values() : raw;
  return Array.isArray(members) ? nested(() => members.flatMap(textsIn)) : [writtenText(raw) ?? []].flat();
}

/** `raw`, and the definitions of all the variables that it reads, but for those that hold data. */
export function writtenBehind(raw: Value, { scope }: Draft): Value[] {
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

export function refuseUnsafe(text: string, { task: { mapping } }: Draft, what: string): void {
  if (mapping instanceof LocatedDict && mapping.unsafeTexts?.includes(text))
    throw new VarforgeError('template', `${what} is marked !unsafe, and such text is never evaluated`);
}

/**
 * Call it in the attempt that evaluated `raw`.
 * @param texts What `raw` gave, which is to be evaluated in turn.
 */
export function requireTrusted(texts: readonly string[], raw: Value, draft: Draft, what: string): void {
  if (texts.length === 0) return;
  if (hasRead(DATA)) {
    const message = `${what} gives text that may come from a host or a file, which is never evaluated`;
    throw new VarforgeError('template', message, { hint: HINT });
  }
  for (const text of texts) refuseUnsafe(text, draft, what);
  const { isLegacy, allowsBrokenConditionals } = draft.scope.place.session;
  if (hasRead(SECRET) || isLegacy || allowsBrokenConditionals) return;
  const written = new Set(writtenBehind(raw, draft).flatMap(textsIn));
  if (texts.every((text) => written.has(text))) return;
  const message = `${what} gives text that a template has made, and ansible-core 2.20 does not evaluate such text`;
  throw new VarforgeError('template', message, { hint: HINT });
}
