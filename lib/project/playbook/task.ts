import type { Source } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import type { LocatedDict } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import { parseAction } from './action.js';
import { type Inherited, inherit, variablesIn, withVariables } from './inheritance.js';
import { checkKeywords, INCLUDE_KEYWORDS, LOOP_CONTROL_KEYWORDS, unknownKeyword } from './keywords.js';
import type { Loop, Task } from './nodes.js';
import { checkIsScalar, checkVariableName, written, writtenDict } from './shapes.js';

const LOCALHOST = Dict.of({ delegate_to: 'localhost' });

export function isInclude(actionName: unknown): actionName is 'include_tasks' | 'include_role' {
  return actionName === 'include_tasks' || actionName === 'include_role';
}

function parseLoop(mapping: LocatedDict): Loop | undefined {
  const isLoop = (key: string): boolean => key.startsWith('with_') || (key === 'loop' && mapping.get(key) !== null);
  const [key, other] = mapping.keys().map(toText).filter(isLoop);
  const control = writtenDict(mapping, 'loop_control') ?? new Dict();
  checkKeywords(control, LOOP_CONTROL_KEYWORDS, 'loop_control');
  checkIsScalar('label', written(control, 'label'));
  if (key === undefined) return undefined;
  const terms = written(mapping, key);
  if (other === undefined && terms) return { lookup: key === 'loop' ? undefined : key.slice(5), terms, control };
  const message = other ? `the task has two loops, '${key}' and '${other}'` : `'${key}' has no value`;
  throw new VarforgeError('syntax', message, { source: mapping.sourceOf(other ?? key), subject: other ?? key });
}

function checkIncludeKeywords(mapping: LocatedDict, name: string, actionKey: string | undefined): void {
  for (const key of mapping.keys().map(toText)) {
    if (key === actionKey || key.startsWith('with_') || INCLUDE_KEYWORDS.has(key)) continue;
    const error = unknownKeyword(key, INCLUDE_KEYWORDS, name, mapping.sourceOf(key));
    throw error.with({ hint: 'Put it under `apply`, or on a block around the include.' });
  }
}

export function parseTask(mapping: LocatedDict, surroundings: Inherited, keywords: ReadonlySet<string>): Task {
  const action = parseAction(mapping, keywords);
  if (action.name === 'include') {
    throw new VarforgeError('syntax', "ansible-core no longer has the 'include' action", {
      source: mapping.source,
      subject: 'include',
      hint: 'Write include_tasks or import_tasks.',
    });
  }
  if (isInclude(action.name)) checkIncludeKeywords(mapping, action.name, action.key);
  const asWritten = inherit(surroundings, mapping);
  // It beats the task's own `delegate_to` (local-action-beats-delegate-to).
  const own = mapping.has('local_action') ? inherit(asWritten, LOCALHOST) : asWritten;
  const register = written(mapping, 'register');
  return {
    kind: 'task',
    source: mapping.source,
    mapping,
    action,
    loop: parseLoop(mapping),
    register: register && checkVariableName(register.value, register.source),
    inherited: withVariables(own, isInclude(action.name) ? 'include-params' : 'task-vars', variablesIn(mapping)),
    surroundings,
  };
}

/** A task that Ansible adds by itself, such as fact gathering. */
export function implicitTask(name: string, inline: Dict, keywords: Dict, surroundings: Inherited, at: Source): Task {
  return {
    kind: 'task',
    source: at,
    mapping: keywords,
    action: { name, key: undefined, inline, beneath: [] },
    loop: undefined,
    register: undefined,
    inherited: inherit(surroundings, keywords),
    surroundings,
  };
}

/** Stands for the tasks of a role, task file or playbook that cannot be read. */
export function unopenedTask(
  action: 'import_role' | 'import_tasks' | 'import_playbook',
  name: string,
  needs: readonly Need[],
  { inherited, source }: Pick<Task, 'inherited' | 'source'>,
): Task {
  const args = Dict.of({ [action === 'import_role' ? 'name' : 'file']: name });
  return { ...implicitTask(action, args, Dict.of({ name }), inherited, source), unopened: needs };
}
