import { posix } from 'node:path';
import { nested, spend } from '../../diagnostics/budget.js';
import { type ProjectFiles, relativePath } from '../../formats/project-files.js';
import { Dict } from '../../python/dict.js';
import { Lazy } from '../../python/lazy.js';
import { text } from '../../python/parameter-types.js';
import { optional, rest } from '../../python/parameters.js';
import { compileRegex } from '../../python/regex/index.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { PluginContext } from '../context.js';
import { defineLookup } from '../define.js';
import { askForListing, joinPath, locateDirectory } from '../lookups/files.js';
import { textTerms } from '../lookups/options.js';

type State = 'file' | 'directory' | 'link';

/** These belong to the checkout on the machine that runs Ansible, and not to the project. */
const CHECKOUT_PROPERTIES = ['uid', 'gid', 'owner', 'group', 'mode', 'size', 'mtime', 'ctime'];

class CheckoutProperty extends Lazy {
  constructor(
    private readonly context: PluginContext,
    private readonly path: string,
    private readonly property: string,
  ) {
    super();
  }

  override resolve(): Value {
    const key = `filetree:${relativePath(this.context.files, this.path)}:${this.property}`;
    return this.context.answer({ kind: 'lookup', name: 'community.general.filetree', key });
  }
}

/** A directory's subdirectories, then its files, then what lies further down. Links are not followed. */
function walk(files: ProjectFiles, directory: string, isExcluded: (name: string) => boolean): [string, State][] {
  const realDirectory = files.realPath(directory);
  const entries = files.list(directory).flatMap((name) => {
    const path = posix.join(directory, name);
    const kind = files.kind(path);
    const state: State = kind && files.realPath(path) === posix.join(realDirectory, name) ? kind : 'link';
    return isExcluded(name) ? [] : [{ path, kind, state }];
  });
  spend(entries.length);
  const directories = entries.filter(({ kind }) => kind === 'directory');
  const here = [...directories, ...entries.filter(({ kind }) => kind !== 'directory')];
  return [
    ...here.map(({ path, state }): [string, State] => [path, state]),
    ...directories.flatMap(({ path, state }) => (state === 'link' ? [] : nested(() => walk(files, path, isExcluded)))),
  ];
}

export const filetree = defineLookup({
  name: 'filetree',
  aliases: ['filetree'],
  collection: 'community.general',
  summary: "Lists everything under directories; owners, modes, sizes, times and links' targets are deferred when read.",
  params: { terms: rest(), exclude: optional(text()) },
  run({ terms, exclude }, context): Value[] {
    const pattern = exclude ? compileRegex(exclude) : undefined;
    const found = new Map<string, Value>();
    for (const term of textTerms(terms)) {
      const answered = askForListing(context, 'filetree', term, term, true);
      for (const entry of answered ?? [])
        found.set(entry instanceof Dict ? toText(entry.get('path') ?? '') : '', entry);
      if (answered) continue;
      const name = term.slice(term.lastIndexOf('/') + 1);
      const parent = locateDirectory(context, term.slice(0, term.length - name.length));
      const top = parent && posix.join(parent.path, name);
      if (!parent || !top || context.files.kind(top) !== 'directory') continue;
      const root = joinPath(parent.spelt, name);
      for (const [absolute, state] of walk(context.files, top, (entry) => Boolean(pattern?.match(entry)))) {
        const path = posix.relative(top, absolute);
        const entry = Dict.of({ root, path, state });
        if (state === 'file') entry.set('src', joinPath(root, path));
        for (const property of state === 'link' ? ['src', ...CHECKOUT_PROPERTIES] : CHECKOUT_PROPERTIES) {
          entry.set(property, new CheckoutProperty(context, absolute, property));
        }
        if (!found.has(path)) found.set(path, entry);
      }
    }
    context.markData();
    return [...found.values()];
  },
});
