import { posix } from 'node:path';
import { type Limits, limitExceeded } from '../../diagnostics/limits.js';
import { isInside, type ProjectFiles } from '../../formats/project-files.js';
import { isInstalledContent } from '../../project/installed-content.js';
import { hasCredentialsFileName, hasPasswordFileName } from '../../project/secret-names.js';
import type { DirectoryTree } from '../files/directory-files.js';
import { childPath, splitPath, type TreeEntry } from '../files/file-tree.js';
import { trackedPaths } from '../files/git.js';
import { NOT_PROJECT_FILES } from '../s3/location.js';

export interface LeftOut {
  readonly path: string;
  readonly reason: 'untracked' | 'ignored' | 'password' | 'link leads outside';
}

/** Both lists are absolute. */
export interface Wanted {
  readonly included: readonly string[];
  /** Where the settings have Ansible look for roles and collections. */
  readonly installFolders: readonly string[];
}

/** Says which entries of a folder are taken for their own sake. */
type Rule = (path: string) => boolean;

const EVERYTHING: Rule = () => true;
const NOTHING: Rule = () => false;

/** Ansible looks in `roles` and `collections` beside every playbook. */
const INSTALL_FOLDER = /\/(?:roles|collections|ansible_collections(?:\/\w+)?)$/;

/** Finds what git tracks, the roles and collections that are installed, and what is asked for by name. */
export class RepoWalk {
  readonly entries = new Map<string, TreeEntry>();
  readonly leftOut: LeftOut[] = [];
  /** Both lists are absolute, and hold files that are left out too: those still tell where the passwords are. */
  readonly configs: string[] = [];
  readonly passwordNames: string[] = [];

  constructor(
    private readonly disk: DirectoryTree,
    private readonly files: ProjectFiles,
    private readonly limits: Limits,
    private readonly wanted: Wanted,
  ) {
    this.#visit('', wanted.included.includes(disk.location) ? EVERYTHING : this.#ruleOfRepository(''));
  }

  #absolute(path: string): string {
    return posix.join(this.disk.location, path);
  }

  /** Where no repository says what is tracked, everything counts that is not ignored. */
  #ruleOfRepository(directory: string): Rule {
    const paths = trackedPaths(this.#absolute(directory));
    if (!paths) return (path) => !this.disk.isIgnored(path) && !hasCredentialsFileName(path);
    const tracked = new Set<string>();
    for (const path of paths) {
      for (let each = childPath(directory, path); each !== '' && !tracked.has(each); [each] = splitPath(each))
        tracked.add(each);
    }
    return (path) => tracked.has(path);
  }

  #visit(directory: string, rule: Rule): void {
    const children = this.disk.children(directory);
    for (const name of this.files.list(this.#absolute(directory))) {
      if (!NOT_PROJECT_FILES.has(name)) this.#enter(childPath(directory, name), children.get(name) as TreeEntry, rule);
    }
  }

  #enter(path: string, entry: TreeEntry, rule: Rule): void {
    const absolute = this.#absolute(path);
    if (this.files.kind(absolute) === 'file') {
      if (posix.basename(path) === 'ansible.cfg') this.configs.push(absolute);
      if (hasPasswordFileName(path)) this.passwordNames.push(absolute);
    }
    const inner = this.#ruleWithin(path, entry, rule);
    const [entryCount, leftOutCount] = [this.entries.size, this.leftOut.length];
    if (inner) {
      this.entries.set(path, entry);
      if (this.entries.size > this.limits.projectFiles) throw limitExceeded('projectFiles', this.limits);
      if (entry.type === 'directory') this.#visit(path, inner);
      if (inner !== NOTHING || this.entries.size > entryCount + 1) return;
      // It was searched in vain, and is listed as a whole.
      this.entries.delete(path);
      this.leftOut.length = leftOutCount;
    }
    const isPassword = hasPasswordFileName(path) || hasCredentialsFileName(path);
    this.leftOut.push({ path, reason: isPassword ? 'password' : this.disk.isIgnored(path) ? 'ignored' : 'untracked' });
  }

  /** The rule for an entry's members; none if the entry is left out. */
  #ruleWithin(path: string, { type }: TreeEntry, rule: Rule): Rule | undefined {
    const absolute = this.#absolute(path);
    const { included, installFolders } = this.wanted;
    if (included.includes(absolute)) return EVERYTHING;
    if (rule === EVERYTHING) return hasCredentialsFileName(path) && type !== 'directory' ? undefined : EVERYTHING;
    // A submodule tracks its own files.
    if (rule(path))
      return type === 'directory' && this.disk.children(path).has('.git') ? this.#ruleOfRepository(path) : rule;
    if (this.files.kind(absolute) !== 'directory') return undefined;
    if (isInstalledContent(this.files, absolute)) return EVERYTHING;
    const leadsToWanted = [...included, ...installFolders].some((wanted) => isInside(absolute, wanted));
    return leadsToWanted || INSTALL_FOLDER.test(absolute) ? NOTHING : undefined;
  }
}
