import { posix } from 'node:path';
import { withoutSecrets } from '../eval/finalize.js';
import { NamePattern } from '../eval/unknown/name-pattern.js';
import { lastPart } from '../formats/plugin-names.js';
import type { ControllerWrite } from '../formats/unopened-files.js';
import { HoledText } from '../jinja/preview/hole.js';
import type { Dict } from '../python/dict.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';
import type { Target } from './payload.js';

const RUNS_A_COMMAND = /^(?:command|shell|raw|script|expect|make)$/;
const ONLY_READS = /^(?:stat|slurp|find|wait_for)$|_(?:info|facts)$/;
/** These also call their file `name` or `destfile`. */
const EDITS_A_FILE = /^(?:file|lineinfile|blockinfile|replace)$/;
const REPLACES_A_TREE = /^(?:unarchive|git|subversion|hg|synchronize|fetch)$/;

/** The words of a command that look like the names of files. */
function wordsIn(command: string): string[] {
  const words = command.match(/>\s*[^\s'";&|]+|[^\s'";&|<>=]*[./][^\s'";&|<>=]*/g) ?? [];
  return words.map((word) => word.replace(/^>\s*/, ''));
}

function writeOfCommand(command: string, folder: string): ControllerWrite {
  const words = wordsIn(command);
  const names = words.map((word) => posix.basename(word));
  return {
    names,
    // So that a listing of their folders is unknown too.
    paths: words.filter((word) => /^[\w./-]*\/[\w.-]+\.\w+$/.test(word)).map((word) => posix.resolve(folder, word)),
    mayMakeAny: true,
  };
}

/**
 * What a payload may write on the controller, where a later task could read it.
 * @param args With holes where they are not known.
 * @param mayRunHere Set where the delegate is not known.
 */
export function controllerWriteOf(
  action: string,
  args: Dict,
  target: Target | undefined,
  playbookFolder: string,
  mayRunHere: boolean,
): ControllerWrite | undefined {
  const module = lastPart(action);
  const arg = (name: string): Value => withoutSecrets(args.get(name) ?? null);
  const isPulled = module === 'fetch' || (module === 'synchronize' && arg('mode') === 'pull');
  const isHere = isPulled || withoutSecrets(target?.connection.type ?? null) === 'local';
  if ((!isHere && !mayRunHere) || ONLY_READS.test(module)) return undefined;
  if (RUNS_A_COMMAND.test(module)) {
    if (!isHere) return undefined;
    const words = ['_raw_params', 'cmd', 'argv', 'command', 'creates'].flatMap((name) => arg(name) ?? []);
    return writeOfCommand(words.map(toText).join(' '), posix.resolve(playbookFolder, toText(arg('chdir') ?? '')));
  }
  const written = arg('dest') ?? arg('path') ?? (EDITS_A_FILE.test(module) ? (arg('name') ?? arg('destfile')) : null);
  if (written === null || (module === 'file' && [null, 'directory', 'file'].includes(arg('state') as string)))
    return undefined;
  if (written instanceof HoledText) {
    if (!isHere) return undefined;
    const pattern = NamePattern.of(written);
    const [first = ''] = written.fixed;
    const absolute = first === '' ? pattern : pattern.within(new NamePattern([playbookFolder]));
    return {
      mayMakeAny: true,
      ...(written.fixed.at(-1) !== '' || first !== '' ? { fits: (path: string) => absolute.fits(path) } : {}),
    };
  }
  if (toText(written).startsWith('~')) return undefined;
  const path = posix.resolve(playbookFolder, toText(written));
  const isTree = REPLACES_A_TREE.test(module) || arg('state') === 'absent' || toText(arg('src') ?? '').endsWith('/');
  if (isTree && path !== playbookFolder) return { trees: [path] };
  // A key pair has a second file, and a folder takes the name of what is copied into it.
  return { paths: [path, `${path}.pub`, posix.join(path, posix.basename(toText(arg('src') ?? arg('url') ?? '')))] };
}
