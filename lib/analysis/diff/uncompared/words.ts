import { Secret, TemplateText } from '../../../formats/source-values.js';
import type { Task } from '../../../project/playbook/nodes.js';
import { Dict } from '../../../python/dict.js';
import type { Value } from '../../../python/values.js';
import type { BlindSpot } from '../blind-spots.js';
import { writtenWhole } from '../written-task.js';

/** Their text is an expression, with or without braces. */
const EXPRESSION_KEYS = /^(?:when|changed_when|failed_when|until|break_when|that|var)$/;
/** Nothing evaluates them before the task has a result. */
const JUDGED_LATER = /^(?:changed_when|failed_when|until|notify|loop_control|ignore_errors)$/;

export function wordsIn(texts: Iterable<string>): Set<string> {
  const words = new Set<string>();
  for (const text of texts) for (const [word] of text.matchAll(/[A-Za-z_]\w*/g)) words.add(word);
  return words;
}

/** The Jinja in a raw value. */
export function jinjaIn(raw: Value, isExpression = false): string[] {
  if (raw instanceof Secret) return jinjaIn(raw.value, isExpression);
  if (raw instanceof TemplateText) return isExpression ? [raw.text] : (raw.text.match(/\{[{%].*?[%}]\}/gs) ?? []);
  if (Array.isArray(raw)) return raw.flatMap((member) => jinjaIn(member, isExpression));
  if (raw instanceof Dict)
    return raw.entries().flatMap(([key, member]) => jinjaIn(member, EXPRESSION_KEYS.test(String(key))));
  return typeof raw === 'string' && isExpression ? [raw] : [];
}

/** The Jinja of a task, and of the keywords around it. */
export function writtenJinjaOf(task: Task): string[] {
  return [...jinjaIn(writtenWhole(task)), ...task.inherited.conditions.flatMap(({ value }) => jinjaIn(value, true))];
}

/** The Jinja of a task that the walk did not take to its end. */
export function openJinjaOf({ task, isOpen, unevaluated, holes }: BlindSpot): string[] {
  if (isOpen || unevaluated) return [...holes, ...writtenJinjaOf(task)];
  return jinjaIn(new Dict(task.mapping.entries().filter(([key]) => JUDGED_LATER.test(String(key)))));
}
