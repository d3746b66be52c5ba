import { posix } from 'node:path';
import { NamePattern } from '../../../eval/unknown/name-pattern.js';
import { lastPart } from '../../../formats/plugin-names.js';
import { isInside, type ProjectFiles, relativePath } from '../../../formats/project-files.js';
import { filesUnder, searchableText } from '../../../project/estate/walk.js';
import { isInclude } from '../../../project/playbook/task.js';
import type { Dict } from '../../../python/dict.js';
import { toText } from '../../../python/text.js';
import type { Value } from '../../../python/values.js';
import type { BlindSpot } from '../blind-spots.js';
import { openJinjaOf } from './words.js';

const FOLDER_OF_ACTION: Readonly<Record<string, string>> = {
  ...{
    template: 'templates',
    win_template: 'templates',
    include_vars: 'vars',
    load_vars: 'vars',
    include_tasks: 'tasks',
  },
  ...{ copy: 'files', win_copy: 'files', script: 'files', unarchive: 'files' },
  ...{ assemble: 'files', synchronize: 'files', patch: 'files' },
};
const NAMING_ARGUMENTS = ['src', 'file', 'dir', 'cmd', '_raw_params'];
const READS_FILES =
  /\{%[-+]?\s*(?:include|import|from|extends)\b|\(\s*\\?['"](?:\w+\.\w+\.)?(?:file|template|fileglob|filetree|first_found|ini|csvfile|unvault)\\?['"]/;
const JINJA = /\{%.*%\}|\{\{.*?\}\}/s;

function actionOf({ task }: BlindSpot): string {
  return lastPart(toText(task.action.name));
}

function argumentsOf({ task, unevaluated, previews }: BlindSpot): Dict[] {
  return unevaluated ? [...previews, task.action.inline] : previews;
}

function namesIn(spot: BlindSpot, keys: readonly string[]): string[] {
  const nameIn = (args: Dict): Value[] => keys.flatMap((key) => args.get(key) ?? []).slice(0, 1);
  return [
    ...new Set(
      argumentsOf(spot)
        .flatMap(nameIn)
        .map((name) => toText(name).trim()),
    ),
  ];
}

/** Whether it stands for tasks that were not walked, which may read any variable. */
export function bringsUnseenTasks(spot: BlindSpot): boolean {
  const { task, unevaluated } = spot;
  if (task.unopened) return true;
  return (
    isInclude(task.action.name) &&
    (unevaluated !== undefined ||
      (actionOf(spot) === 'include_role' && namesIn(spot, ['name', 'role']).some((name) => JINJA.test(name))))
  );
}

/** The files that a task may name, where the walk did not come to compare them. */
export function namedFilesOf(spot: BlindSpot, files: ProjectFiles): string[] {
  const action = actionOf(spot);
  const folder = FOLDER_OF_ACTION[action];
  if (folder === undefined) return [];
  const isKnownEnough = (name: string): boolean =>
    !spot.unevaluated &&
    !JINJA.test(name) &&
    folder !== 'vars' &&
    !(folder === 'templates' && (spot.hasHiddenContent || spot.isProvisional));
  return namesIn(spot, NAMING_ARGUMENTS)
    .filter((name) => !isKnownEnough(name))
    .flatMap((name) => {
      const fixed = name.split(JINJA).map((run) => (action === 'script' ? run.replace(/\s.*/s, '') : run));
      // A name that starts with a hole could be any path, and mostly is one in the action's own folder.
      const bases = spot.searchPath.flatMap((base) =>
        fixed[0] === '' && !fixed[1]?.startsWith('/') ? [`${base}/${folder}`] : [`${base}/${folder}`, base],
      );
      const tail = fixed[0] === '' && fixed[1]?.startsWith('/') ? [fixed[1].slice(1), ...fixed.slice(2)] : fixed;
      const below = [...tail.slice(0, -1), `${tail.at(-1)?.replace(/\/$/, '')}/`, ''];
      const patterns = [tail, ...(tail.join('') === '' ? [] : [below])].map((runs) => new NamePattern(runs));
      return [...new Set(bases)].flatMap((base) => patterns.flatMap((pattern) => pattern.files(files, base, true)));
    })
    .map((path) => files.realPath(path));
}

/** The folders of the roles that an include may bring, with those that their files name in turn. */
function includedRolesOf(spot: BlindSpot, files: ProjectFiles, roleFolders: readonly string[]): string[] {
  const known = roleFolders.flatMap((folder) => files.list(folder).map((name) => posix.join(folder, name)));
  const isNamed = (path: string): boolean =>
    namesIn(spot, ['name', 'role']).some((name) =>
      new NamePattern(posix.basename(name).split(JINJA)).fits(posix.basename(path)),
    );
  const own = spot.task.inherited.roleUse?.role.path ?? [];
  const found = new Set(actionOf(spot) === 'include_role' ? known.filter(isNamed) : [own].flat());
  const starts = actionOf(spot) === 'include_tasks' ? namedFilesOf(spot, files) : [];
  const addNamedIn = (paths: readonly string[]): void => {
    const lines = paths.flatMap(
      (path) =>
        searchableText(files, path).match(
          /^\s*(?:- +)?(?:(?:name|role): *|.*\b(?:name|role)=)?["']?[\w./-]+["']?\s*$/gm,
        ) ?? [],
    );
    const names = new Set(lines.map((line) => /([\w.-]+)["']?\s*$/.exec(line)?.[1]));
    for (const path of known) if (names.has(posix.basename(path))) found.add(path);
  };
  addNamedIn(starts);
  for (const role of found) addNamedIn(['meta', 'tasks'].flatMap((part) => filesUnder(files, `${role}/${part}`)));
  return Array.from(found, (path) => files.realPath(path));
}

export function isPlaybook(files: ProjectFiles, path: string): boolean {
  return (
    /\.ya?ml$/.test(path) &&
    /^(?:- +| {2})(?:hosts|(?:ansible\.\w+\.)?import_playbook) *:/m.test(searchableText(files, path))
  );
}

/** Tasks that cannot be seen may read any file, but hardly the repo's docs, its tooling or another role. */
function mayBeContent(path: string): boolean {
  const isForeign = /(?:^|\/)(?:roles|ansible_collections|(?:group|host)_vars|molecule|tests?|docs?|\.[^/]+)\/|\.md$/;
  return path.includes('/') && !isForeign.test(path);
}

/** How a changed file may get to a host by way of one task. */
export interface Reach {
  readonly reason: string;
  readonly hosts: ReadonlySet<string>;
  /** Whether it holds for a file that some walk has read, too. */
  readonly despiteReading: boolean;
  covers(path: string): boolean;
}

export const PROVISIONAL = 'reads variables that a locked vault or an absent role may set';

const UNEVALUATED = {
  provisional: 'is skipped only if no locked vault or absent role says otherwise',
  tags: 'runs only when one of its tags is asked for',
};

export function whyUnevaluated({ unevaluated }: BlindSpot): string | undefined {
  return unevaluated && UNEVALUATED[unevaluated];
}

/** @param roleFolders Where the playbook looks for roles. */
export function reachesOf(spot: BlindSpot, files: ProjectFiles, roleFolders: readonly string[]): Reach[] {
  const { task, hosts, searchPath, controllerTexts } = spot;
  const reaches: Reach[] = [];
  const add = (why: string, despiteReading: boolean, covers: Reach['covers']): void => {
    reaches.push({
      reason: `the task at ${task.source} may use it, and ${whyUnevaluated(spot) ?? why}`,
      hosts,
      despiteReading,
      covers,
    });
  };
  const within =
    (folders: readonly string[]): Reach['covers'] =>
    (path) =>
      folders.some((folder) => isInside(files.realPath(folder), path));
  const inSearchPath = (...parts: string[]): string[] =>
    searchPath.flatMap((base) => parts.map((part) => `${base}/${part}`));
  const named = new Set(namedFilesOf(spot, files));
  const folder = FOLDER_OF_ACTION[actionOf(spot)];
  // Task files and variables that may be meant are compared once they are read.
  if (named.size > 0)
    add(
      spot.isProvisional ? PROVISIONAL : 'cannot be worked out in full before a run',
      folder === 'files' || folder === 'templates',
      (path) => named.has(path),
    );
  const texts = [
    ...openJinjaOf(spot),
    ...(folder === 'templates' ? [...named] : []).map((path) => searchableText(files, path)),
  ];
  if (texts.some((text) => READS_FILES.test(text)) || (spot.unevaluated && task.loop?.lookup?.includes('file')))
    add('reads a file whose name only a run can tell', false, within(inSearchPath('files', 'templates', 'vars')));
  if (task.unopened)
    add(
      'stands for a role or file that cannot be opened',
      false,
      (path) => mayBeContent(relativePath(files, path)) && !isPlaybook(files, path),
    );
  else if (bringsUnseenTasks(spot))
    add(
      'includes a role whose name only a run can tell',
      false,
      within([...includedRolesOf(spot, files, roleFolders), ...inSearchPath('files', 'templates', 'tasks')]),
    );
  const mentions = [...controllerTexts, ...texts.filter((text) => /\b(?:pipe|lines)\b/.test(text))].join('\n');
  const words = new Set(mentions.match(/[\w.-]+/g));
  const paths = (mentions.match(new RegExp(`${files.root}/[\\w./-]+`, 'g')) ?? []).map((path) => posix.resolve(path));
  const ownRoles = searchPath.filter((base) => base.includes('/roles/'));
  const isOfOtherRole = (path: string): boolean => path.includes('/roles/') && !within(ownRoles)(path);
  const isMentioned = (path: string): boolean =>
    (posix.extname(path) !== '' && words.has(posix.basename(path)) && !isOfOtherRole(path)) ||
    paths.some((each) => !searchPath.includes(each) && each !== files.root && isInside(each, path));
  if (mentions !== '') add('may read it on the controller', false, isMentioned);
  return reaches;
}
