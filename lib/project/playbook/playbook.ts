import { posix } from 'node:path';
import { checkLimit } from '../../diagnostics/budget.js';
import { type Source, sourceAt } from '../../diagnostics/diagnostic.js';
import { locating, VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { LocatedDict } from '../../formats/source-values.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { findCollection, splitQualifiedName } from '../collections.js';
import type { ReadonlyDefinitions } from '../definitions.js';
import { shortName } from './action.js';
import { takeTags } from './imported-tags.js';
import { conditionsIn, type Inherited, inherit, nothingInherited, variablesIn, withVariables } from './inheritance.js';
import { checkKeywords, PLAY_KEYWORDS } from './keywords.js';
import type { Node, Task } from './nodes.js';
import type { Play } from './play.js';
import { playArgumentCheck } from './play-arguments.js';
import { mappingsIn, type Written, written, writtenList } from './shapes.js';
import { unopenedTask } from './task.js';
import { type Loading, TaskLoader, unlessFaulty } from './task-loader.js';

/** What the `import_playbook` entries that led to a file give its plays. */
interface Importers {
  readonly conditions: readonly Written[];
  readonly tags: readonly Written[];
  /** Innermost first: an outer import wins. */
  readonly variables: readonly ReadonlyDefinitions[];
  readonly source: Source | undefined;
}

/** A play whose roles and tasks are read only when it is asked for. */
export type PlayEntry = () => Play;

export function loadPlaybook(loading: Loading, path: string): PlayEntry[] {
  const importers = { conditions: [], tags: [], variables: [], source: undefined };
  const shown = loading.project.relative(path);
  return orUnopenedPlay(shown, posix.dirname(path), sourceAt(shown, 1), () => playsIn(loading, path, importers));
}

/** A playbook that cannot be read may run anything on any host. */
function orUnopenedPlay(name: string, folder: string, source: Source, load: () => PlayEntry[]): PlayEntry[] {
  try {
    return load();
  } catch (error) {
    if (!(error instanceof UnknownValue)) throw error;
    const mapping = new LocatedDict(source).setAt('hosts', 'all', source).setAt('gather_facts', false, source);
    const inherited = nothingInherited(folder);
    const task = unopenedTask('import_playbook', name, error.needs, { inherited, source });
    return [
      () => ({
        source,
        mapping,
        folder,
        variables: [],
        inherited,
        roles: [],
        formerRoles: new Map(),
        handlers: [],
        sections: [[], [task], []],
      }),
    ];
  }
}

function playsIn(loading: Loading, path: string, importers: Importers): PlayEntry[] {
  const { project } = loading;
  const [folder, shown] = [posix.dirname(path), project.relative(path)];
  if (project.files.kind(path) !== 'file' && !(importers.source && project.unopened.mayExist(path))) {
    const hint = didYouMean(posix.basename(path), project.files.list(folder));
    throw new VarforgeError('not-found', `the project has no playbook '${shown}'`, { source: importers.source, hint });
  }
  locating(importers.source, () => checkLimit('includeDepth', importers.variables.length));
  loading.plugins.addBeside(folder);
  const { value, secret, isOnlyIgnored } = project.loadData(path);
  const source = sourceAt(shown, 1);
  const entries = mappingsIn({ value, source }, 'play');
  if (entries.length === 0) throw new VarforgeError('syntax', 'the playbook has no plays', { source });
  const inherited = { ...nothingInherited(folder), conditions: importers.conditions, tags: importers.tags };
  return entries.flatMap((mapping) => {
    locating(mapping.source, () => checkLimit('playbookTasks', ++loading.loaded.count));
    const importKey = mapping.keys().find((key) => shortName(toText(key)) === 'import_playbook');
    if (importKey !== undefined) {
      const load = (): PlayEntry[] => importedPlays(loading, mapping, toText(importKey), folder, importers);
      return unlessFaulty(loading, () =>
        orUnopenedPlay(toText(mapping.get(importKey) ?? ''), folder, mapping.source, load),
      );
    }
    return () => loadPlay(loading, mapping, { ...inherited, isSecret: secret && !isOnlyIgnored }, importers);
  });
}

function importedPlays(
  loading: Loading,
  mapping: LocatedDict,
  key: string,
  folder: string,
  outer: Importers,
): PlayEntry[] {
  const source = mapping.sourceOf(key);
  const variables = [variablesIn(mapping), ...outer.variables];
  const inherited = variables.reduce((all, own) => withVariables(all, 'block-vars', own), nothingInherited(folder));
  const pathOf = (resolved: Value): string => {
    const name = toText(resolved).trim();
    return playbookInCollection(loading, name) ?? posix.resolve(folder, name);
  };
  const seek = (resolved: Value): unknown => loading.project.readBytes(pathOf(resolved));
  const name = loading.resolve({ value: mapping.get(key) ?? null, source }, { folder, inherited }, seek);
  return playsIn(loading, pathOf(name), {
    conditions: [...outer.conditions, ...conditionsIn(mapping)],
    tags: [...outer.tags, ...writtenList(mapping, 'tags')],
    variables,
    source,
  });
}

function playbookInCollection({ project, topFolder }: Loading, name: string): string | undefined {
  const qualified = splitQualifiedName(name);
  const collection = qualified && findCollection(project, qualified.collection, [topFolder]);
  if (qualified && !collection && !/\.ya?ml$/.test(name)) throw new UnknownValue([{ kind: 'role', name }]);
  if (!collection) return undefined;
  const stem = posix.join(collection, 'playbooks', ...qualified.name.split('.'));
  return [`${stem}.yml`, `${stem}.yaml`].find((path) => project.files.kind(path) === 'file');
}

function loadPlay(loading: Loading, mapping: LocatedDict, outer: Inherited, importers: Importers): Play {
  const { source } = mapping;
  checkKeywords(mapping, PLAY_KEYWORDS, 'a play');
  if (writtenList(mapping, 'hosts').length === 0)
    throw new VarforgeError('syntax', "the play has no 'hosts'", { source });
  // `user` is the old name of `remote_user`.
  const oldUser = new LocatedDict(source).setAt('remote_user', mapping.get('user') ?? null, source);
  const tables = [variablesIn(mapping), ...importers.variables];
  const { variables, tags } = importers.source
    ? takeTags(tables, mapping.has('tags'))
    : { variables: tables, tags: [] };
  const play: Play = {
    source,
    mapping,
    folder: outer.folders[0] as string,
    variables,
    inherited: inherit(inherit({ ...outer, tags: [...outer.tags, ...tags] }, oldUser), mapping),
    roles: [],
    formerRoles: new Map(),
    handlers: [],
    sections: [],
  };
  const loader = new TaskLoader(loading, play);
  const isPublic = !loading.project.config.get('DEFAULT_PRIVATE_ROLE_VARS');
  const roles = writtenList(mapping, 'roles').flatMap((entry) => unlessFaulty(loading, () => loader.listedRole(entry)));
  play.roles.push(...roles.map((role) => ({ role, isPublic })));
  const roleHandlers: Task[][] = [];
  const roleNodes = roles.flatMap((role) =>
    unlessFaulty(loading, () => loader.roleNodes(role, play.inherited, [], roleHandlers)),
  );
  const ownHandlers = loader.forHandlers().tasks(written(mapping, 'handlers'), { ...play.inherited, conditions: [] });
  play.handlers.unshift(...roleHandlers, ...loader.handlerGroups(ownHandlers));
  // Imported roles rank in the order in which Ansible reads the sections, and it reads `tasks` last.
  const section = (keyword: string): Node[] => loader.tasks(written(mapping, keyword), play.inherited);
  const [before, after, tasks] = [section('pre_tasks'), section('post_tasks'), section('tasks')];
  play.sections.push(
    [...unlessFaulty(loading, () => playArgumentCheck(play, loading)), ...before],
    [...roleNodes, ...tasks],
    after,
  );
  return play;
}
