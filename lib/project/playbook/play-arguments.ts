import { posix } from 'node:path';
import { splitSource } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { parseBoolean } from '../../formats/boolean.js';
import { OMIT } from '../../formats/omit.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { findVarsFiles } from '../vars-folders.js';
import type { Task } from './nodes.js';
import type { Play } from './play.js';
import { type Written, written, writtenDict } from './shapes.js';
import { implicitTask } from './task.js';
import type { Loading } from './task-loader.js';

function specNamed(name: string, play: Play, { project }: Loading, { source }: Written): Dict {
  const stem = `${posix.parse(splitSource(play.source).path).name}.meta`;
  const extensions = ['.yml', '.yaml', '.json', ''];
  const [path] = findVarsFiles(project, play.folder, stem, { allowDirectory: false, extensions });
  const data = path === undefined ? null : project.loadData(path).value;
  const spec = data instanceof Dict && writtenDict(writtenDict(data, 'argument_specs') ?? new Dict(), name);
  if (spec) return spec;
  throw new VarforgeError('not-found', `'${stem}.yml' beside the playbook has no argument spec '${name}'`, { source });
}

/** The task that `validate_argspec` adds to the start of a play (play-argument-spec). */
export function playArgumentCheck(play: Play, loading: Loading): Task[] {
  const resolve = (raw: Written): Value =>
    loading.resolve(raw, { folder: play.folder, play, inherited: play.inherited });
  const keyword = written(play.mapping, 'validate_argspec');
  const value = keyword ? resolve(keyword) : false;
  if (!keyword || value === OMIT || parseBoolean(value) === false) return [];
  const playName = written(play.mapping, 'name');
  const name = parseBoolean(value) ? playName && resolve(playName) : value;
  if (name === undefined)
    throw new VarforgeError('syntax', "a play with 'validate_argspec: true' needs a name", { source: keyword.source });
  const args = Dict.of({ argument_spec: specNamed(toText(name), play, loading, keyword).get('options') ?? new Dict() });
  const keywords = Dict.of({ name: `Validating arguments against arg spec ${toText(name)}`, tags: 'always' });
  return [implicitTask('validate_argument_spec', args, keywords, play.inherited, keyword.source ?? play.source)];
}
