import { VarforgeError } from '../../diagnostics/errors.js';
import { mergeNeeds, type Need, NO_NEEDS, UnknownValue } from '../../diagnostics/unknown.js';
import { attempt, isSetback, Provisional, presumed } from '../../eval/attempt.js';
import type { Evaluation } from '../../eval/evaluation.js';
import { revealed } from '../../eval/finalize.js';
import { translateLegacyCondition } from '../../eval/legacy.js';
import { addMarks, SECRET } from '../../eval/marks.js';
import { previewOf, TemplatedSlot } from '../../eval/unknown/previews.js';
import { TemplateText, writtenText } from '../../formats/source-values.js';
import { type Gaps, weaker } from '../../jinja/preview/preview.js';
import type { Written } from '../../project/playbook/shapes.js';
import { isTruthy } from '../../python/protocols.js';
import { typeName } from '../../python/text.js';
import { defined, type Value } from '../../python/values.js';
import type { RunTemplate } from '../../templar/templar.js';
import { evaluateExpression } from '../../templar/templar.js';
import type { Draft } from '../draft.js';
import { refuseUnsafe, requireTrusted } from './trusted-text.js';

const HINT =
  'Write a test, such as `| bool`, `| length > 0` or `is truthy`. To keep the old behaviour, set ' +
  'allow_broken_conditionals in ansible.cfg or pass --allow-broken-conditionals.';

function expressionSlot(text: string, draft: Draft): TemplatedSlot {
  const { scope } = draft;
  return new TemplatedSlot({
    scope,
    origin: { path: () => [draft.label(text)] },
    trace: (fault) => fault,
    evaluate(evaluation: Evaluation, run?: RunTemplate): Value {
      if (draft.task.inherited.isSecret) addMarks(SECRET);
      const expression = scope.place.session.isLegacy ? translateLegacyCondition(text, evaluation) : text;
      return defined(evaluateExpression(expression, evaluation, { conditional: true, run }));
    },
  });
}

function expressionValue(text: string, draft: Draft): Value {
  return expressionSlot(text, draft).resolve();
}

/** A condition in braces may give the text of another, but only the project's own text is ever evaluated. */
function conditionValue(raw: Value, draft: Draft): Value {
  const text = writtenText(raw)?.trim();
  if (!text) return text ?? revealed(draft.finalize(raw, 'when'));
  const isWrapped = raw instanceof TemplateText && /^\{[{%#].*[#%}]\}$/s.test(text);
  if (!isWrapped && !(draft.scope.place.session.allowsBrokenConditionals && /\{[{%]/.test(text))) {
    refuseUnsafe(text, draft, 'the condition');
    return expressionValue(text, draft);
  }
  const template = new TemplateText(text, (raw as TemplateText).source);
  const value = revealed(draft.finalize(template, 'when'));
  if (typeof value !== 'string' || value.trim() === '') return value;
  requireTrusted([value], template, draft, 'the condition');
  return expressionValue(value, draft);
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
  /** What the verdict rests on. */
  readonly proviso?: readonly Need[] | undefined;
}

const ALL_HOLD: Verdict = { needs: NO_NEEDS };

/**
 * An unknown condition does not hide a false one after it: the task is skipped either way.
 * @param presumes Whether a provisional condition is taken at its word. Otherwise it is unknown.
 */
export function judgeConditions(conditions: readonly Written[], draft: Draft, presumes = false): Verdict {
  let [needs, proviso] = [NO_NEEDS, NO_NEEDS];
  let presumedRefutation: Value | undefined;
  for (const { value, source } of conditions) {
    const outcome = attempt(draft.scope.place.session, () => holds(value, draft));
    if (outcome === false) return { refutedBy: writtenText(value) ?? value, needs };
    if (outcome === true || presumedRefutation !== undefined) continue;
    if (presumes && outcome instanceof Provisional && !outcome.fault) {
      proviso = mergeNeeds(proviso, outcome.needs);
      if (!outcome.value) presumedRefutation = writtenText(value) ?? value;
    } else if (outcome instanceof UnknownValue) needs = mergeNeeds(needs, outcome.needs);
    else return { needs: mergeNeeds(needs, proviso), fault: outcome.locatedAt(source) };
  }
  return needs.length + proviso.length === 0 ? ALL_HOLD : { needs, proviso, refutedBy: presumedRefutation };
}

/**
 * Notes what lies behind the conditions that cannot be judged, or that fail.
 * @returns Those conditions, as written.
 */
export function previewConditions(conditions: readonly Written[], draft: Draft, gaps: Gaps): string[] {
  const { session } = draft.scope.place;
  const open: string[] = [];
  for (const { value, source } of conditions) {
    const outcome = presumed(attempt(session, () => holds(value, draft)));
    const text = writtenText(value)?.trim();
    if (outcome === false) break;
    if (!isSetback(outcome) || !text || (outcome instanceof VarforgeError && outcome.code === 'limit')) continue;
    const isWrapped = value instanceof TemplateText && /^\{[{%].*[%}]\}$/s.test(text);
    const preview = previewOf(isWrapped ? draft.bind(value, 'when') : expressionSlot(text, draft), session);
    const here = open.length > 0 ? 'possible' : 'sure';
    gaps.absorb(preview.gaps, ({ fault, certainty }) => ({
      fault: fault.locatedAt(source),
      certainty: weaker(certainty, here),
    }));
    open.push(text);
  }
  return open;
}
