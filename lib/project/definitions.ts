import type { Source } from '../diagnostics/diagnostic.js';
import type { Need } from '../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS } from '../diagnostics/unknown.js';
import { LocatedDict, Secret, sourceOfKey } from '../formats/source-values.js';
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
  /** For a loop's item or a fact: what the task wrote for it. */
  readonly madeFrom?: Value | undefined;
  /** The texts in it that are marked `!unsafe`. */
  readonly unsafeTexts?: readonly string[] | undefined;
  /** The earlier definition in the same table, kept for `explain` and for `hash_behaviour = merge`. */
  readonly overrides?: Definition | undefined;
  /** The unopened sources that could have given it another value. */
  readonly proviso?: readonly Need[] | undefined;
  /** Set where its host may not have run the task that set it. That host itself reads it only if it has. */
  readonly doubt?: readonly Need[] | undefined;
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

/** With every field, so that all definitions have one hidden class and lookups stay quick. */
export function definitionOf(raw: Value, isData?: boolean, source?: Source, madeFrom?: Value): Definition {
  return {
    raw,
    source,
    isData,
    madeFrom,
    unsafeTexts: undefined,
    overrides: undefined,
    proviso: undefined,
    doubt: undefined,
    isConstant: undefined,
  };
}

export function overriding(definition: Definition, overrides: Definition | undefined): Definition {
  const { raw, source, isData, madeFrom, unsafeTexts, proviso, doubt, isConstant } = definition;
  return { raw, source, isData, madeFrom, unsafeTexts, overrides, proviso, doubt, isConstant } satisfies Record<
    keyof Definition,
    unknown
  >;
}

export function define(table: Definitions, name: string, written: Value, source?: Source): void {
  table.set(name, overriding(definitionOf(secretIfPassword(name, written), undefined, source), table.get(name)));
}

/** Call it once the keys of `mapping` are defined. */
export function noteUnsafeTexts(table: Definitions, mapping: Dict): void {
  if (!(mapping instanceof LocatedDict)) return;
  for (const [name, unsafeTexts] of mapping.unsafeTextsByKey ?? []) {
    const definition = table.get(name);
    if (definition) table.set(name, { ...definition, unsafeTexts });
  }
}

/** Defines each key of a mapping, at the key's own line where that is known. */
function defineAll(table: Definitions, mapping: Dict, source?: Source): Definitions {
  for (const [key, raw] of mapping.entries()) define(table, toText(key), raw, sourceOfKey(mapping, key) ?? source);
  noteUnsafeTexts(table, mapping);
  return table;
}

export function definitionsOf(mapping: Dict, source?: Source): Definitions {
  return defineAll(new Map(), mapping, source);
}

/** The variables of a source that cannot be opened, which may define any name but those in the map. */
export class Unopened extends Map<string, Definition> {
  constructor(readonly needs: readonly Need[]) {
    super();
  }
}

export function provisoOf(table: object): readonly Need[] {
  return table instanceof Unopened ? table.needs : NO_NEEDS;
}

export function isEmptyTable(table: ReadonlyDefinitions): boolean {
  return table.size === 0 && !(table instanceof Unopened);
}

export function withProviso(definition: Definition, needs: readonly Need[]): Definition {
  const proviso = mergeNeeds(definition.proviso ?? NO_NEEDS, needs);
  return proviso.length === 0 || proviso === definition.proviso ? definition : { ...definition, proviso };
}

/** One table for several, of which the later wins. */
export function overlaid(tables: readonly ReadonlyDefinitions[]): Definitions {
  const needs = tables.map(provisoOf).reduce(mergeNeeds, NO_NEEDS);
  const all: Definitions = needs.length > 0 ? new Unopened(needs) : new Map();
  for (const table of tables) {
    if (table instanceof Unopened)
      for (const [name, definition] of all) all.set(name, withProviso(definition, table.needs));
    for (const [name, definition] of table)
      all.set(name, overriding(definition, definition.overrides ?? all.get(name)));
  }
  return all;
}

/** `definitions` itself where it has none of the names. */
export function withoutNames(definitions: ReadonlyDefinitions, names: readonly string[]): ReadonlyDefinitions {
  if (!names.some((name) => definitions.has(name))) return definitions;
  return new Map([...definitions].filter(([name]) => !names.includes(name)));
}

/** The same definitions, each with more said of it. */
export function amended(definitions: ReadonlyDefinitions, amend: (definition: Definition) => Definition): Definitions {
  const copy: Definitions = definitions instanceof Unopened ? new Unopened(definitions.needs) : new Map();
  for (const [name, definition] of definitions) copy.set(name, amend(definition));
  return copy;
}
