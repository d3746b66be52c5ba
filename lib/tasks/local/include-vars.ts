import { posix } from 'node:path';
import { nested } from '../../diagnostics/budget.js';
import type { DiagnosticCode } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { attempt, isSetback } from '../../eval/attempt.js';
import { Evaluation } from '../../eval/evaluation.js';
import { revealed, withoutSecrets } from '../../eval/finalize.js';
import { mergeRaw } from '../../eval/hash-merge.js';
import { addMarks, hasRead, provisoMarks, SECRET } from '../../eval/marks.js';
import { concealedNeed } from '../../eval/secrets/conceal.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { Unknown } from '../../formats/source-values.js';
import { variablesOfCandidates, variablesOfFiles } from '../../hosts/layers/candidates.js';
import { requireFile } from '../../plugins/search-path.js';
import type { Definitions } from '../../project/definitions.js';
import { amended, overlaid, provisoOf, Unopened } from '../../project/definitions.js';
import { compareText } from '../../python/code-points.js';
import { Dict } from '../../python/dict.js';
import { compileRegex } from '../../python/regex/index.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { includedNames } from '../candidates.js';
import type { Draft } from '../draft.js';
import { type Effect, makingUnknown } from '../effects.js';
import { asBoolean, asInteger } from '../fields/keywords.js';
import type { LocalCall } from './action.js';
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
  const { unopened } = scope.place.session.project;
  if (unopened.has(folder)) {
    const { project, reveal } = scope.place.session;
    const need = { kind: 'file', name, key: `file:${name}` } as const;
    throw new UnknownValue([hasRead(SECRET) && !reveal ? concealedNeed(need, project) : need]);
  }
  if (files.kind(folder) === 'directory') return folder;
  throw new VarforgeError('not-found', `the project has no directory '${name}'`, { subject: name });
}

function filesInFolder(args: Dict, draft: Draft): string[] {
  const { project } = draft.scope.place.session;
  const folder = folderOf(toText(args.get('dir') ?? ''), draft);
  const extensions = listOption(args, 'extensions', ['yaml', 'yml', 'json']);
  const ignored = listOption(args, 'ignore_files', []).map((pattern) => compileRegex(`${pattern}$`));
  const wanted = compileRegex(toText(args.get('files_matching') ?? ''));
  const { files, unopened } = project;
  const paths = foldersFrom(files, folder, Number(asInteger(args.get('depth') ?? 0n, 'depth')))
    .sort(compareText)
    .flatMap((each) => {
      const unseen = unopened.entriesOf(each).filter((path) => unopened.mayExist(path));
      return [...new Set([...entriesOf(files, each, 'file'), ...unseen])].sort(compareText);
    });
  return paths.filter((path) => {
    const name = posix.basename(path);
    const isUnseen = files.kind(path) !== 'file';
    // It may be a folder of more files.
    if (isUnseen && posix.extname(name) === '') return true;
    if (!wanted.search(name) || ignored.some((pattern) => pattern.search(name))) return false;
    if (extensions.includes(posix.extname(name).slice(1))) return true;
    if (isUnseen || asBoolean(args.get('ignore_unknown_extensions') ?? false, 'ignore_unknown_extensions'))
      return false;
    const hint = 'Set ignore_unknown_extensions, or add to extensions.';
    throw new VarforgeError('type', `'${project.relative(path)}' has none of the extensions ${extensions.join(', ')}`, {
      hint,
    });
  });
}

function checkFileOptions(args: Dict): void {
  checkOptions('include_vars', args, [...FILE_OPTIONS, ...FOLDER_OPTIONS, 'name', 'hash_behaviour']);
  const name = args.get('file') ?? args.get('_raw_params') ?? null;
  if (name !== null && FOLDER_OPTIONS.some((option) => args.has(option))) {
    throw new VarforgeError('type', 'include_vars takes the options of a file or of a directory, not both');
  }
}

function filesOf(args: Dict, draft: Draft): string[] {
  const name = args.get('file') ?? args.get('_raw_params') ?? null;
  if (args.has('dir')) return filesInFolder(args, draft);
  if (name === null || name === '') throw new VarforgeError('type', "include_vars needs 'file' or 'dir'");
  return [requireFile(new Evaluation(draft.scope, { path: () => [] }), 'vars', toText(name).replace(/\n+$/, ''))];
}

