import { locating, VarforgeError } from '../../diagnostics/errors.js';
import { asSecret, revealed } from '../../eval/finalize.js';
import { hasRead, SECRET } from '../../eval/marks.js';
import { parseBoolean } from '../../formats/boolean.js';
import { OMIT } from '../../plugins/omit.js';
import { SETTING_TYPES, type SettingName } from '../../project/playbook/keywords.js';
import { Dict } from '../../python/dict.js';
import { toRepr, toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { Draft } from '../draft.js';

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

function converted(finalized: Value, name: SettingName): Value {
  const type = SETTING_TYPES[name];
  if (type === 'boolean') return asBoolean(revealed(finalized), name);
  if (type === 'integer') return asInteger(revealed(finalized), name);
  return type === 'text' && typeof finalized !== 'object' ? toText(finalized) : finalized;
}

/** The nearest value of a keyword that is not `omit`. Text may be a secret. */
export function settingOf(draft: Draft, name: SettingName): Value | undefined {
  const candidates = draft.task.inherited.settings.get(name);
  if (!candidates) return undefined;
  for (const { value, source } of candidates) {
    const found = locating(source, () => {
      const finalized = draft.finalize(value, name);
      return finalized === OMIT || finalized === null ? finalized : converted(finalized, name);
    });
    if (found !== OMIT) return found ?? undefined;
  }
  return undefined;
}

/** `undefined` where it is not set, or after a setback. */
export function flagOf(draft: Draft, name: SettingName): boolean | undefined {
  if (!draft.task.inherited.settings.has(name)) return undefined;
  return draft.field(() => settingOf(draft, name)) as boolean | undefined;
}

function optionOf(draft: Draft, name: SettingName): Value | undefined {
  const value = settingOf(draft, name);
  return typeof value === 'bigint' && hasRead(SECRET) ? asSecret(value) : value;
}

/** The keywords that a payload passes on. */
export function optionsOf(draft: Draft): Dict | undefined {
  let options: Dict | undefined;
  for (const name of OPTION_NAMES) {
    const value = draft.task.inherited.settings.has(name) ? draft.field(() => optionOf(draft, name)) : undefined;
    if (value !== undefined) options = (options ?? new Dict()).set(name, value);
  }
  return options;
}
