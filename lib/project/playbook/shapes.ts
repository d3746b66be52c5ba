import type { Source } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { LocatedDict, sourceOfKey, writtenText } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import { typeName } from '../../python/text.js';
import type { Value } from '../../python/values.js';

/** A keyword's value as the playbook has it, before templating. */
export interface Written {
  readonly value: Value;
  readonly source: Source | undefined;
}

/** A keyword that is absent or empty counts as not written. */
export function written(mapping: Dict, keyword: string): Written | undefined {
  const value = mapping.get(keyword) ?? null;
  return value === null ? undefined : { value, source: sourceOfKey(mapping, keyword) };
}

/** For keywords that take one value or a list of them. */
export function writtenList(mapping: Dict, keyword: string): Written[] {
  const found = written(mapping, keyword);
  if (!found) return [];
  return Array.isArray(found.value) ? found.value.map((value) => ({ value, source: found.source })) : [found];
}

export function wrongShape(what: string, expected: string, value: Value, source: Source | undefined): VarforgeError {
  return new VarforgeError('syntax', `${what} must be ${expected}, not a ${typeName(value)}`, { source });
}

/** For keywords that take text. Ansible refuses a list or a dictionary as it loads the playbook. */
export function checkIsScalar(keyword: string, found: Written | undefined): void {
  if (found && (found.value instanceof Dict || Array.isArray(found.value)))
    throw wrongShape(`'${keyword}'`, 'text', found.value, found.source);
}

export function writtenDict(mapping: Dict, keyword: string): Dict | undefined {
  const found = written(mapping, keyword);
  if (!found || found.value instanceof Dict) return found?.value as Dict | undefined;
  throw wrongShape(`'${keyword}'`, 'a dictionary', found.value, found.source);
}

/** The entries of a list of plays, tasks or prompts. */
export function mappingsIn(list: Written | undefined, what: string): LocatedDict[] {
  if (!list || list.value === null) return [];
  if (!Array.isArray(list.value)) throw wrongShape(`${what}s`, 'a list', list.value, list.source);
  return list.value.map((entry) => {
    if (entry instanceof LocatedDict) return entry;
    throw wrongShape(`each ${what}`, 'a dictionary', entry, list.source);
  });
}

const RESERVED_WORDS = new Set(['False', 'None', 'True', 'false', 'none', 'true', 'not']);

export function checkVariableName(name: Value, source?: Source): string {
  const text = writtenText(name);
  if (text !== undefined && /^[A-Za-z_]\w*$/.test(text) && !RESERVED_WORDS.has(text)) return text;
  throw new VarforgeError('syntax', `${text === undefined ? `a ${typeName(name)}` : `'${text}'`} is no variable name`, {
    source,
    subject: text,
    hint: 'A name has only ASCII letters, digits and underscores, and does not start with a digit.',
  });
}
