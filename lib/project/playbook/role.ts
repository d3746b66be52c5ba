import { posix } from 'node:path';
import { checkLimit } from '../../diagnostics/budget.js';
import { type Source, sourceAt } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { parseBoolean } from '../../formats/boolean.js';
import { isInside } from '../../formats/project-files.js';
import { LocatedDict, VaultText, writtenText } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import { toRepr, toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { type Definitions, define, noteUnsafeTexts, type ReadonlyDefinitions, Unopened } from '../definitions.js';
import type { Project } from '../project.js';
import { findVarsFiles } from '../vars-folders.js';
import { variablesIn } from './inheritance.js';
import { ROLE_KEYWORDS } from './keywords.js';
import { installedName } from './requirements.js';
import { findRole, type RolePlace, type RoleSearch } from './role-search.js';
import { type Written, written, writtenDict, writtenList, wrongShape } from './shapes.js';

/** Unlike a missing role or task file, which fails only the hosts that include it. */
export class MissingRolePart extends VarforgeError {}

export type RolePart = 'tasks' | 'handlers' | 'defaults' | 'vars';

/** A role with the parameters of one mention of it. */
export interface Role extends RolePlace {
  readonly source: Source;
  /** The keywords beside its name, which its tasks inherit. */
  readonly keywords: Dict;
  readonly params: ReadonlyDefinitions;
  /** The `vars` keyword beside its name. */
  readonly entryVariables: ReadonlyDefinitions;
  readonly defaults: readonly ReadonlyDefinitions[];
  readonly variables: readonly ReadonlyDefinitions[];
  readonly taskFile: string | undefined;
  readonly handlerFile: string | undefined;
  readonly dependencies: readonly Role[];
  readonly collections: readonly string[];
  /** The entry point's options from `argument_specs`. */
  readonly argumentSpec: Written | undefined;
  readonly entryPoint: string;
  readonly allowsDuplicates: boolean;
  /** Equal for two mentions that count as the same role, of which a host runs only the first. */
  readonly identity: string;
  /** Set where the role cannot be read. It may then define any variable and run any task. */
  readonly unopened?: readonly Need[];
}

/** One mention of a role: under `roles` or `dependencies`, or by an include or import. */
export interface RoleMention {
  readonly name: string;
  readonly source: Source;
  readonly keywords: Dict;
  readonly params: ReadonlyDefinitions;
  readonly entryVariables: ReadonlyDefinitions;
  /** Set where `name` is a template that cannot be known. */
  readonly unknownName?: UnknownValue;
  /** Set where the mention itself says where the role is installed from. */
  readonly isDeclared?: boolean;
  /** Only for an include or import. */
  readonly included?: {
    readonly from: ReadonlyMap<RolePart, string>;
    readonly allowsDuplicates: boolean;
    readonly loopVariables: ReadonlyDefinitions | undefined;
  };
}

export interface RoleLoading extends RoleSearch {
  /** Templates a name with what is known before any host runs. */
  resolveName(name: Written, seek: (name: string) => void): string;
}

function nameOf(name: Written, loading: RoleLoading, isDeclared: boolean): Pick<RoleMention, 'name' | 'unknownName'> {
  try {
    return { name: loading.resolveName(name, (text) => findRole(text, name.source ?? '', loading, isDeclared)) };
  } catch (error) {
    if (error instanceof UnknownValue) return { name: toText(name.value), unknownName: error };
    throw error;
  }
}

/** A dependency may be written as `ansible-galaxy` installs it, which also declares it. */
function dependencyOf(entry: Written, loading: RoleLoading): RoleMention {
  const { value, source = '' } = entry;
  const field = (key: string): string | undefined => (value instanceof Dict ? writtenText(value.get(key)) : undefined);
  const src = field('src') ?? (writtenText(value)?.includes(',') ? writtenText(value) : undefined);
  if (src === undefined) return mentionOf(entry, loading, value instanceof Dict && value.has('version'));
  const isNamed = (field('role') ?? field('name')) !== undefined;
  const mapping = new LocatedDict(source);
  if (!isNamed) mapping.setAt('role', installedName(src), source);
  if (value instanceof LocatedDict)
    for (const [key, each] of value.entries()) mapping.setAt(key, each, value.sourceOf(key));
  return mentionOf({ value: mapping, source }, loading, true);
}

export function mentionOf(
  { value: entry, source = '' }: Written,
  loading: RoleLoading,
  isDeclared = false,
): RoleMention {
  const mapping = entry instanceof LocatedDict ? entry : new LocatedDict(source).setAt('role', entry, source);
  const name = written(mapping, 'role') ?? written(mapping, 'name');
  if (!name) throw new VarforgeError('syntax', "a role entry needs 'role' or 'name'", { source: mapping.source });
  const params: Definitions = new Map();
  const keywords = new LocatedDict(mapping.source);
  for (const [key, value] of mapping.entries()) {
    if (ROLE_KEYWORDS.has(toText(key))) keywords.setAt(key, value, mapping.sourceOf(key));
    else define(params, toText(key), value, mapping.sourceOf(key));
  }
  noteUnsafeTexts(params, mapping);
  return {
    ...nameOf(name, loading, isDeclared),
    isDeclared,
    source: mapping.source,
    keywords,
    params,
    entryVariables: variablesIn(mapping),
  };
}

/** `main` prefers an extension, and a name that was asked for prefers none. */
function filesOf(
  project: Project,
  folder: string,
  name: string | undefined,
  allowDirectory = false,
): readonly string[] {
  const usual = ['.yml', '.yaml', '.json'];
  const extensions = name === undefined ? [...usual, ''] : ['', ...usual];
  return findVarsFiles(project, folder, name ?? 'main', { allowDirectory, extensions });
}

function partFiles(project: Project, place: RolePlace, part: RolePart, mention: RoleMention): readonly string[] {
  const name = mention.included?.from.get(part);
  const folder = posix.join(place.path, part);
  const files = filesOf(project, folder, name, part === 'defaults' || part === 'vars');
  if (name === undefined || (files.length > 0 && files.every((file) => isInside(folder, file)))) return files;
  // A missing file stops the whole run, unless the role lacks the very folder (role-parts-that-are-missing).
  if (project.files.kind(folder) !== 'directory') return [];
  const message = `the role '${place.fullName}' has no file '${name}' in its folder '${part}'`;
  throw new MissingRolePart('not-found', message, { source: mention.source, subject: name });
}

function readMeta(project: Project, place: RolePlace, name?: string): Dict {
  const [path] = filesOf(project, posix.join(place.path, 'meta'), name);
  const data = path === undefined ? null : project.loadData(path).value;
  if (data === null || data instanceof Dict) return data ?? new Dict();
  throw wrongShape("a role's metadata", 'a dictionary', data, sourceAt(project.relative(path ?? ''), 1));
}

/** Equal text for equal data, whatever the order of its keys. */
function fingerprint(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(fingerprint)}]`;
  if (value instanceof VaultText) return value.envelope;
  if (!(value instanceof Dict)) return toRepr(writtenText(value) ?? value);
  return `{${value.entries().map(fingerprint).sort()}}`;
}

function identityOf(place: RolePlace, { keywords, params, entryVariables, included }: RoleMention): string {
  const raw = (table: ReadonlyDefinitions): Dict => new Dict([...table].map(([name, { raw }]) => [name, raw]));
  const listed = (keyword: string): Value => writtenList(keywords, keyword).map(({ value }) => value);
  const from = included ? new Dict(included.from) : null;
  const variables = new Map([...entryVariables, ...(included?.loopVariables ?? [])]);
  return fingerprint([place.path, raw(params), raw(variables), listed('when'), listed('tags'), from]);
}

/** @param dependents The roles whose dependencies led here. */
export function loadRole(mention: RoleMention, loading: RoleLoading, dependents: readonly RolePlace[] = []): Role {
  try {
    if (mention.unknownName) throw mention.unknownName;
    return readRole(mention, loading, dependents);
  } catch (error) {
    if (error instanceof UnknownValue) return unopenedRole(mention, loading, error.needs);
    throw error;
  }
}

function unopenedRole(mention: RoleMention, { playbookFolder }: RoleLoading, needs: readonly Need[]): Role {
  const { name, source, keywords, params, entryVariables } = mention;
  const place = { name, fullName: name, collection: undefined, path: posix.resolve(playbookFolder, 'roles', name) };
  return {
    ...{ ...place, source, keywords, params, entryVariables },
    ...{ defaults: [], variables: [new Unopened(needs)], taskFile: undefined, handlerFile: undefined },
    ...{ dependencies: [], collections: [], argumentSpec: undefined, entryPoint: 'main', allowsDuplicates: true },
    identity: identityOf(place, mention),
    unopened: needs,
  };
}

function readRole(mention: RoleMention, loading: RoleLoading, dependents: readonly RolePlace[]): Role {
  const { project } = loading;
  const place = findRole(mention.name, mention.source, loading, mention.isDeclared);
  if (dependents.some(({ path }) => path === place.path)) {
    const circle = [...dependents, place].map(({ fullName }) => fullName).join(' > ');
    throw new VarforgeError('syntax', `roles depend on each other in a circle: ${circle}`, { source: mention.source });
  }
  checkLimit('includeDepth', dependents.length);

  const meta = readMeta(project, place);
  const listed = writtenList(meta, 'collections').map(({ value }) => toText(value));
  const collections = place.collection === undefined ? listed : [place.collection, ...listed];
  const inner = {
    ...loading,
    collections: [...collections, ...loading.collections],
    beside: posix.dirname(place.path),
  };
  const entryPoint = mention.included?.from.get('tasks') ?? 'main';
  const specs = writtenDict(readMeta(project, place, 'argument_specs'), 'argument_specs');
  const spec = writtenDict(specs ?? writtenDict(meta, 'argument_specs') ?? new Dict(), entryPoint);
  const variablesOf = (part: RolePart): ReadonlyDefinitions[] =>
    partFiles(project, place, part, mention).map((path) => project.loadVariables(path));
  return {
    ...place,
    source: mention.source,
    keywords: mention.keywords,
    params: mention.params,
    entryVariables: mention.entryVariables,
    defaults: variablesOf('defaults'),
    variables: variablesOf('vars'),
    taskFile: partFiles(project, place, 'tasks', mention)[0],
    handlerFile: partFiles(project, place, 'handlers', mention)[0],
    dependencies: writtenList(meta, 'dependencies').map((entry) =>
      loadRole(dependencyOf(entry, loading), inner, [...dependents, place]),
    ),
    collections,
    argumentSpec: spec && written(spec, 'options'),
    entryPoint,
    allowsDuplicates:
      mention.included?.allowsDuplicates ?? parseBoolean(meta.get('allow_duplicates') ?? false) === true,
    identity: identityOf(place, mention),
  };
}

/** Direct and indirect, each after its own. */
export function allDependencies(role: Role): Role[] {
  return role.dependencies.flatMap((dependency) => [...allDependencies(dependency), dependency]);
}
