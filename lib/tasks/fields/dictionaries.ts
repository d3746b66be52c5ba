import { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { Evaluation } from '../../eval/evaluation.js';
import { finalize } from '../../eval/finalize.js';
import type { Marks } from '../../eval/marks.js';
import { addMarks, adopt, hasMark, joinMarks, marked, NO_MARKS, OWN, SECRET, withoutMark } from '../../eval/marks.js';
import { refuseSecretName } from '../../eval/secrets/conceal.js';
import type { Session } from '../../eval/session.js';
import { OMIT } from '../../formats/omit.js';
import { Secret } from '../../formats/source-values.js';
import type { Written } from '../../project/playbook/shapes.js';
import { Dict } from '../../python/dict.js';
import { parseJson } from '../../python/json.js';
import { OnDemand, resolved, type Slot } from '../../python/lazy.js';
import { parseLiteral } from '../../python/literal.js';
import { typeName } from '../../python/text.js';
import { defined, type Value } from '../../python/values.js';
import type { Draft } from '../draft.js';

const VARIABLE_PATH = /^[A-Za-z_]\w*(?:\.\w+|\[(?:-?\d+|'[^']*'|"[^"]*")\])*$/;

function dictInText(text: string): Value | undefined {
  if (!text.trimStart().startsWith('{')) return undefined;
  try {
    return parseJson(text);
  } catch (error) {
    if (!(error instanceof VarforgeError) || error.code === 'limit') throw error;
    return parseLiteral(text.trim());
  }
}

/** The marks of reading a dictionary belong to each of its members. */
function withMarks(dict: Dict, marks: Marks, session: Session): Dict {
  const { inlineSecrets, secretTexts } = session;
  if (withoutMark(marks, OWN) === NO_MARKS) return dict;
  const isSecret = (key: Value): boolean => inlineSecrets.has(key as string) || secretTexts.has(key as string);
  const secretKey = hasMark(marks, SECRET) ? dict.keys().find(isSecret) : undefined;
  if (secretKey) refuseSecretName(new Secret(secretKey), 'a key', session);
  const member = (key: Value): Value => {
    addMarks(marks);
    return dict.get(key) as Value;
  };
  return new Dict(dict.keys().map((key) => [key, new OnDemand(() => member(key))]));
}

/**
 * The value of `args`, `environment` or `module_defaults`, with its members still to be evaluated. Beyond
 * ansible-core, it may be a bare variable path or the text of a dictionary.
 */
export function openDictionary({ value: raw, source }: Written, keyword: string, draft: Draft): Dict {
  const { session } = draft.scope.place;
  const warn = (what: string, hint: string): void =>
    session.project.warn({
      code: 'type',
      message: `${keyword} ${what}, which ansible-core 2.20 does not accept`,
      source,
      hint,
    });

  const isBare = typeof raw === 'string' && VARIABLE_PATH.test(raw.trim());
  if (isBare) warn('names a variable without braces', 'Put {{ }} around the name.');
  const evaluation = new Evaluation(draft.scope, { path: () => [draft.label(keyword)] });
  const read = marked(() =>
    defined(resolved(isBare ? evaluation.evaluateExpression(raw.trim()) : draft.bind(raw, keyword))),
  );
  const value = adopt(read);
  const marks = draft.task.inherited.isSecret ? joinMarks(read.marks, SECRET) : read.marks;
  if (value instanceof Dict) return withMarks(value, marks, session);
  const isNothing = value === null || value === '' || (Array.isArray(value) && value.length === 0);
  if (value === OMIT || (isNothing && keyword === 'environment' && !isBare)) return new Dict();

  if (keyword === 'environment' && !isBare) {
    finalize(value);
    const message = 'this environment is no dictionary, so Ansible leaves it out';
    session.project.warn({
      code: 'type',
      message,
      source,
      hint: 'Merge a list with `| combine`, or read text with `| from_yaml`.',
    });
    return new Dict();
  }
  const parsed = typeof value === 'string' ? dictInText(value) : undefined;
  if (!(parsed instanceof Dict))
    throw new VarforgeError('type', `${keyword} must be a dictionary, received ${typeName(value)}`);
  warn('is the text of a dictionary', 'Give the dictionary itself, or add `| from_yaml`.');
  return withMarks(parsed, marks, session);
}

/** Finalizes each member by itself, so that a deferred payload still shows those that are known. */
export function finalizeMembers(slots: Dict, draft: Draft, provisional?: Map<Value, readonly Need[]>): Dict {
  const finalized = new Dict();
  for (const key of slots.keys()) {
    const slot = slots.slot(key) as Slot;
    const value = typeof slot === 'object' ? draft.field(() => finalize(slot)) : slot;
    if (typeof slot === 'object' && draft.lastProviso.length > 0) provisional?.set(key, draft.lastProviso);
    if (value !== undefined && value !== OMIT) finalized.set(key, value);
  }
  return finalized;
}
