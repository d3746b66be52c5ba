import { posix } from 'node:path';
import { nested } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { attempt, isSetback } from '../../eval/attempt.js';
import { Evaluation } from '../../eval/evaluation.js';
import { revealed, withoutSecrets } from '../../eval/finalize.js';
import { mergeRaw } from '../../eval/hash-merge.js';
import { namesDefinedIn } from '../../eval/unknown/sketch.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { requireFile } from '../../plugins/search-path.js';
import type { Definitions } from '../../project/definitions.js';
import { compareText } from '../../python/code-points.js';
import { Dict } from '../../python/dict.js';
import { compileRegex } from '../../python/regex/index.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { candidateFiles } from '../candidates.js';
import type { Draft } from '../draft.js';
import { type Effect, makingUnknown } from '../effects.js';
import { asBoolean, asInteger } from '../fields/keywords.js';
import { checkOptions, type LocalAction } from './action.js';

const FILE_OPTIONS = ['file', '_raw_params'];
const FOLDER_OPTIONS = ['dir', 'depth', 'files_matching', 'ignore_files', 'extensions', 'ignore_unknown_extensions'];

function listOption(args: Dict, name: string, otherwise: string[]): string[] {
  const value = args.get(name) ?? otherwise;
  return Array.isArray(value) ? value.map(toText) : toText(value).split(/\s+/);
}

function foldersFrom(files: ProjectFiles, folder: string, depth: number): string[] {
  const below = depth === 1 ? [] : entriesOf(files, folder, 'directory');
  return [folder, ...nested(() => below.flatMap((path) => foldersFrom(files, path, depth - 1)))];
}

function entriesOf(files: ProjectFiles, folder: string, kind: 'file' | 'directory'): string[] {
  return files
    .list(folder)
    .map((name) => posix.join(folder, name))
    .filter((path) => files.kind(path) === kind);
}

function folderOf(name: string, { task, scope }: Draft): string {
  const { files } = scope.place.session.project;
  const role = task.inherited.roleUse?.role.path;
  const base = role === undefined ? task.inherited.folders[0] : name.split('/')[0] === 'vars' ? role : `${role}/vars`;
  const folder = posix.resolve(base as string, name);
  if (files.kind(folder) === 'directory') return folder;
  throw new VarforgeError('not-found', `the project has no directory '${name}'`, { subject: name });
}

function filesInFolder(args: Dict, draft: Draft): string[] {
  const { project } = draft.scope.place.session;
  const folder = folderOf(toText(args.get('dir') ?? ''), draft);
  const extensions = listOption(args, 'extensions', ['yaml', 'yml', 'json']);
  const ignored = listOption(args, 'ignore_files', []).map((pattern) => compileRegex(`${pattern}$`));
  const wanted = compileRegex(toText(args.get('files_matching') ?? ''));
  const paths = foldersFrom(project.files, folder, Number(asInteger(args.get('depth') ?? 0n, 'depth')))
    .sort(compareText)
    .flatMap((each) => entriesOf(project.files, each, 'file'));
  return paths.filter((path) => {
    const name = posix.basename(path);
    if (!wanted.search(name) || ignored.some((pattern) => pattern.search(name))) return false;
    if (extensions.includes(posix.extname(name).slice(1))) return true;
    if (asBoolean(args.get('ignore_unknown_extensions') ?? false, 'ignore_unknown_extensions')) return false;
    const hint = 'Set ignore_unknown_extensions, or add to extensions.';
    throw new VarforgeError('type', `'${project.relative(path)}' has none of the extensions ${extensions.join(', ')}`, {
      hint,
    });
  });
}

function filesOf(args: Dict, draft: Draft): string[] {
  checkOptions('include_vars', args, [...FILE_OPTIONS, ...FOLDER_OPTIONS, 'name', 'hash_behaviour']);
  const name = args.get('file') ?? args.get('_raw_params') ?? null;
  if (name !== null && FOLDER_OPTIONS.some((option) => args.has(option))) {
    throw new VarforgeError('type', 'include_vars takes the options of a file or of a directory, not both');
  }
  if (args.has('dir')) return filesInFolder(args, draft);
  if (name === null || name === '') throw new VarforgeError('type', "include_vars needs 'file' or 'dir'");
  return [requireFile(new Evaluation(draft.scope, { path: () => [] }), 'vars', toText(name).replace(/\n+$/, ''))];
}

function rawValues(definitions: Definitions): Dict {
  return new Dict([...definitions].map(([name, { raw }]) => [name, raw]));
}

function definitionsOf(paths: readonly string[], args: Dict, { task, scope }: Draft): Definitions {
  const loaded: Definitions = new Map(paths.flatMap((path) => [...scope.place.session.project.loadVariables(path)]));
  const name: Value = args.get('name') ?? null;
  const definitions: Definitions = name
    ? new Map([[toText(name), { raw: rawValues(loaded), source: task.source }]])
    : loaded;
  if (args.get('hash_behaviour') !== 'merge') return definitions;
  return new Map(
    [...definitions].map(([key, { raw, source }]) => [key, { raw: mergeRaw(scope.definition(key)?.raw, raw), source }]),
  );
}

export const includeVars: LocalAction = {
  perform({ args: { values }, draft }) {
    const args = revealed(values) as Dict;
    const paths = filesOf(args, draft);
    const definitions = definitionsOf(paths, args, draft);
    return {
      result: Dict.of({ ansible_included_var_files: paths, ansible_facts: rawValues(definitions) }),
      effects: [{ kind: 'define', layer: 'include-vars', definitions }],
    };
  },

  doubt({ args: { values, slots }, draft, run }, needs): Effect[] {
    const { source } = draft.task;
    const { session } = run.fleet;
    const args = withoutSecrets(values) as Dict;
    if (args.get('name')) return [makingUnknown('include-vars', [toText(args.get('name') as Value)], needs, source)];
    const known = slots?.size === args.size ? attempt(session, () => filesOf(args, draft)) : undefined;
    const paths =
      known === undefined
        ? slots && !slots.has('name') && candidateFiles(draft, 'vars', run.policy.onUnknownInclude === 'explore')
        : isSetback(known)
          ? []
          : known;
    if (!paths) return [{ kind: 'doubt', layer: 'include-vars', doubt: { covers: () => true, needs }, source }];
    return [makingUnknown('include-vars', namesDefinedIn(session.project, paths), needs, source)];
  },
};
