import { VarforgeError } from '../diagnostics/errors.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';
import type { AnsibleConfig } from './ansible-config.js';
import { READERS } from './ansible-settings.js';
import { type Option, PLUGIN_OPTIONS } from './option-tables.js';

export interface FoundOption {
  readonly value: Value;
  /** As the `config` lookup shows it: `default`, a file's path, `env: NAME` or `var: NAME`. */
  readonly origin: string;
}

/** Whole numbers are `bigint`s in templates. */
export function settingValue(value: unknown, isFloat = false): Value {
  if (Array.isArray(value)) return [...value];
  return typeof value === 'number' && !isFloat ? BigInt(value) : (value as Value);
}

/**
 * An option's value from the strongest place that sets it.
 * @param variable Reads a host's variables, where they count.
 */
export function findOption(
  [type, initial, places]: Option,
  config: AnsibleConfig,
  variable: (name: string) => Value | undefined = () => undefined,
): FoundOption {
  for (const place of places.split(' ').filter(Boolean).reverse()) {
    const [section = '', key] = place.split('.');
    const name = place.replace('$', '');
    const [given, origin] =
      key !== undefined
        ? [config.raw(section, key), config.path as string]
        : name === place
          ? [variable(name) ?? undefined, `var: ${name}`]
          : [config.env.get(name), `env: ${name}`];
    if (given === undefined) continue;
    if (Array.isArray(given)) return { value: given, origin };
    try {
      const value = READERS[type](toText(given), config.pathBase(key !== undefined));
      return { value: settingValue(value, type === 'float'), origin };
    } catch (error) {
      throw error instanceof VarforgeError ? error.with({ message: `${name} ${error.message}`, subject: name }) : error;
    }
  }
  const isPath = type === 'paths' || (type === 'path' && initial !== null);
  const value = isPath ? config.atHome(initial as string | readonly string[]) : initial;
  return { value: settingValue(value, type === 'float'), origin: 'default' };
}

/**
 * What ansible.cfg or the environment says for an option of a plugin; `undefined` if neither does.
 * @param plugin Its type and name, such as `become sudo`.
 */
export function configuredOption(config: AnsibleConfig, plugin: string, name: string): Value | undefined {
  const option = PLUGIN_OPTIONS[plugin]?.[name];
  if (!option) return undefined;
  const { value, origin } = findOption(option, config);
  return origin === 'default' ? undefined : value;
}
