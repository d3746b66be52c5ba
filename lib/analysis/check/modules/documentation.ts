import { VarforgeError } from '../../../diagnostics/errors.js';
import { loadYaml } from '../../../formats/yaml/index.js';
import { Dict } from '../../../python/dict.js';
import type { Value } from '../../../python/values.js';
import { type ModuleDescription, namesIn, type OptionDescription, optionsIn, returnKeysIn } from './description.js';

/** Finds the options of a documentation fragment by its name, if the project has it. */
export type FindFragment = (name: string) => Dict | undefined;

/** A module that takes part of its options from a helper has seldom documented them by hand. */
const BORROWS_OPTIONS = /\wargument_spec\w*\(|add_file_common_args|bypass_checks|WANT_JSON/;

/** Documentation that does not parse describes nothing, and Ansible runs the module all the same. */
export function parseDocumentation(text: string): Value | undefined {
  try {
    return loadYaml(text, { path: 'documentation', trusted: false });
  } catch (error) {
    if (error instanceof VarforgeError) return undefined;
    throw error;
  }
}

function blockPattern(name: string): RegExp {
  return new RegExp(`^[ \\t]*${name}\\s*=\\s*[rRuU]?('''|""")([^]*?)\\1`, 'm');
}

/** The YAML that Python code assigns to a constant. */
export function blockOf(name: string, python: string): Value | undefined {
  const text = blockPattern(name).exec(python)?.[2];
  return text === undefined ? undefined : parseDocumentation(text);
}

/** The code has the last word on what is required. */
function asCoded(name: string, option: OptionDescription, code: string): OptionDescription {
  if (!option.required || !/^\w+$/.test(name)) return option;
  const entry = new RegExp(`\\b${name}['"]?\\s*[=:]\\s*(?:dict\\(|\\{)([^)}]*)`).exec(code)?.[1];
  return entry === undefined || /required['"]?\s*[=:]\s*True/.test(entry) ? option : { ...option, required: false };
}

/**
 * @param python The module's text, which is never run.
 * @param sidecar The text of a YAML file beside it, which may hold the blocks instead.
 */
export function describeModule(
  python: string,
  sidecar: string,
  findFragment: FindFragment,
): ModuleDescription | undefined {
  const beside = sidecar ? parseDocumentation(sidecar) : undefined;
  const block = (name: string): Value | undefined =>
    beside instanceof Dict ? beside.get(name) : blockOf(name, python);
  const documentation = block('DOCUMENTATION');
  if (!(documentation instanceof Dict)) return undefined;
  const fragments = namesIn(documentation.get('extends_documentation_fragment')).map((name) =>
    // Ansible's own fragments of these names hold no options.
    /^(?:ansible\.builtin\.)?action_(?:common_attributes|core)\b/.test(name) ? new Dict() : findFragment(name),
  );
  const code = ['DOCUMENTATION', 'EXAMPLES', 'RETURN'].reduce(
    (text, name) => text.replace(blockPattern(name), ''),
    python,
  );
  const options: Record<string, OptionDescription> = {};
  // A module that extends a fragment may loosen what the fragment requires.
  for (const fragment of fragments) {
    for (const [name, { aliases }] of Object.entries(optionsIn(fragment ?? new Dict()))) options[name] = { aliases };
  }
  for (const [name, option] of Object.entries(optionsIn(documentation)))
    options[name] = { ...asCoded(name, option, code), aliases: option.aliases ?? options[name]?.aliases };
  const isOpen = fragments.includes(undefined) || (fragments.length === 0 && BORROWS_OPTIONS.test(code));
  return { options, returns: returnKeysIn(block('RETURN')), isOpen, code };
}
