import type { AnswerableNeed } from '../../diagnostics/unknown.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import type { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { finalize, withoutSecrets } from '../finalize.js';
import { marked } from '../marks.js';
import { concealedNeed } from '../secrets/conceal.js';
import type { Session } from '../session.js';

/** The arguments as a need shows them. Any that is not known would have stopped the call before. */
function withPlainArguments(need: AnswerableNeed): AnswerableNeed {
  if (!need.args) return need;
  const plain = (value: unknown): Value => withoutSecrets(finalize(value as Value));
  return { ...need, args: need.args.map(plain), options: plain(need.options) as Dict };
}

/**
 * The caller's answer to a need. Throws `UnknownValue` if there is none.
 * @param isOfSecret Whether a secret may have gone into the need's key.
 */
export function answerTo(need: AnswerableNeed, session: Session, isOfSecret: boolean): Value {
  const concealed = isOfSecret ? concealedNeed(need, session.project) : need;
  const key = [need.key, concealed.key].find((candidate) => session.answers.has(candidate));
  // A `no_log` task shows its needs as if they were made from a secret.
  const hidden = key === undefined && session.answers.size > 0 ? concealedNeed(need, session.project).key : undefined;
  if (hidden !== undefined && session.answers.has(hidden)) return session.answers.get(hidden) as Value;
  if (key === undefined) {
    const shown =
      isOfSecret && !session.reveal
        ? concealed
        : (marked(() => withPlainArguments(need)).value ?? { ...need, args: undefined, options: undefined });
    if (session.asker) return session.asker.ask(shown, concealed.key);
    throw new UnknownValue([shown]);
  }
  // Without `reveal`, an answer under the plain key would confirm a guess at the secret.
  if (key !== concealed.key && !session.allowsReveal) throw new UnknownValue([concealed]);
  return session.answers.get(key) as Value;
}
