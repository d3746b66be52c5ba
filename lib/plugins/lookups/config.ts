import type { SettingName } from '../../formats/ansible-config.js';
import { SETTINGS } from '../../formats/ansible-settings.js';
import { PLUGIN_OPTIONS, SHOWN_SETTINGS } from '../../formats/option-tables.js';
import { type FoundOption, findOption, settingValue } from '../../formats/options.js';
import { isUnresolved } from '../../formats/setting-paths.js';
import { unsupported, valueError } from '../../python/errors.js';
import { text } from '../../python/parameter-types.js';
import { optional, rest } from '../../python/parameters.js';
import { Tuple } from '../../python/tuple.js';
import type { Value } from '../../python/values.js';
import type { PluginContext } from '../context.js';
import { defineLookup } from '../define.js';
import { booleanOption, choice, textTerms } from './options.js';

/** ansible-core's own workings, and settings whose value differs from run to run. */
const NOT_SHOWN = /^(?:_[A-Z_]+|ANSIBLE_COW_ACCEPTLIST|CONNECTION_FACTS_MODULES|DEFAULT_LOCAL_TMP|MODULE_IGNORE_EXTS)$/;
const IS_PASSWORD = /^(?:password|become_pass|private_key|private_key_passphrase)$/;

function own<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

function findSetting(name: string, context: PluginContext): FoundOption | undefined {
  const { config } = context;
  if (name === 'CONFIG_FILE') return { value: config.path ?? null, origin: '' };
  if (NOT_SHOWN.test(name)) throw unsupported(`looking up the setting ${name}`);
  const shown = own(SHOWN_SETTINGS, name);
  const found = shown
    ? findOption(shown, config, (variable) => context.writtenVariable(variable))
    : own(SETTINGS, name) && {
        value: settingValue(config.get(name as SettingName)),
        origin: config.originOf(name as SettingName),
      };
  if ([found?.value].flat().some((member) => typeof member === 'string' && isUnresolved(member)))
    throw unsupported(`looking up ${name}, which depends on the user who runs Ansible`);
  return found;
}

function findPluginOption(plugin: string, name: string, context: PluginContext): FoundOption | undefined {
  const options = own(PLUGIN_OPTIONS, plugin);
  if (!options) throw unsupported(`looking up the options of the ${plugin.replace(' ', ' plugin ')}`);
  const option = own(options, name);
  if (IS_PASSWORD.test(name)) context.markSecret();
  return option && findOption(option, context.config, (variable) => context.writtenVariable(variable));
}

export const config = defineLookup({
  name: 'config',
  summary: 'Gives settings of ansible-core, and the options of its main connection, become and shell plugins.',
  params: {
    terms: rest(),
    on_missing: choice('error', 'warn', 'skip'),
    plugin_type: optional(text()),
    plugin_name: optional(text()),
    show_origin: booleanOption({ default: false }),
  },
  run({ terms, on_missing, plugin_type, plugin_name, show_origin }, context): Value[] {
    if (!plugin_type !== !plugin_name) throw valueError("'plugin_type' and 'plugin_name' must be given together");
    return textTerms(terms).flatMap((name) => {
      const found = plugin_type
        ? findPluginOption(`${plugin_type} ${plugin_name}`, name, context)
        : findSetting(name, context);
      if (found?.origin.startsWith('env:')) context.markData();
      if (found) return [show_origin ? new Tuple([found.value, found.origin]) : found.value];
      const error = valueError(`${plugin_name ?? 'ansible-core'} has no setting '${name}'`);
      if (on_missing === 'error') throw error;
      if (on_missing === 'warn') context.warn(error.toDiagnostic());
      return [];
    });
  },
});
