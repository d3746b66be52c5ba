import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { loadData } from '../../formats/yaml/index.js';
import { compareText } from '../../python/code-points.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import { shortName } from '../playbook/action.js';
import type { Project } from '../project.js';
import { filesUnder, searchableText } from './walk.js';

/** A playbook in one of these belongs to a role, a collection or a test rig, which has an inventory of its own. */
const NOT_THE_ESTATE = /^(?:\..*|roles|ansible_collections|molecule|tests?|(?:group|host)_vars|templates|files)$/;
const PLAY_KEY = /(?:^[ -]*|[{,] *)["']?(?:hosts|(?:ansible\.\w+\.)?import_playbook)["']? *:/m;
const STARTS_A_PLAY = /^(?:- +| {2})(?:hosts|(?:ansible\.\w+\.)?import_playbook) *:/m;
const PLAY_BODY = ['tasks', 'roles', 'pre_tasks', 'post_tasks', 'handlers', 'gather_facts'];

const INVENTORY_NAMES = ['inventory', 'inventories', 'hosts'];
const INVENTORY_ENDINGS = ['', '.ini', '.yml', '.yaml'];
const STAGE_NAME = /^(?:prod|production|staging|stage|dev|development|qa|testing)$/;

/** @returns The names that the file imports whatever happens, or nothing if it is no playbook. */
function importsOf(project: Project, path: string): string[] | undefined {
  const text = searchableText(project.files, path);
  if (!PLAY_KEY.test(text)) return undefined;
  try {
    const data = loadData(text, { path: project.relative(path), trusted: false });
    const entries = Array.isArray(data) ? data.filter((entry) => entry instanceof Dict) : [];
    const imports = entries.flatMap((entry) =>
      entry
        .entries()
        .flatMap(([key, name]) => (shortName(toText(key)) === 'import_playbook' ? { entry, name: toText(name) } : [])),
    );
    const hasPlay = entries.some((entry) => entry.has('hosts') && PLAY_BODY.some((key) => entry.has(key)));
    const certain = imports.filter(({ entry }) => !entry.has('when')).map(({ name }) => name);
    return hasPlay || imports.length > 0 ? certain : undefined;
  } catch (error) {
    if (!(error instanceof VarforgeError)) throw error;
    // A playbook that no longer parses must not drop out of the review.
    return /^- /m.test(text) && STARTS_A_PLAY.test(text) ? [] : undefined;
  }
}

/** The project's playbooks, by their paths in it. */
export interface Playbooks {
  readonly all: readonly string[];
  /** `site.yml`, and those that no other one imports. They reach the rest, with the variables that the rest may count on. */
  readonly outermost: readonly string[];
}

/** @param isExcluded Leaves a playbook out, so that what it imports stands alone. */
export function findPlaybooks(project: Project, isExcluded: (path: string) => boolean): Playbooks {
  const { files } = project;
  const roleFolders = project.config.get('DEFAULT_ROLES_PATH');
  const isSkipped = (name: string, path: string): boolean =>
    NOT_THE_ESTATE.test(name) ||
    roleFolders.some((folder) => posix.dirname(path) === folder && files.kind(posix.join(path, 'tasks', 'main.yml')));
  const imports = new Map<string, string[]>();
  for (const path of filesUnder(files, files.root, isSkipped).sort(compareText)) {
    const names = /\.ya?ml$/.test(path) && !isExcluded(project.relative(path)) && importsOf(project, path);
    if (!names) continue;
    imports.set(
      path,
      names.map((name) => files.realPath(posix.resolve(posix.dirname(path), name.trim()))),
    );
  }
  const imported = new Set([...imports.values()].flat());
  const outermost = [...imports.keys()].filter((path) => !imported.has(path) || /\/site\.ya?ml$/.test(path));
  const reached = new Set(outermost);
  for (const path of reached) for (const inner of imports.get(path) ?? []) reached.add(inner);
  // Playbooks that import each other in a circle are reached by none.
  outermost.push(...[...imports.keys()].filter((path) => !reached.has(path)));
  const relative = (paths: Iterable<string>): string[] => Array.from(paths, (path) => project.relative(path));
  return { all: relative(imports.keys()), outermost: relative(outermost) };
}

/** For a project whose ansible.cfg names no inventory: one source for each stage that it seems to have. */
export function findInventories(project: Project): string[] {
  const { files } = project;
  const has = (path: string): boolean => files.kind(project.resolve(path)) !== undefined;
  const named = (folder: string, names: readonly string[]): string[] =>
    names.flatMap((name) => INVENTORY_ENDINGS.map((ending) => posix.join(folder, name + ending))).filter(has);
  const stagesIn = (folder: string): string[] =>
    files
      .list(project.resolve(folder))
      .filter((name) => STAGE_NAME.test(name.replace(/\.(?:ini|ya?ml)$/, '')))
      .map((name) => posix.join(folder, name));
  const [usual] = named('.', INVENTORY_NAMES);
  if (usual === undefined) {
    const isSource = (path: string): boolean => files.kind(project.resolve(path)) === 'file';
    return stagesIn('.').filter((path) => isSource(path) && !importsOf(project, project.resolve(path)));
  }
  const withOwnHosts = files
    .list(project.resolve(usual))
    .filter((name) => !/^(?:group|host)_vars$/.test(name))
    .flatMap((name) => named(posix.join(usual, name), ['hosts', 'inventory']).slice(0, 1));
  if (withOwnHosts.length > 0) return withOwnHosts;
  return stagesIn(usual).length > 1 ? stagesIn(usual) : [usual];
}
