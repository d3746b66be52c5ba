import { posix } from 'node:path';
import { checkLimit } from '../../diagnostics/budget.js';
import { sourceAt } from '../../diagnostics/diagnostic.js';
import { locating, VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import type { LocatedDict } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { NO_DEFINITIONS, type ReadonlyDefinitions } from '../definitions.js';
import type { Project } from '../project.js';
import type { PythonPlugins } from '../python-plugins.js';
import { includedFileName, type RoleOptions, roleOptions, staticArguments } from './include-options.js';
import { type Inherited, inherit, inheritBlock, variablesIn } from './inheritance.js';
import { BLOCK_KEYWORDS, checkKeywords, HANDLER_KEYWORDS, TASK_KEYWORDS } from './keywords.js';
import { mainTasks, type Node, sequence, type Task } from './nodes.js';
import type { Play, PlayRole } from './play.js';
import { loadRole, mentionOf, type Role, type RoleLoading } from './role.js';
import { findRole } from './role-search.js';
import { mappingsIn, type Written, written, writtenList, wrongShape } from './shapes.js';
import { implicitTask, isInclude, parseTask, unopenedTask } from './task.js';
import { findTaskFile, type TaskSearch } from './task-search.js';

type Seek = (resolved: Value) => void;

export interface Loading {
  readonly project: Project;
  readonly plugins: PythonPlugins;
  /** The folder of the playbook that was asked for. */
  readonly topFolder: string;
  /** Its tasks and plays so far. A few small files that import each other twice can make billions. */
  readonly loaded: { count: number };
  /**
   * Templates a name or an option with what is known before any host runs.
   * @param seek Looks for what it names. It is tried first on a secret, so that a setback does not show the name.
   */
  resolve(raw: Written, place: { folder: string; play?: Play; inherited: Inherited }, seek?: Seek): Value;
  /** Hears of a part that cannot be loaded. If it returns, that part is left out. */
  onFatal(fault: VarforgeError): void;
}

/** What an include has that an import has not. */
interface RunTime {
  /** Set where it is deferred. */
  readonly needs?: readonly Need[] | undefined;
  readonly loopVariables?: ReadonlyDefinitions | undefined;
}

/** Loads one task, role or play, or nothing where `onFatal` lets its fault pass. */
export function unlessFaulty<T>({ onFatal }: Pick<Loading, 'onFatal'>, load: () => T | readonly T[]): readonly T[] {
  try {
    return [load()].flat() as T[];
  } catch (error) {
    if (!(error instanceof VarforgeError) || error.code === 'limit') throw error;
    onFatal(error);
    return [];
  }
}

/** Turns the task lists of one play into nodes, and gives the play the roles and handlers that they bring. */
export class TaskLoader {
  constructor(
    private readonly loading: Loading,
    private readonly play: Play,
    private readonly keywords: ReadonlySet<string> = TASK_KEYWORDS,
  ) {}

  /** What a handler includes may itself have `listen`. */
  forHandlers(): TaskLoader {
    return new TaskLoader(this.loading, this.play, HANDLER_KEYWORDS);
  }

  /** Those of a play or a file, where a dash with nothing after it is passed over (empty-entry-among-tasks). */
  tasks(list: Written | undefined, inherited: Inherited): Node[] {
    const value = Array.isArray(list?.value) ? list.value.filter((entry) => entry !== null) : list?.value;
    return this.#nodes({ value: value ?? null, source: list?.source }, inherited);
  }

  #nodes(list: Written | undefined, inherited: Inherited): Node[] {
    return mappingsIn(list, 'task').flatMap((mapping) =>
      unlessFaulty(this.loading, () => this.#node(mapping, inherited)),
    );
  }

  /** Tasks that follow each other form one group, and each block or import is a group of its own. */
  handlerGroups(nodes: readonly Node[]): Task[][] {
    const groups: Task[][] = [];
    nodes.forEach((node, index) => {
      if (node.kind === 'task' && nodes[index - 1]?.kind === 'task') groups.at(-1)?.push(node);
      else groups.push(mainTasks([node]));
    });
    return groups;
  }

  /** Throws if the file or role that an include or import names is missing, or cannot be opened. */
  seek(args: Dict, task: Task, inherited: Inherited): void {
    if (task.action.name === 'include_tasks' || task.action.name === 'import_tasks')
      this.loading.project.readBytes(this.#pathOfIncluded(includedFileName(args), inherited, task));
    else findRole(roleOptions(args, false).name, task.source, this.#roleLoading(task.inherited));
  }

  #pathOfIncluded(name: string, inherited: Inherited, { source, action }: Task): string {
    const search: TaskSearch = {
      files: this.loading.project.files,
      unopened: this.loading.project.unopened,
      playFolder: this.play.folder,
      inherited,
      isImport: action.name === 'import_tasks',
      folder: this.keywords === HANDLER_KEYWORDS ? 'handlers' : 'tasks',
    };
    return findTaskFile(name, search, source);
  }

  /** The tasks that `include_tasks` or `import_tasks` brings. */
  includedFile(name: string, inherited: Inherited, task: Task): Node[] {
    const includeFolders = [posix.dirname(name), ...inherited.includeFolders];
    return orUnopened('import_tasks', name, { inherited, source: task.source }, () =>
      this.#file(this.#pathOfIncluded(name, inherited, task), { ...inherited, includeFolders }),
    );
  }

  #file(path: string | undefined, outer: Inherited): Node[] {
    if (path === undefined) return [];
    const { project } = this.loading;
    const folders = [posix.dirname(path), ...outer.folders];
    checkLimit('includeDepth', folders.length);
    const { value, secret } = project.loadData(path);
    const inherited = { ...outer, folders, files: [path, ...outer.files], isSecret: outer.isSecret || secret };
    return this.tasks({ value, source: sourceAt(project.relative(path), 1) }, inherited);
  }

  /** An entry of the play's `roles`. */
  listedRole(entry: Written): Role {
    const loading = this.#roleLoading(this.play.inherited);
    return loadRole(mentionOf(entry, loading), loading);
  }

  /** The tasks that `include_role` or `import_role` brings. */
  includedRole(task: Task, options: RoleOptions, inherited: Inherited, { needs, loopVariables }: RunTime = {}): Node[] {
    const mention = {
      name: options.name,
      source: task.source,
      keywords: new Dict(),
      params: NO_DEFINITIONS,
      entryVariables: variablesIn(task.mapping),
      included: { ...options, loopVariables: options.allowsDuplicates ? undefined : loopVariables },
    };
    const loaded = loadRole(mention, this.#roleLoading(task.inherited));
    const role = options.validates ? loaded : { ...loaded, argumentSpec: undefined };
    const isKnown = (other: PlayRole): boolean =>
      other.role.identity === role.identity && other.isPublic === options.isPublic && !other.needs;
    if (!this.play.roles.some(isKnown)) this.play.roles.push({ role, isPublic: options.isPublic, needs });
    const outer = inherited.roleUse;
    return this.roleNodes(role, inherited, outer ? [outer.role, ...outer.includers] : [], this.play.handlers);
  }

  /** A role's dependencies and then its own tasks. Their handlers are added to `handlers`. */
  roleNodes(role: Role, outer: Inherited, includers: readonly Role[], handlers: Task[][]): Node[] {
    checkLimit('playbookTasks', ++this.loading.loaded.count);
    this.loading.plugins.addBeside(role.path);
    const chain = outer.roleUse ? [...outer.roleUse.chain, outer.roleUse.role] : [];
    const collections = role.collections.length > 0 ? role.collections : outer.collections;
    const inherited = {
      ...inherit({ ...outer, collections, includeFolders: [] }, role.keywords),
      roleUse: { role, chain, includers },
    };
    const before = role.dependencies.flatMap((dependency) =>
      this.roleNodes(dependency, inherited, includers, handlers),
    );

    // Every use of a role brings its handlers anew, and the latest win their names (shared-dependency-handlers).
    const part = (load: () => Node[]): Node[] =>
      orUnopened('import_role', role.fullName, { inherited, source: role.source }, load);
    handlers.push(...this.handlerGroups(part(() => this.forHandlers().#file(role.handlerFile, inherited))));
    const tasks = part(() => {
      if (role.unopened) throw new UnknownValue(role.unopened);
      return [...argumentCheck(role, inherited), ...this.#file(role.taskFile, inherited)];
    });
    if (role.unopened) this.loading.plugins.addUnopenedRole();
    return [...before, { kind: 'role', role, tasks }];
  }

  #node(mapping: LocatedDict, outer: Inherited): Node {
    locating(mapping.source, () => checkLimit('playbookTasks', ++this.loading.loaded.count));
    if (mapping.has('block') || mapping.has('rescue') || mapping.has('always')) return this.#block(mapping, outer);
    const task = parseTask(mapping, outer, this.keywords);
    const { name } = task.action;
    if (isInclude(name)) staticArguments(task, name);
    return name === 'import_tasks' || name === 'import_role' ? sequence(this.#imported(task, name)) : task;
  }

  #block(mapping: LocatedDict, outer: Inherited): Node {
    checkKeywords(mapping, BLOCK_KEYWORDS, 'a block');
    const inherited = inheritBlock(outer, mapping);
    const part = (keyword: string): Node[] => {
      if (mapping.get(keyword) === null) throw wrongShape(`'${keyword}'`, 'a list', null, mapping.sourceOf(keyword));
      return this.#nodes(written(mapping, keyword), inherited);
    };
    const block = { kind: 'block', tasks: part('block'), rescue: part('rescue'), always: part('always') } as const;
    if (writtenList(mapping, 'block').length > 0 || block.rescue.length + block.always.length === 0) return block;
    throw new VarforgeError('syntax', "'rescue' and 'always' need a 'block' with tasks", { source: mapping.source });
  }

  #imported(task: Task, action: 'import_tasks' | 'import_role'): Node[] {
    const { source } = task;
    if (task.loop) {
      const hint = `Write ${action.replace('import', 'include')}.`;
      throw new VarforgeError('syntax', `${action} cannot have a loop`, { source, hint });
    }
    const inherited = inheritBlock(task.surroundings, task.mapping);
    const written = staticArguments(task, action);
    const name = action === 'import_tasks' ? includedFileName(written) : roleOptions(written, false).name;
    const seek: Seek = (args) => this.seek(args as Dict, task, inherited);
    return orUnopened(action, name, { inherited, source }, () =>
      this.#importedWith(this.#resolve({ value: written, source }, inherited, seek) as Dict, task, inherited),
    );
  }

  #importedWith(args: Dict, task: Task, inherited: Inherited): Node[] {
    if (task.action.name === 'import_tasks') return this.includedFile(includedFileName(args), inherited, task);
    const isPublic = !this.loading.project.config.get('DEFAULT_PRIVATE_ROLE_VARS');
    return this.includedRole(task, roleOptions(args, isPublic), inherited);
  }

  #resolve(raw: Written, inherited: Inherited, seek: Seek): Value {
    return this.loading.resolve(raw, { folder: this.play.folder, play: this.play, inherited }, seek);
  }

  #roleLoading(inherited: Inherited): RoleLoading {
    return {
      project: this.loading.project,
      playbookFolder: this.play.folder,
      topFolder: this.loading.topFolder,
      collections: inherited.collections,
      resolveName: (name, seek) => toText(this.#resolve(name, inherited, (value) => seek(toText(value)))),
    };
  }
}

function orUnopened(
  action: 'import_role' | 'import_tasks',
  name: string,
  place: Pick<Task, 'inherited' | 'source'>,
  load: () => Node[],
): Node[] {
  try {
    return load();
  } catch (error) {
    if (error instanceof UnknownValue) return [unopenedTask(action, name, error.needs, place)];
    throw error;
  }
}

function argumentCheck(role: Role, inherited: Inherited): Task[] {
  if (!role.argumentSpec) return [];
  const args = Dict.of({
    argument_spec: role.argumentSpec.value,
    provided_arguments: new Dict([...role.params].map(([name, { raw }]) => [name, raw])),
  });
  const name = `Validating arguments against arg spec '${role.entryPoint}'`;
  const source = role.argumentSpec.source ?? role.source;
  return [implicitTask('validate_argument_spec', args, Dict.of({ name, tags: 'always' }), inherited, source)];
}
