import { posix } from 'node:path';
import type { Need } from '../diagnostics/unknown.js';
import { attempt, isSetback } from '../eval/attempt.js';
import { withoutSecrets } from '../eval/finalize.js';
import { NamePattern } from '../eval/unknown/name-pattern.js';
import { previewOf } from '../eval/unknown/previews.js';
import type { ProjectFiles } from '../formats/project-files.js';
import { readText } from '../formats/project-files.js';
import { isContainer } from '../jinja/preview/spoiled.js';
import type { RoleSearch } from '../project/playbook/role-search.js';
import { findRole } from '../project/playbook/role-search.js';
import { Dict } from '../python/dict.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';
import type { Draft } from './draft.js';
import type { Arguments } from './fields/arguments.js';
import { previewLoop } from './fields/loops.js';

function listed(value: Value | undefined): Value[] {
  return value === undefined ? [] : Array.isArray(value) ? value.flatMap(listed) : [value];
}

function firstFoundPatterns(terms: Value | undefined): NamePattern[] {
  const patternsOf = (value: Value | undefined): NamePattern[] =>
    listed(value).flatMap((each) => NamePattern.of(each).split(','));
  return listed(terms).flatMap((term) => {
    if (!(term instanceof Dict)) return patternsOf(term);
    const [files, paths] = [patternsOf(term.get('files')), patternsOf(term.get('paths'))];
    return paths.length === 0 ? files : paths.flatMap((path) => files.map((file) => file.within(path)));
  });
}

/** What is known of the file that an include names, and what the rest of that name needs. */
export function includedNames(
  { written }: Arguments,
  draft: Draft,
): { patterns: NamePattern[]; needs: readonly Need[] } {
  const { session } = draft.scope.place;
  const { loop } = draft.task;
  const { value, gaps } = previewOf(written.slot('file') ?? written.slot('_raw_params') ?? null, session);
  const own = NamePattern.of(value);
  if (!own.isBlank) return { patterns: [own], needs: gaps.needs };
  // The name is then mostly what `first_found` picks from a list whose members are partly known.
  const [operand] = toText(value ?? '').includes('first_found')
    ? [...gaps.operands].filter((each) => isContainer(each.value))
    : [];
  const terms =
    loop?.lookup === 'first_found' ? previewLoop(loop, draft) : operand && previewOf(operand.value, session);
  const patterns = firstFoundPatterns(terms?.value);
  return { patterns: patterns.length > 0 ? patterns : [own], needs: gaps.needs };
}

/** The task files that a partly known name most likely stands for, which are those of the nearest folder that has any. */
export function candidateTaskFiles(args: Arguments, draft: Draft): string[] {
  const { searchPath, session } = draft.scope.place;
  const { files } = session.project;
  const patterns = includedNames(args, draft).patterns.filter(({ isBlank }) => !isBlank);
  for (const folder of searchPath.flatMap((base) => [posix.join(base, 'tasks'), base])) {
    const paths = [...new Set(patterns.flatMap((pattern) => pattern.files(files, folder, false)))].filter((path) =>
      isTaskFile(files, path),
    );
    if (paths.length > 0) return paths;
  }
  return [];
}

function isTaskFile(files: ProjectFiles, path: string): boolean {
  const text = /\.ya?ml$/.test(path) ? readText(files, path) : '';
  return (
    /^\s*- /m.test(text) && !/^(?:[\w"']|(?:- | {2})(?:hosts|(?:ansible\.builtin\.)?import_playbook):)/m.test(text)
  );
}

/** The arguments that an `include_role` could have whose `name` or `tasks_from` is partly known. */
export function candidateRoles({ values, written }: Arguments, draft: Draft, search: RoleSearch): Dict[] {
  const { session } = draft.scope.place;
  const patternOf = (option: string): NamePattern =>
    NamePattern.of(previewOf(written.slot(option) ?? null, session).value);
  const nameOption = written.has('name') ? 'name' : 'role';
  const known = withoutSecrets(values) as Dict;
  const names = known.has(nameOption)
    ? [toText(known.get(nameOption) as Value)]
    : rolesThatFit(patternOf(nameOption), search);
  return names.flatMap((name) => {
    const args = known.copy().set(nameOption, name);
    if (known.has('tasks_from') || !written.has('tasks_from')) return [args];
    const role = attempt(session, () => findRole(name, draft.task.source, search));
    const pattern = patternOf('tasks_from');
    const entries = isSetback(role)
      ? []
      : session.project.files.list(`${role.path}/tasks`).filter((entry) => /\.ya?ml$/.test(entry));
    return entries
      .filter((entry) => pattern.fits(entry) || pattern.fits(posix.parse(entry).name))
      .map((entry) => args.copy().set('tasks_from', entry));
  });
}

/** A name of which nothing is known could be any role's, and walking them all would tell nothing. */
function rolesThatFit(pattern: NamePattern, { project, playbookFolder }: RoleSearch): string[] {
  if (pattern.isBlank) return [];
  const entryPoint = pattern.followedBy('/tasks/main.yml');
  return [posix.join(playbookFolder, 'roles'), ...project.config.get('DEFAULT_ROLES_PATH')].flatMap((folder) =>
    entryPoint.files(project.files, folder, false).map((path) => posix.relative(folder, posix.resolve(path, '../..'))),
  );
}
