import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { attempt } from '../../eval/attempt.js';
import { isConstant } from '../../eval/cells.js';
import { finalize, revealed } from '../../eval/finalize.js';
import { Layer } from '../../eval/layers.js';
import type { Scope } from '../../eval/scope.js';
import { doubtTable, Unknown } from '../../eval/unknown/doubts.js';
import { namesDefinedIn, Sketch } from '../../eval/unknown/sketch.js';
import type { Play } from '../../project/playbook/play.js';
import { type Written, writtenList } from '../../project/playbook/shapes.js';
import { toText, typeName } from '../../python/text.js';
import type { Value } from '../../python/values.js';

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
  for (const [index, raw] of candidates.entries()) {
    const name = attempt(session, () => revealed(finalize(scope.bind(raw, 'vars_files'))));
    if (name instanceof UnknownValue) return doubtfulLayer(candidates.slice(index), name, play, scope);
    if (name instanceof VarforgeError) {
      if (name.code !== 'undefined') throw name.locatedAt(source);
      return name.with({ message: `a vars_files name is undefined: ${name.message}`, source });
    }
    if (typeof name !== 'string') {
      throw new VarforgeError('type', `a vars_files entry must be a file name, not a ${typeName(name)}`, { source });
    }
    const path = foldersOf(play)
      .map((folder) => posix.resolve(folder, name))
      .find((candidate) => project.files.kind(candidate) === 'file');
    if (path !== undefined) return new Layer('vars-files', project.loadVariables(path, true));
    missing.push(`'${toText(raw)}'`);
  }
  project.warn({ code: 'not-found', message: `the vars_files entry ${missing.join(' or ')} names no file`, source });
  return undefined;
}

function foldersOf(play: Play): string[] {
  return [`${play.folder}/vars`, play.folder];
}

function doubtfulLayer(candidates: readonly Value[], { needs }: UnknownValue, play: Play, scope: Scope): Layer {
  const { project } = scope.place.session;
  const sketches = candidates.map((raw) => Sketch.of(raw, scope));
  if (sketches.some(({ isBlank }) => isBlank))
    return new Layer('vars-files', doubtTable([{ covers: () => true, needs }]));
  const names = namesDefinedIn(
    project,
    sketches.flatMap((sketch) => sketch.files(project.files, foldersOf(play))),
  );
  return new Layer('vars-files', new Map([...names].map((name) => [name, { raw: new Unknown(needs) }])));
}
