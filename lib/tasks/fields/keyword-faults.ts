import { VarforgeError } from '../../diagnostics/errors.js';
import { attempt } from '../../eval/attempt.js';
import { isConstant } from '../../eval/cells.js';
import { withoutSecrets } from '../../eval/finalize.js';
import type { Inherited } from '../../project/playbook/inheritance.js';
import { SETTING_TYPES, type SettingName } from '../../project/playbook/keywords.js';
import { writtenDict } from '../../project/playbook/shapes.js';
import { toRepr } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { Draft } from '../draft.js';
import type { Invocation } from '../invocation.js';
import { asNumber, settingOf } from './keywords.js';
import { loopControlOf } from './loops.js';
import { withoutDefaults } from './task-variables.js';

/** The connection's defaults are made from these, so they cannot read them. */
const OF_THE_TARGET = new Set(['connection', 'port', 'remote_user', 'become', 'become_method', 'become_user']);
/** In the order in which Ansible evaluates them, which is before any others and before the arguments. */
const EARLY: readonly SettingName[] = [
  'delegate_facts',
  'notify',
  'connection',
  'port',
  'remote_user',
  'become',
  'become_method',
  'become_user',
  'become_flags',
  'check_mode',
  'diff',
  'no_log',
  'run_once',
  'ignore_errors',
];
const DEBUGGER_CHOICES: readonly Value[] = ['always', 'never', 'on_failed', 'on_skipped', 'on_unreachable'];

const doubtful = new WeakMap<Inherited['settings'], readonly SettingName[]>();

/** Those that may be at fault. Most are written plainly, and hold for many tasks and hosts. */
function keywordsToCheck({ settings }: Inherited): readonly SettingName[] {
  const isPlain = (name: SettingName, value: Value): boolean =>
    SETTING_TYPES[name] === 'boolean'
      ? typeof value === 'boolean'
      : SETTING_TYPES[name] === 'integer' || name === 'delay'
        ? typeof value === 'bigint'
        : name !== 'debugger' && isConstant(value);
  const names =
    doubtful.get(settings) ??
    [...new Set([...EARLY, ...settings.keys()])].filter((name) => {
      const nearest = settings.get(name)?.[0];
      return nearest && name !== 'delegate_to' && !isPlain(name, nearest.value);
    });
  doubtful.set(settings, names);
  return names;
}

function checkKeyword(draft: Draft, name: SettingName): void {
  const value = settingOf(OF_THE_TARGET.has(name) ? withoutDefaults(draft, draft.scope) : draft, name);
  if (value === undefined) return;
  if (name === 'delay') asNumber(withoutSecrets(value), name);
  if (name === 'debugger' && typeof value === 'string' && !DEBUGGER_CHOICES.includes(value))
    throw new VarforgeError('type', `'debugger' must be one of ${DEBUGGER_CHOICES.join(', ')}, not ${toRepr(value)}`);
}

/**
 * Ansible evaluates every keyword of a task that runs, so a fault counts even in one that is not used
 * (faults-in-keywords). One that is unknown defers the task only where it is used.
 */
export function checkKeywordValues(invocation: Invocation): void {
  const { draft } = invocation;
  const { task, scope } = draft;
  const isAtFault = (work: () => void): boolean => {
    if (!(attempt(scope.place.session, work) instanceof VarforgeError)) return false;
    draft.field(work);
    return true;
  };
  const faulty = keywordsToCheck(task.inherited).filter((name) => isAtFault(() => checkKeyword(draft, name)));
  invocation.failsEarly ||= faulty.some((name) => EARLY.includes(name));
  const control = task.loop ? undefined : writtenDict(task.mapping, 'loop_control');
  if (control) isAtFault(() => loopControlOf(control, draft));
}
