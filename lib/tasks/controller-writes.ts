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
const REPLACES_A_TREE = /^(?:unarchive|git|subversion|hg|synchronize|fetch)$/;

/** The words of a command that look like the names of files. */
function namesIn(command: string): string[] {
  const words = command.match(/>\s*[^\s'";&|]+|[^\s'";&|<>=]*[./][^\s'";&|<>=]*/g) ?? [];
  return words.map((word) => posix.basename(word.replace(/^>\s*/, '')));
}

/**
 * What a payload may write on the controller, where a later task could read it.
 * @param args With holes where they are not known.
 */
export function controllerWriteOf(
  action: string,
  args: Dict,
  target: Target | undefined,
  playbookFolder: string,
): ControllerWrite | undefined {
  const module = lastPart(action);
  if (module !== 'fetch' && (withoutSecrets(target?.connection.type ?? null) !== 'local' || ONLY_READS.test(module)))
    return undefined;
  const arg = (name: string): Value => withoutSecrets(args.get(name) ?? null);
  if (RUNS_A_COMMAND.test(module)) {
    const words = ['_raw_params', 'cmd', 'argv', 'command', 'creates'].flatMap((name) => arg(name) ?? []);
    return { names: namesIn(words.map(toText).join(' ')), mayMakeAny: true };
  }
  const written = arg('dest') ?? arg('path');
  if (written === null || (module === 'file' && [null, 'directory', 'file'].includes(arg('state') as string)))
    return undefined;
  if (written instanceof HoledText) {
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
  if (REPLACES_A_TREE.test(module) && path !== playbookFolder) return { trees: [path] };
  // A key pair has a second file, and a folder takes the name of what is copied into it.
  return { paths: [path, `${path}.pub`, posix.join(path, posix.basename(toText(arg('src') ?? arg('url') ?? '')))] };
}
