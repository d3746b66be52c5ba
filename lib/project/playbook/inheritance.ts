import { sourceOfKey, writtenText } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import { definitionsOf, NO_DEFINITIONS, type ReadonlyDefinitions, withoutNames } from '../definitions.js';
import { SETTING_TYPES, type SettingName, WHEN_EMPTY } from './keywords.js';
import type { Role } from './role.js';
import {
  checkIsScalar,
  checkVariableName,
  type Written,
  written,
  writtenDict,
  writtenList,
  wrongShape,
} from './shapes.js';

export interface ScopedVariables {
  readonly kind: 'block-vars' | 'task-vars' | 'include-params';
  readonly definitions: ReadonlyDefinitions;
}

/** A role in one place of a play. */
export interface RoleUse {
  readonly role: Role;
  /** The roles that depend on it or include it, outermost first. */
  readonly chain: readonly Role[];
  /** Only those that include or import it, innermost first. */
  readonly includers: readonly Role[];
}

/** What a task gets from the play, roles, blocks and includes around it. Lists are outermost first. */
export interface Inherited {
  /** Innermost first, because a setting that is `omit` gives way to the next. */
  readonly settings: ReadonlyMap<SettingName, readonly Written[]>;
  readonly conditions: readonly Written[];
  readonly tags: readonly Written[];
  readonly environments: readonly Written[];
  readonly moduleDefaults: readonly Written[];
  readonly variables: readonly ScopedVariables[];
  readonly collections: readonly string[];
  readonly roleUse: RoleUse | undefined;
  /** The folder of the file that the task is in, then those of the files that include it. */
  readonly folders: readonly string[];
  /** The folders of the includes and imports within its role or play, as they spelt them. Innermost first. */
  readonly includeFolders: readonly string[];
  /** The task files themselves. */
  readonly files: readonly string[];
  /** Whether any of those files was encrypted. */
  readonly isSecret: boolean;
}

export function nothingInherited(folder: string): Inherited {
  return {
    settings: new Map(),
    conditions: [],
    tags: [],
    environments: [],
    moduleDefaults: [],
    variables: [],
    collections: [],
    roleUse: undefined,
    folders: [folder],
    includeFolders: [],
    files: [],
    isSecret: false,
  };
}

/** A spread would give each copy a hidden class of its own, which slows every reader of a task. */
function changed(outer: Inherited, changes: Partial<Inherited>): Inherited {
  return Object.assign(nothingInherited(''), outer, changes);
}

/** A dash with nothing after it is no condition (empty-entry-in-when). */
export function conditionsIn(mapping: Dict): Written[] {
  return writtenList(mapping, 'when').filter(({ value }) => value !== null);
}

export function variablesIn(mapping: Dict): ReadonlyDefinitions {
  const variables = writtenDict(mapping, 'vars');
  if (!variables) return NO_DEFINITIONS;
  for (const name of variables.keys()) checkVariableName(name, sourceOfKey(variables, name));
  return definitionsOf(variables);
}

/** Ansible drops these from the `vars` of a task or a block (variables-called-tags-or-when). */
const IGNORED_NAMES = ['tags', 'when'];

export function withVariables(outer: Inherited, kind: ScopedVariables['kind'], own: ReadonlyDefinitions): Inherited {
  const definitions = kind === 'include-params' ? own : withoutNames(own, IGNORED_NAMES);
  return definitions.size === 0 ? outer : changed(outer, { variables: [...outer.variables, { kind, definitions }] });
}

function extend<T>(outer: readonly T[], inner: readonly T[]): readonly T[] {
  return inner.length === 0 ? outer : [...outer, ...inner];
}

function settingsWithin(outer: Inherited['settings'], mapping: Dict): Inherited['settings'] {
  const names = mapping.keys().filter((key): key is SettingName => Object.hasOwn(SETTING_TYPES, String(key)));
  if (names.length === 0) return outer;
  const settings = new Map(outer);
  for (const name of names) {
    const own = written(mapping, name);
    if (own && SETTING_TYPES[name] === 'text') checkIsScalar(name, own);
    if (own) settings.set(name, [own, ...(outer.get(name) ?? [])]);
    // One that is written empty undoes what it would inherit.
    else if (WHEN_EMPTY[name] === undefined) settings.delete(name);
    else settings.set(name, [{ value: WHEN_EMPTY[name], source: sourceOfKey(mapping, name) }]);
  }
  return settings;
}

/** Adds a mapping's keywords, all but `vars`, whose rank depends on what the mapping is. */
export function inherit(outer: Inherited, mapping: Dict): Inherited {
  const collections = writtenList(mapping, 'collections').flatMap(({ value }) => writtenText(value) ?? []);
  if (mapping.get('tags') === null) throw wrongShape("'tags'", 'a list or text', null, sourceOfKey(mapping, 'tags'));
  const moduleDefaults = writtenList(mapping, 'module_defaults');
  for (const { value, source } of moduleDefaults)
    if (!(value instanceof Dict)) throw wrongShape('module_defaults', 'a dictionary', value, source);
  return changed(outer, {
    settings: settingsWithin(outer.settings, mapping),
    conditions: extend(outer.conditions, conditionsIn(mapping)),
    tags: extend(outer.tags, writtenList(mapping, 'tags')),
    environments: extend(outer.environments, writtenList(mapping, 'environment')),
    moduleDefaults: extend(outer.moduleDefaults, moduleDefaults),
    collections: collections.length > 0 ? collections : outer.collections,
  });
}

/** For a block, an import or an include's `apply`. */
export function inheritBlock(outer: Inherited, mapping: Dict): Inherited {
  return withVariables(inherit(outer, mapping), 'block-vars', variablesIn(mapping));
}
