import type { Scope } from '../../eval/scope.js';
import { writtenText } from '../../formats/source-values.js';
import type { Task } from '../../project/playbook/nodes.js';
import { type Written, writtenList } from '../../project/playbook/shapes.js';
import type { TaskPayload } from '../../tasks/payload.js';
import { templateFileOf } from '../task-files.js';
import { templatesIn } from '../written.js';
import type { Unfinished } from './unreached.js';

/** One that has braces of its own is a template already. */
function asTemplates(conditions: readonly Written[]): Unfinished[] {
  return conditions.flatMap(({ value, source }) => {
    const text = writtenText(value)?.trim();
    return text ? { text: /\{[{%]/.test(text) ? text : `{{ ${text} }}`, source } : [];
  });
}

/** The templates of a payload that is deferred or has failed, which may not have been rendered to their ends. */
export function unfinishedTemplates(payload: TaskPayload, task: Task, scope: Scope): Unfinished[] {
  const { action, inherited, loop } = task;
  const unknown = action.inline.keys().filter((key) => key !== 'apply' && key !== 'that' && !payload.args?.has(key));
  const around = [...inherited.environments, ...(inherited.settings.get('delegate_to') ?? [])];
  const raws = [
    ...unknown.map((key) => action.inline.get(key) ?? null),
    ...(payload.local ? [] : around.map(({ value }) => value)),
    // The terms of first_found may well be undefined.
    ...(loop && loop.lookup !== 'first_found' && payload.item === undefined ? [loop.terms.value] : []),
  ];
  return [
    ...asTemplates([
      ...inherited.conditions,
      ...(payload.action === 'assert' ? writtenList(action.inline, 'that') : []),
    ]),
    ...raws.flatMap((raw) => templatesIn(raw)),
    ...(payload.content === undefined ? templateFileOf(payload, scope) : []),
  ];
}

/** The conditions that judge a task's result, which is seldom known. */
export function resultConditions({ mapping }: Task): Unfinished[] {
  return asTemplates(['changed_when', 'failed_when', 'until'].flatMap((keyword) => writtenList(mapping, keyword)));
}
