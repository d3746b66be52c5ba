import { asSecret, withoutSecrets } from '../../eval/finalize.js';
import type { AnsibleConfig } from '../../formats/ansible-config.js';
import { type Option, PLUGIN_OPTIONS, SHOWN_SETTINGS } from '../../formats/option-tables.js';
import { findOption } from '../../formats/options.js';
import { isPasswordVariable } from '../../project/secret-names.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { Target } from '../payload.js';

/** A payload has fields of its own for these. */
const CARRIED_ELSEWHERE = /^(?:host|remote_addr|port|remote_user|become_(?:user|flags|exe))$/;

/** A value from ansible.cfg, and the variables that would set the same, weakest first. */
type Configured = readonly [variables: readonly string[], value: Value];

const known = new WeakMap<AnsibleConfig, Map<string, readonly Configured[]>>();

function configuredFor(plugins: readonly string[], config: AnsibleConfig): Configured[] {
  const options = plugins.flatMap((plugin) => Object.entries(PLUGIN_OPTIONS[plugin] ?? {}));
  const wanted = options.filter(([name]) => !CARRIED_ELSEWHERE.test(name)).map(([, option]) => option);
  return [...wanted, SHOWN_SETTINGS.INTERPRETER_PYTHON as Option].flatMap((option): Configured[] => {
    const variables = option[2].split(' ').filter((place) => place.startsWith('ansible_'));
    const { value, origin } = findOption(option, config);
    if (origin === 'default' || variables.length === 0) return [];
    return [[variables, variables.some(isPasswordVariable) ? asSecret(value) : value]];
  });
}

/** An executor has no ansible.cfg, so what that says of reaching a host is given as variables. */
export function withConfiguredVariables(target: Target, config: AnsibleConfig): Target {
  const nameOf = (value: Value | undefined): string => toText(withoutSecrets(value ?? ''));
  const plugins = [
    `connection ${nameOf(target.connection.type)}`,
    `become ${nameOf(target.become?.method)}`,
    'shell sh',
  ];
  const byPlugins = known.get(config) ?? new Map<string, readonly Configured[]>();
  const configured = byPlugins.get(plugins.join()) ?? configuredFor(plugins, config);
  known.set(config, byPlugins.set(plugins.join(), configured));
  const unset = configured.filter(([names]) => !names.some((name) => target.variables?.has(name)));
  if (unset.length === 0) return target;
  const variables = new Dict(unset.map(([names, value]) => [names[0] as string, value]));
  return { ...target, variables: variables.update(target.variables ?? new Dict()) };
}
