import { nested } from '../../diagnostics/budget.js';
import { OMIT } from '../../formats/omit.js';
import { InlineSecret, Secret } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import { DecryptedText, keepingIdentities } from '../../python/identity.js';
import { resolved, type Slot } from '../../python/lazy.js';
import { Tuple } from '../../python/tuple.js';
import type { Value } from '../../python/values.js';
import { attempt, isSetback } from '../attempt.js';
import { holdsSecret } from '../finalize.js';
import type { Session } from '../session.js';

function withEnvelopes(finalized: Value, original: Value): Value {
  if (original instanceof DecryptedText) return new InlineSecret(original.text, original.envelope);
  const inner = (member: Value, from: Value | undefined): Value => nested(() => withEnvelopes(member, from ?? null));
  if (finalized instanceof Secret) return new Secret(inner(finalized.value, original));
  if (finalized instanceof Dict && original instanceof Dict)
    return new Dict(finalized.entries().map(([key, member]) => [key, inner(member, original.get(key))]));
  const members = original instanceof Tuple ? original.items : original;
  if (!Array.isArray(finalized) || !Array.isArray(members)) return finalized;
  const kept = members.filter((member) => member !== OMIT);
  return finalized.map((member, index) => inner(member, kept[index]));
}

/**
 * A value to store in a variable. An inline vault value in it stays one, so that `to_yaml` still writes it encrypted.
 * @param slot What it was finalized from.
 */
export function keepingEnvelopes(finalized: Value, slot: Slot, session: Session): Value {
  if (session.inlineSecrets.size === 0 || !holdsSecret(finalized)) return finalized;
  const stored = attempt(session, () => keepingIdentities(() => withEnvelopes(finalized, resolved(slot))));
  return isSetback(stored) ? finalized : stored;
}
