import { VarforgeError } from '../../diagnostics/errors.js';
import { mergeNeeds, type Need, NO_NEEDS, UnknownValue } from '../../diagnostics/unknown.js';
import { attempt } from '../../eval/attempt.js';
import { Evaluation } from '../../eval/evaluation.js';
import { revealed } from '../../eval/finalize.js';
import { translateLegacyCondition } from '../../eval/legacy.js';
import { DATA, hasRead } from '../../eval/marks.js';
import { TemplateText, writtenText } from '../../formats/source-values.js';
import type { Written } from '../../project/playbook/shapes.js';
import { isTruthy } from '../../python/protocols.js';
import { typeName } from '../../python/text.js';
import { defined, type Value } from '../../python/values.js';
import { evaluateExpression } from '../../templar/templar.js';
import type { Draft } from '../draft.js';

const HINT =
  'Write a test, such as `| bool`, `| length > 0` or `is truthy`. To keep the old behaviour, set ' +
  'allow_broken_conditionals in ansible.cfg or pass --allow-broken-conditionals.';

function expressionValue(text: string, draft: Draft): Value {
  const evaluation = new Evaluation(draft.scope, { path: () => [draft.label(text)] });
  const expression = draft.scope.place.session.isLegacy ? translateLegacyCondition(text, evaluation) : text;
  return defined(evaluateExpression(expression, evaluation, { conditional: true }));
}

/** A condition in braces may give the text of another, but only the project's own text is ever evaluated. */
function conditionValue(raw: Value, draft: Draft): Value {
  const text = writtenText(raw)?.trim();
  if (!text) return text ?? revealed(draft.finalize(raw, 'when'));
  const isWrapped = raw instanceof TemplateText && /^\{[{%].*[%}]\}$/s.test(text);
  if (!isWrapped && !(draft.scope.place.session.allowsBrokenConditionals && /\{[{%]/.test(text))) {
    return expressionValue(text, draft);
  }
  const value = revealed(draft.finalize(new TemplateText(text, (raw as TemplateText).source), 'when'));
  if (typeof value !== 'string' || value.trim() === '') return value;
  if (!hasRead(DATA)) return expressionValue(value, draft);
  throw new VarforgeError(
    'template',
    'the condition gives text that may come from a host or a file, which is never evaluated',
    {
      hint: 'Write the condition without {{ }}.',
    },
  );
}

/** Evaluates one condition, inside the caller's own attempt. */
export function holds(raw: Value, draft: Draft): boolean {
  const value = conditionValue(raw, draft);
  if (typeof value === 'boolean') return value;
  const isEmpty = raw === null || writtenText(raw)?.trim() === '';
  if (draft.scope.place.session.allowsBrokenConditionals) return isEmpty || isTruthy(value);
  const message = isEmpty ? 'the condition is empty' : `a condition must be true or false, not a ${typeName(value)}`;
  throw new VarforgeError('type', message, { hint: HINT });
}

export interface Verdict {
  /** The first condition that is known to be false. */
  readonly refutedBy?: Value | undefined;
  /** What the conditions before it, or before the fault, would need. */
  readonly needs: readonly Need[];
  readonly fault?: VarforgeError | undefined;
}

const ALL_HOLD: Verdict = { needs: NO_NEEDS };

/** An unknown condition does not hide a false one after it: the task is skipped either way. */
export function judgeConditions(conditions: readonly Written[], draft: Draft): Verdict {
  let needs = NO_NEEDS;
  for (const { value, source } of conditions) {
    const outcome = attempt(draft.scope.place.session, () => holds(value, draft));
    if (outcome === false) return { refutedBy: writtenText(value) ?? value, needs };
    if (outcome instanceof UnknownValue) needs = mergeNeeds(needs, outcome.needs);
    else if (outcome !== true) return { needs, fault: outcome.locatedAt(source) };
  }
  return needs.length === 0 ? ALL_HOLD : { needs };
}
