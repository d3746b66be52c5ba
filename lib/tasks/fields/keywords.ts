import { locating, VarforgeError } from '../../diagnostics/errors.js';
import { mergeNeeds } from '../../diagnostics/unknown.js';
import { isConstant } from '../../eval/cells.js';
import { asSecret, revealed } from '../../eval/finalize.js';
import { hasRead, SECRET } from '../../eval/marks.js';
import { parseBoolean } from '../../formats/boolean.js';
import { OMIT } from '../../formats/omit.js';
import { writtenText } from '../../formats/source-values.js';
import { SETTING_TYPES, type SettingName, WHEN_EMPTY } from '../../project/playbook/keywords.js';
import type { Task } from '../../project/playbook/nodes.js';
import { written } from '../../project/playbook/shapes.js';
import { Dict } from '../../python/dict.js';
import { toRepr, toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { Draft } from '../draft.js';
import type { Maybe } from '../result-conditions.js';

const OPTION_NAMES: readonly SettingName[] = [
  'async',
  'poll',
  'check_mode',
  'diff',
  'timeout',
  'throttle',
  'retries',
  'delay',
  'no_log',
];

export function asBoolean(value: Value, name: string): boolean {
  const parsed = parseBoolean(value);
  if (parsed === undefined) throw new VarforgeError('type', `'${name}' must be true or false, not ${toRepr(value)}`);
  return parsed;
}

export function asInteger(value: Value, name: string): bigint {
  if (typeof value === 'bigint' || typeof value === 'boolean') return BigInt(value);
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  if (typeof number === 'number' && Number.isInteger(number)) return BigInt(number);
  throw new VarforgeError('type', `'${name}' must be a whole number, not ${toRepr(value)}`);
}

export function asNumber(value: Value, name: string): number {
  const number = typeof value === 'object' || value === '' ? Number.NaN : Number(value);
  if (Number.isFinite(number)) return number;
  throw new VarforgeError('type', `'${name}' must be a number, not ${toRepr(value)}`);
}

function converted(finalized: Value, name: SettingName): Value {
  const type = SETTING_TYPES[name];
  if (type === 'boolean') return asBoolean(revealed(finalized), name);
  if (type === 'integer') return asInteger(revealed(finalized), name);
  return type === 'text' && typeof finalized !== 'object' ? toText(finalized) : finalized;
}

/**
 * After `omit`, Ansible takes what the task inherits and does not evaluate it. That is the very template which gave
 * `omit`, unless the task itself wrote it (omit-on-inherited-keywords).
 */
function inheritedInstead({ task, scope }: Draft, name: SettingName): Value {
  const inherited = task.inherited.settings.get(name)?.[written(task.mapping, name) ? 1 : 0];
  if (!inherited || isConstant(inherited.value)) return inherited?.value ?? null;
  const message = `after omit, Ansible takes the inherited '${name}' as it is written, without evaluating it`;
  scope.place.session.project.warn({ code: 'template', message, source: inherited.source });
  return writtenText(inherited.value) ?? null;
}

/** The nearest value of a keyword. Text may be a secret. */
export function settingOf(draft: Draft, name: SettingName): Value | undefined {
  const nearest = draft.task.inherited.settings.get(name)?.[0];
  if (!nearest) return undefined;
  return locating(nearest.source, () => {
    const finalized = draft.finalize(nearest.value, name);
    if (finalized === null) return WHEN_EMPTY[name];
    const value = finalized === OMIT ? inheritedInstead(draft, name) : finalized;
    return value === null ? undefined : converted(value, name);
  });
}

/** For an action that does its work on the controller. */
export function refuseAsync(draft: Draft, action: string): void {
  if (draft.task.mapping.has('async') && settingOf(draft, 'async'))
    throw new VarforgeError('type', `${action} cannot run with 'async'`);
}

/** Where Ansible looks at a flag without evaluating it, any template is true (flags-taken-as-written). */
export function flagAsWritten({ inherited }: Task, name: SettingName): boolean | undefined {
  const value = inherited.settings.get(name)?.[0]?.value;
  return value === undefined ? undefined : parseBoolean(value) !== false;
}

/** `undefined` where it is not set, or after a setback. */
export function flagOf(draft: Draft, name: SettingName): boolean | undefined {
  if (!draft.task.inherited.settings.has(name)) return undefined;
  return draft.field(() => settingOf(draft, name)) as boolean | undefined;
}

/** A flag that decides what follows a task, or what it would take to be certain of it. */
export function certainFlag({ task, scope }: Draft, name: SettingName): Maybe {
  if (!task.inherited.settings.has(name)) return false;
  const draft = new Draft(task, scope);
  const isSet = flagOf(draft, name) === true;
  const needs = mergeNeeds(draft.needs, draft.proviso);
  return needs.length > 0 ? needs : isSet;
}

function optionOf(draft: Draft, name: SettingName): Value | undefined {
  const value = settingOf(draft, name);
  return typeof value === 'bigint' && hasRead(SECRET) ? asSecret(value) : value;
}

/** The keywords that a payload passes on, as far as they are certain. */
export function optionsOf(draft: Draft): Dict | undefined {
  let options: Dict | undefined;
  for (const name of OPTION_NAMES) {
    const value = draft.task.inherited.settings.has(name) ? draft.field(() => optionOf(draft, name)) : undefined;
    if (value !== undefined && draft.lastProviso.length === 0) options = (options ?? new Dict()).set(name, value);
  }
  return options;
}
