import type { Source } from '../diagnostics/diagnostic.js';
import { Secret, sourceOfKey } from '../formats/source-values.js';
import type { Dict } from '../python/dict.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';
import { isPasswordVariable } from './secret-names.js';

/** One place that sets a variable. */
export interface Definition {
  /** As written: it may hold placeholders. */
  readonly raw: Value;
  readonly source?: Source | undefined;
  /** Whether it holds text from outside the project, which must never be taken for an expression. */
  readonly isData?: boolean | undefined;
  /** The earlier definition in the same table, kept for `explain` and for `hash_behaviour = merge`. */
  readonly overrides?: Definition | undefined;
  /** Whether `raw` holds no placeholder, once a scope has looked. */
  isConstant?: boolean | undefined;
}

export type Definitions = Map<string, Definition>;
export type ReadonlyDefinitions = ReadonlyMap<string, Definition>;

export const NO_DEFINITIONS: ReadonlyDefinitions = new Map();

/** A connection or become password is a secret wherever it is set. */
export function secretIfPassword(name: string, value: Value): Value {
  return isPasswordVariable(name) && value !== null && !(value instanceof Secret) ? new Secret(value) : value;
}

export function define(table: Definitions, name: string, written: Value, source?: Source): void {
  const raw = secretIfPassword(name, written);
  table.set(name, { raw, source, overrides: table.get(name), isConstant: undefined });
}

/** Defines each key of a mapping, at the key's own line where that is known. */
function defineAll(table: Definitions, mapping: Dict, source?: Source): Definitions {
  for (const [key, raw] of mapping.entries()) define(table, toText(key), raw, sourceOfKey(mapping, key) ?? source);
  return table;
}

export function definitionsOf(mapping: Dict, source?: Source): Definitions {
  return defineAll(new Map(), mapping, source);
}
