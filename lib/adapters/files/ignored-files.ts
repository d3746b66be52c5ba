import ignore, { type Ignore } from 'ignore';
import { childPath, type FileTree, splitPath } from './file-tree.js';

/** What git lists as ignored in one of the tree's folders. Nothing where git cannot tell. */
export type AskGit = (directory: string) => readonly string[] | undefined;

interface Folder {
  readonly isIgnored: boolean;
  /** Git's own list, by path in the tree. Without one, `rules` decide. */
  readonly listed: ReadonlySet<string> | undefined;
  /** The .gitignore files that reach this folder, nearest first. */
  readonly rules: readonly { directory: string; patterns: Ignore }[];
}

/** Tells which of a tree's paths git ignores, or would ignore if the tree were a repository. */
export class IgnoredFiles {
  readonly #folders = new Map<string, Folder>();

  constructor(
    private readonly tree: Pick<FileTree, 'children' | 'content'>,
    private readonly askGit: AskGit = () => undefined,
  ) {}

  has(path: string): boolean {
    if (path === '') return false;
    const [directory, name] = splitPath(path);
    const { isIgnored, listed, rules } = this.#folder(directory);
    if (isIgnored || listed) return isIgnored || listed?.has(path) === true;
    const ending = this.tree.children(directory).get(name)?.type === 'directory' ? '/' : '';
    for (const rule of rules) {
      const { ignored, unignored } = rule.patterns.test(path.slice(childPath(rule.directory, '').length) + ending);
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  #folder(directory: string): Folder {
    const folder = this.#folders.get(directory) ?? this.#enter(directory);
    this.#folders.set(directory, folder);
    return folder;
  }

  #enter(directory: string): Folder {
    if (this.has(directory)) return { isIgnored: true, listed: undefined, rules: [] };
    const children = this.tree.children(directory);
    // A submodule or a nested clone has rules of its own.
    const outer = directory === '' || children.has('.git') ? undefined : this.#folder(splitPath(directory)[0]);
    if (outer?.listed) return outer;
    const listed = outer ? undefined : this.askGit(directory)?.map((path) => childPath(directory, path));
    if (listed) return { isIgnored: false, listed: new Set(listed), rules: [] };
    const own = children.get('.gitignore')?.type === 'file' ? [{ directory, patterns: this.#patterns(directory) }] : [];
    return { isIgnored: false, listed: undefined, rules: [...own, ...(outer?.rules ?? [])] };
  }

  #patterns(directory: string): Ignore {
    const text = new TextDecoder().decode(this.tree.content(childPath(directory, '.gitignore')));
    return ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
  }
}
