import { Dict } from '../../../python/dict.js';
import { toText } from '../../../python/text.js';
import type { Value } from '../../../python/values.js';

export interface OptionDescription {
  readonly type?: string | undefined;
  readonly aliases?: readonly string[] | undefined;
  readonly choices?: readonly string[] | undefined;
  readonly required?: boolean | undefined;
  /** Options that make a required one unnecessary. */
  readonly unless?: readonly string[] | undefined;
}

/** The keys of a result, each with the keys inside it. */
export interface ReturnKeys {
  readonly [key: string]: ReturnKeys;
}

/** The names in a module's documentation. */
export interface ModuleDescription {
  readonly options: Readonly<Record<string, OptionDescription>>;
  readonly returns: ReturnKeys;
  /** Set where it takes, or overlooks, options beyond these. */
  readonly isOpen?: boolean | undefined;
  /** Its Python. A word that the code spells may be an option or a choice that the documentation forgot. */
  readonly code?: string | undefined;
}

function membersOf(value: Value | undefined): [string, Dict][] {
  if (!(value instanceof Dict)) return [];
  return value.entries().map(([key, member]) => [toText(key), member instanceof Dict ? member : new Dict()]);
}

/** Choices may be written as a dictionary, with a description of each. */
export function namesIn(value: Value | undefined): string[] {
  if (value === undefined || value === null) return [];
  return (value instanceof Dict ? value.keys() : Array.isArray(value) ? value : [value]).map(toText);
}

function optionOf(written: Dict): OptionDescription {
  const [aliases, choices, type] = [
    namesIn(written.get('aliases')),
    namesIn(written.get('choices')),
    written.get('type'),
  ];
  return {
    type: typeof type === 'string' ? type : undefined,
    aliases: aliases.length > 0 ? aliases : undefined,
    choices: choices.length > 0 ? choices : undefined,
    required: (written.get('required') === true && (written.get('default') ?? null) === null) || undefined,
  };
}

/** @param documentation A `DOCUMENTATION` block. */
export function optionsIn(documentation: Dict): ModuleDescription['options'] {
  // These stand for text that has no name, and for any name at all.
  const named = membersOf(documentation.get('options')).filter(([name]) => !/^(?:free[_-]form|key_value)$/.test(name));
  return Object.fromEntries(named.map(([name, option]) => [name, optionOf(option)]));
}

/** @param block A `RETURN` block. */
export function returnKeysIn(block: Value | undefined): ReturnKeys {
  return Object.fromEntries(membersOf(block).map(([key, member]) => [key, returnKeysIn(member.get('contains'))]));
}
