import { checkLimit } from '../diagnostics/budget.js';
import type { Scope } from '../eval/scope.js';
import { parseBoolean } from '../formats/boolean.js';
import { lastPart } from '../formats/plugin-names.js';
import type { ProjectFiles } from '../formats/project-files.js';
import { findFile } from '../plugins/search-path.js';
import type { Dict } from '../python/dict.js';
import type { TaskPayload } from './payload.js';

/** A file or folder that an action takes from the controller and sends as it is. */
export interface SentSource {
  /** The argument that names it. */
  readonly arg: string;
  /** As that argument has it. */
  readonly name: string;
  /** Absolute. Absent where the project has no such thing. */
  readonly path: string | undefined;
  /** Whether a vault file is decrypted on its way. */
  readonly decrypts: boolean;
}

/** What lies in a sent file or folder, as absolute paths. */
export interface SentContents {
  readonly files: string[];
  readonly emptyFolders: string[];
  /** Links that dangle, loop or lead outside the project. */
  readonly brokenLinks: string[];
}

function flag(args: Dict, name: string, byDefault: boolean): boolean | undefined {
  return parseBoolean(args.get(name) ?? byDefault);
}

const isLocal = (args: Dict): boolean => flag(args, 'remote_src', false) === false;

/** For each action with a `src`: whether that is on the controller. */
const SENDS_SOURCE = new Map<string, (args: Dict, isDelegated: boolean) => boolean>([
  ['copy', isLocal],
  ['win_copy', isLocal],
  ['patch', isLocal],
  ['uri', isLocal],
  ['unarchive', (args) => isLocal(args) && flag(args, 'copy', true) === true],
  ['assemble', (args) => flag(args, 'remote_src', true) === false],
  ['synchronize', (args, isDelegated) => !isDelegated && (args.get('mode') ?? 'push') === 'push'],
]);

function namedSource(action: string, args: Dict, isDelegated: boolean): Pick<SentSource, 'arg' | 'name'> | undefined {
  if (action === 'script') {
    const arg = args.has('_raw_params') ? '_raw_params' : 'cmd';
    const command = args.get(arg);
    const [, , quoted, bare] = (typeof command === 'string' && /^\s*(?:(['"])(.+?)\1|([^\s'"]+))/.exec(command)) || [];
    const name = quoted ?? bare;
    return name === undefined ? undefined : { arg, name };
  }
  const name = SENDS_SOURCE.get(action)?.(args, isDelegated) ? args.get('src') : undefined;
  return typeof name === 'string' && name !== '' ? { arg: 'src', name } : undefined;
}

/** What the payload sends, if its arguments say so in clear. */
export function sentSourceOf(
  { action, args, delegateTo }: Pick<TaskPayload, 'action' | 'args' | 'delegateTo'>,
  { place }: Scope,
  find: typeof findFile = findFile,
): SentSource | undefined {
  const module = lastPart(action);
  const named = args && namedSource(module, args, delegateTo !== undefined && delegateTo !== 'localhost');
  if (!named) return undefined;
  const { files, unopened } = place.session.project;
  const search = { files, unopened, searchPath: () => place.searchPath };
  const decrypts = !/^(?:synchronize|patch)$/.test(module) && flag(args, 'decrypt', true) !== false;
  return { ...named, path: find(search, 'files', named.name), decrypts };
}

/** Links are followed, as `copy` follows them. */
export function contentsOf(files: ProjectFiles, top: string): SentContents {
  const contents: SentContents = { files: [], emptyFolders: [], brokenLinks: [] };
  let count = 0;
  const visit = (path: string, ancestors: readonly string[]): void => {
    checkLimit('projectFiles', ++count);
    const [kind, real] = [files.kind(path), files.realPath(path)];
    const names = files.list(path);
    if (kind === 'file') contents.files.push(path);
    else if (kind === undefined || ancestors.includes(real)) contents.brokenLinks.push(path);
    else if (names.length === 0) contents.emptyFolders.push(path);
    else for (const name of names) visit(`${path}/${name}`, [...ancestors, real]);
  };
  visit(top, []);
  return contents;
}
