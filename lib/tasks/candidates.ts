import { posix } from 'node:path';
import { nested } from '../diagnostics/budget.js';
import { Sketch } from '../eval/unknown/sketch.js';
import type { ProjectFiles } from '../formats/project-files.js';
import { readText } from '../formats/project-files.js';
import { writtenText } from '../formats/source-values.js';
import type { Project } from '../project/project.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import type { Draft } from './draft.js';

function listed(value: Value | undefined): Value[] {
  return value === undefined ? [] : Array.isArray(value) ? value.flatMap(listed) : [value];
}

function firstFoundSketches(terms: Value, { scope }: Draft): Sketch[] {
  const sketch = (raw: Value): Sketch => Sketch.of(raw, scope);
  return listed(terms).flatMap((term) => {
    if (!(term instanceof Dict)) return sketch(term);
    const [files, paths] = [listed(term.get('files')).map(sketch), listed(term.get('paths')).map(sketch)];
    return paths.length === 0 ? files : paths.flatMap((path) => files.map((file) => file.within(path)));
  });
}

function sketchesOf(draft: Draft): Sketch[] {
  const { action, loop } = draft.task;
  const name = action.inline.get('file') ?? action.inline.get('_raw_params') ?? null;
  const isItem = /^\{\{\s*\w+\s*\}\}$/.test(writtenText(name)?.trim() ?? '');
  return isItem && loop?.lookup === 'first_found'
    ? firstFoundSketches(loop.terms.value, draft)
    : [Sketch.of(name, draft.scope)];
}

function filesBelow(files: ProjectFiles, folder: string): string[] {
  return files.list(folder).flatMap((name) => {
    const path = posix.join(folder, name);
    return files.kind(path) === 'directory' ? nested(() => filesBelow(files, path)) : path;
  });
}

/**
 * The files that an include with an unknown name could read; `undefined` where it could be any.
 * @param guesses Whether to take a wholly unknown name for one in the usual folder.
 */
export function candidateFiles(draft: Draft, folder: 'vars' | 'tasks', guesses: boolean): string[] | undefined {
  const { searchPath, session } = draft.scope.place;
  const { files } = session.project;
  const sketches = sketchesOf(draft);
  const usual = searchPath.map((base) => posix.join(base, folder));
  if (sketches.some(({ isBlank }) => isBlank))
    return guesses ? usual.flatMap((path) => filesBelow(files, path)) : undefined;
  return [...new Set(sketches.flatMap((sketch) => sketch.files(files, [...usual, ...searchPath])))];
}

/** For `check`: the task files that an unknown name most likely stands for, which are those of the nearest folder. */
export function likelyTaskFiles(draft: Draft): string[] | undefined {
  const { project } = draft.scope.place.session;
  const paths = candidateFiles(draft, 'tasks', false)?.filter((path) => !isPlaybook(project, path));
  const [nearest = ''] = paths ?? [];
  return paths?.filter((path) => posix.dirname(path) === posix.dirname(nearest));
}

function isPlaybook({ files }: Project, path: string): boolean {
  return /^(?:- | {2})(?:hosts|(?:ansible\.builtin\.)?import_playbook):/m.test(readText(files, path));
}
