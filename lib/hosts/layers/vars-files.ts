import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { mergeNeeds, NO_NEEDS, UnknownValue } from '../../diagnostics/unknown.js';
import { attempt, presumed } from '../../eval/attempt.js';
import { isConstant } from '../../eval/cells.js';
import { finalize, holdsSecret, revealed } from '../../eval/finalize.js';
import { Layer } from '../../eval/layers.js';
import { underSecret } from '../../eval/marks.js';
import type { Scope } from '../../eval/scope.js';
import { NamePattern } from '../../eval/unknown/name-pattern.js';
import { previewOf } from '../../eval/unknown/previews.js';
import type { ReadonlyDefinitions } from '../../project/definitions.js';
import { NO_DEFINITIONS, overlaid, Unopened } from '../../project/definitions.js';
import type { Play } from '../../project/playbook/play.js';
import { type Written, writtenList } from '../../project/playbook/shapes.js';
import type { Project } from '../../project/project.js';
import { toText, typeName } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { variablesOfCandidates } from './candidates.js';

export interface VarsFiles {
  readonly layers: readonly Layer[];
  /** The first name that is undefined. It is skipped until the host's facts are gathered, and is an error after. */
  readonly undefinedName: VarforgeError | undefined;
}

export function hasTemplatedVarsFiles(play: Play): boolean {
  return !isConstant(play.mapping.get('vars_files') ?? null);
}

/** @param scope What the names may read. Each also sees the files before it. */
export function loadVarsFiles(play: Play, scope: Scope): VarsFiles {
  const layers: Layer[] = [];
  let undefinedName: VarforgeError | undefined;
  for (const entry of writtenList(play.mapping, 'vars_files')) {
    const found = firstFound(entry, play, scope.with(...layers));
    if (found instanceof VarforgeError) undefinedName ??= found;
    else if (found) layers.push(found);
  }
  return { layers, undefinedName };
}

/** An entry is one name, or a list of which the first that exists is read. */
function firstFound({ value, source }: Written, play: Play, scope: Scope): Layer | VarforgeError | undefined {
  const { session } = scope.place;
  const { project } = session;
  const candidates = Array.isArray(value) ? value : [value];
  const missing: string[] = [];
  let proviso = NO_NEEDS;
  // Another name would lead to another file, which could define anything.
  const layerOf = (table: ReadonlyDefinitions): Layer =>
    new Layer('vars-files', proviso.length > 0 ? overlaid([table, new Unopened(proviso)]) : table);
  for (const [index, raw] of candidates.entries()) {
    let isSecret = false;
    const name = presumed(
      attempt(session, () => {
        const finalized = finalize(scope.bind(raw, 'vars_files'));
        isSecret = holdsSecret(finalized);
        return revealed(finalized);
      }),
      (needs) => {
        proviso = mergeNeeds(proviso, needs);
      },
    );
    if (name instanceof UnknownValue) return doubtfulLayer(candidates.slice(index), name, play, scope);
    if (name instanceof VarforgeError) {
      if (name.code !== 'undefined') throw name.locatedAt(source);
      return name.with({ message: `a vars_files name is undefined: ${name.message}`, source });
    }
    if (typeof name !== 'string') {
      throw new VarforgeError('type', `a vars_files entry must be a file name, not a ${typeName(name)}`, { source });
    }
    const table = underSecret(isSecret, () => variablesAt(name, play, project));
    if (table) return layerOf(table);
    missing.push(`'${toText(raw)}'`);
  }
  if (proviso.length > 0) return layerOf(NO_DEFINITIONS);
  project.warn({ code: 'not-found', message: `the vars_files entry ${missing.join(' or ')} names no file`, source });
  return undefined;
}

function variablesAt(name: string, play: Play, project: Project): ReadonlyDefinitions | undefined {
  const paths = name.startsWith('~') ? [name] : foldersOf(play).map((folder) => posix.resolve(folder, name));
  const path =
    paths.find((each) => project.files.kind(each) === 'file') ??
    paths.findLast((each) => project.unopened.mayExist(each));
  return path === undefined ? undefined : project.loadVariables(path, true);
}

function foldersOf(play: Play): string[] {
  return [`${play.folder}/vars`, play.folder];
}

function doubtfulLayer(candidates: readonly Value[], { needs }: UnknownValue, play: Play, scope: Scope): Layer {
  const { session } = scope.place;
  const patterns = candidates.map((raw) => NamePattern.of(previewOf(scope.bind(raw, 'vars_files'), session).value));
  return new Layer('vars-files', variablesOfCandidates(session.project, patterns, foldersOf(play), needs));
}
