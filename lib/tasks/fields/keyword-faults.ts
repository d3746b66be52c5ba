import { VarforgeError } from '../../diagnostics/errors.js';
import { attempt } from '../../eval/attempt.js';
import { isConstant } from '../../eval/cells.js';
import { withoutSecrets } from '../../eval/finalize.js';
import { OMIT } from '../../formats/omit.js';
import type { Inherited } from '../../project/playbook/inheritance.js';
import { SETTING_TYPES, type SettingName } from '../../project/playbook/keywords.js';
import { type Written, writtenDict } from '../../project/playbook/shapes.js';
import { toRepr } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { Draft } from '../draft.js';
import type { Invocation } from '../invocation.js';
import { asNumber, settingOf } from './keywords.js';
import { loopControlOf } from './loops.js';
import { withoutDefaults } from './task-variables.js';

/** The connection's defaults are made from these, so they cannot read them. */
const OF_THE_TARGET = new Set(['connection', 'port', 'remote_user', 'become', 'become_method', 'become_user']);
/** Ansible evaluates these twice. The first time, `omit` is no fault (order-of-faults-in-keywords). */
const FIRST_PASS = 'connection remote_user no_log check_mode diff become become_method become_user become_flags'.split(
  ' ',
);
/** The order in which it then evaluates a task. */
const TURNS = [
  ...FIRST_PASS,
  ...'delegate_facts notify port environment no_log run_once ignore_errors ignore_unreachable check_mode diff'.split(
    ' ',
  ),
  ...'any_errors_fatal throttle timeout debugger become become_method become_user become_flags become_exe args async delay poll retries'.split(
    ' ',
  ),
];
const DEBUGGER_CHOICES: readonly Value[] = ['always', 'never', 'on_failed', 'on_skipped', 'on_unreachable'];

const doubtful = new WeakMap<Inherited['settings'], readonly SettingName[]>();

/** Those that may be at fault. Most are written plainly, and hold for many tasks and hosts. */
function keywordsToCheck({ settings }: Inherited): readonly SettingName[] {
  let names = doubtful.get(settings);
  if (!names) {
    names = [...settings].flatMap(([name, [nearest]]) =>
      nearest && name !== 'delegate_to' && !isPlain(name, nearest.value) ? name : [],
    );
    doubtful.set(settings, names);
  }
  return names;
}

function isPlain(name: SettingName, value: Value): boolean {
  if (SETTING_TYPES[name] === 'boolean') return typeof value === 'boolean';
  if (SETTING_TYPES[name] === 'integer' || name === 'delay') return typeof value === 'bigint';
  return name !== 'debugger' && isConstant(value);
}

function checkKeyword(draft: Draft, name: SettingName): void {
  const value = settingOf(OF_THE_TARGET.has(name) ? withoutDefaults(draft, draft.scope) : draft, name);
  if (value === undefined) return;
  if (name === 'delay') asNumber(withoutSecrets(value), name);
  if (name === 'debugger' && typeof value === 'string' && !DEBUGGER_CHOICES.includes(value))
    throw new VarforgeError('type', `'debugger' must be one of ${DEBUGGER_CHOICES.join(', ')}, not ${toRepr(value)}`);
}

const turns = new WeakMap<VarforgeError, number>();

function turnOf(draft: Draft, name: SettingName, { code }: VarforgeError): number {
  // Nor is an undefined value, in a task that is delegated (undefined-keyword-of-a-delegated-task).
  if (code === 'undefined' && draft.task.inherited.settings.has('delegate_to')) return TURNS.lastIndexOf(name);
  const [{ value }] = draft.task.inherited.settings.get(name) as [Written];
  const isOmitted = attempt(draft.scope.place.session, () => draft.finalize(value, name)) === OMIT;
  return isOmitted ? TURNS.lastIndexOf(name) : TURNS.indexOf(name);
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
  for (const name of keywordsToCheck(task.inherited)) {
    if (!isAtFault(() => checkKeyword(draft, name))) continue;
    const fault = draft.faults.at(-1) as VarforgeError;
    const turn = turnOf(draft, name, fault);
    turns.set(fault, turn);
    invocation.failsEarly ||= turn <= TURNS.indexOf('ignore_errors');
  }
  const control = task.loop ? undefined : writtenDict(task.mapping, 'loop_control');
  if (control) isAtFault(() => loopControlOf(control, draft));
}

/** Puts first the fault that Ansible would meet first. It looks for plugins and files last. */
export function inTurn(faults: readonly VarforgeError[], ofEnvironment: VarforgeError | undefined): VarforgeError[] {
  const turn = (fault: VarforgeError): number =>
    turns.get(fault) ??
    (fault === ofEnvironment
      ? TURNS.indexOf('environment')
      : fault.code === 'not-found'
        ? TURNS.length
        : TURNS.indexOf('args'));
  return faults.toSorted((one, other) => turn(one) - turn(other));
}