function rawValues(definitions: Definitions): Dict {
  return new Dict([...definitions].map(([name, { raw }]) => [name, raw]));
}

function definitionsOf(paths: readonly string[], args: Dict, { task, scope }: Draft): Definitions {
  const loaded = overlaid(paths.map((path) => scope.place.session.project.loadVariables(path)));
  const proviso = provisoOf(loaded);
  const name: Value = args.get('name') ?? null;
  const definitions: Definitions = name
    ? new Map([
        [toText(name), { raw: proviso.length > 0 ? new Unknown(proviso) : rawValues(loaded), source: task.source }],
      ])
    : loaded;
  if (args.get('hash_behaviour') !== 'merge') return definitions;
  const merged = amended(definitions, (definition) => definition);
  for (const [key, definition] of definitions)
    merged.set(key, { ...definition, raw: mergeRaw(scope.definition(key)?.raw, definition.raw) });
  return merged;
}

const UNREADABLE: readonly DiagnosticCode[] = ['not-found', 'syntax', 'type'];

/** A file that is missing or broken is the task's result, and defines nothing. */
function load(args: Dict, draft: Draft): { paths: string[]; definitions: Definitions; failure?: VarforgeError } {
  try {
    const paths = filesOf(args, draft);
    return { paths, definitions: definitionsOf(paths, args, draft) };
  } catch (error) {
    if (!(error instanceof VarforgeError) || !UNREADABLE.includes(error.code)) throw error;
    return { paths: [], definitions: definitionsOf([], args, draft), failure: error };
  }
}

export const includeVars: LocalAction = {
  perform({ args: { values }, draft }) {
    const args = revealed(values) as Dict;
    checkFileOptions(args);
    const { paths, definitions, failure } = load(args, draft);
    const effects: Effect[] = [{ kind: 'define', layer: 'include-vars', definitions }];
    const found = { ansible_included_var_files: paths, ansible_facts: rawValues(definitions) };
    addMarks(provisoMarks(provisoOf(definitions)));
    if (!failure) return { result: Dict.of(found), effects };
    return { result: Dict.of({ failed: true, message: failure.message, ...found }), effects, failure };
  },

  doubt(call, needs): Effect[] {
    const {
      args: { values, slots, provisional },
      draft,
      run,
    } = call;
    const { source } = draft.task;
    const { session } = run.fleet;
    const args = withoutSecrets(values) as Dict;
    if (args.get('name')) return [makingUnknown('include-vars', [toText(args.get('name') as Value)], needs, source)];
    const { project } = session;
    const known =
      slots?.size === args.size && provisional.size === 0 ? attempt(session, () => filesOf(args, draft)) : undefined;
    const folders = draft.scope.place.searchPath.flatMap((base) => [posix.join(base, 'vars'), base]);
    let definitions: Definitions = new Unopened(needs);
    if (known === undefined && slots && !slots.has('name') && !slots.has('dir')) {
      const { patterns, needs: ofName } = includedNames(call.args, draft);
      definitions = amended(
        variablesOfCandidates(project, patterns, folders, ofName.length > 0 ? ofName : needs),
        (definition) => ({ ...definition, raw: new Unknown(needs) }),
      );
    } else if (known !== undefined && !(known instanceof UnknownValue))
      definitions = variablesOfFiles(project, isSetback(known) ? [] : known, needs);
    return [{ kind: 'define', layer: 'include-vars', definitions }];
  },
};

/** `community.sops.load_vars` sets the names of a sops file, which are in clear. */
export const SOPS_LOADER = 'community.sops.load_vars';

export function sopsEffect({ args: { values, slots }, draft }: LocalCall, needs: readonly Need[]): Effect {
  const { session } = draft.scope.place;
  const [name, file] = ['name', 'file'].map((option) => withoutSecrets(values.get(option) ?? null));
  if (name) return makingUnknown('set-fact', [toText(name)], needs, draft.task.source);
  const found = file && !slots?.has('name') ? attempt(session, () => filesOf(Dict.of({ file }), draft)) : undefined;
  const definitions = Array.isArray(found) ? variablesOfFiles(session.project, found, needs) : new Unopened(needs);
  definitions.delete('sops');
  return { kind: 'define', layer: 'set-fact', definitions };
}
