import { sourceAt } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type JsonBuilder, parseJson } from '../../python/json.js';
import type { Value } from '../../python/values.js';
import { LocatedDict, trustText, VaultText, writtenText } from '../source-values.js';
import type { YamlOptions } from './values.js';

/** `undefined` if the text is not valid JSON. */
export function readJsonData(text: string, { path, trusted }: YamlOptions): Value | undefined {
  // Only a bare scalar starts otherwise, and it has no colon. This spares most YAML files a thrown error.
  if (!/^\s*[[{"]/.test(text) && text.includes(':')) return undefined;
  try {
    if (!trusted) return parseJson(text, { path });
    const data = parseJson(text, { path, builder: locatingBuilder(path) });
    return text.includes('"__ansible_') ? withMarksApplied(data) : data;
  } catch (error) {
    if (error instanceof VarforgeError && error.code !== 'limit') return undefined;
    throw error;
  }
}

function locatingBuilder(path: string): JsonBuilder<LocatedDict> {
  return {
    string: (text: string, line: number): Value => trustText(text, sourceAt(path, line)),
    dict: (line: number): LocatedDict => new LocatedDict(sourceAt(path, line)),
    entry(dict: LocatedDict, key: string, value: Value, line: number): void {
      dict.setAt(key, value, sourceAt(path, line));
    },
  };
}

/** JSON has no tags, so Ansible spells `!vault` and `!unsafe` as objects. */
function withMarksApplied(value: Value): Value {
  if (Array.isArray(value)) return value.map(withMarksApplied);
  if (!(value instanceof LocatedDict)) return value;
  const envelope = writtenText(value.get('__ansible_vault'));
  if (envelope !== undefined) return new VaultText(envelope, value.source);
  for (const [key, member] of value.entries()) value.set(key, withMarksApplied(member));
  return writtenText(value.get('__ansible_unsafe')) ?? value;
}
