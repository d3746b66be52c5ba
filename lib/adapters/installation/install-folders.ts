import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { AnsibleConfig } from '../../formats/ansible-config.js';
import { variableOf } from '../../formats/ansible-settings.js';
import type { InstalledKind } from '../../formats/installation.js';
import { isInside } from '../../formats/project-files.js';
import { isUnresolved } from '../../formats/setting-paths.js';
import { packageFolders } from './programs.js';

const SEARCH_PATH = { roles: 'DEFAULT_ROLES_PATH', collections: 'COLLECTIONS_PATHS' } as const;

/** `caller` is a folder that the caller has chosen, and `work-tree` one that the repo's authors control. */
export type Owner = 'caller' | 'work-tree';

function workTreeOf(directory: string): string | undefined {
  if (existsSync(join(directory, '.git'))) return directory;
  return dirname(directory) === directory ? undefined : workTreeOf(dirname(directory));
}

/** As far as the path exists. */
export function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));
}

/** Where Ansible looks for roles and collections, and which of those places a repo may lead Varforge to. */
export class InstallFolders {
  readonly #workTree: string;
  readonly #callers: readonly string[];
  readonly #packages: readonly string[];

  /** @param config With paths that start from `directory`. */
  constructor(
    directory: string,
    private readonly config: AnsibleConfig,
    private readonly isTrusted: boolean,
  ) {
    this.#workTree = workTreeOf(directory) ?? directory;
    this.#packages = packageFolders(config.env.get('PATH'));
    const variables = Object.values(SEARCH_PATH).map(variableOf);
    const byDefault = new Map([...config.env].filter(([name]) => !variables.includes(name)));
    const isCallersFile = config.path !== undefined && !isInside(this.#workTree, realPathOf(config.path));
    const chosen = [
      new AnsibleConfig(undefined, directory, byDefault),
      isCallersFile ? config : new AnsibleConfig(undefined, directory, config.env),
    ];
    this.#callers = [
      ...chosen.flatMap((each) => Object.values(SEARCH_PATH).flatMap((name) => each.get(name))),
      ...this.#packages,
    ];
  }

  /** The places where it may be, in Ansible's order. */
  candidates(kind: InstalledKind, name: string): string[] {
    const folders = this.config.get(SEARCH_PATH[kind]).filter((folder) => !isUnresolved(folder));
    if (kind === 'roles') return folders.map((folder) => resolve(folder, name));
    return [...folders, ...this.#packages].map((folder) =>
      join(
        basename(folder) === 'ansible_collections' ? dirname(folder) : folder,
        'ansible_collections',
        ...name.split('.'),
      ),
    );
  }

  /** Nothing for a place that only the repo's own settings or links lead to. */
  ownerOf(path: string): Owner | undefined {
    const real = realPathOf(path);
    const isCallers = (place: string): boolean =>
      this.#callers.some((folder) => place !== folder && isInside(folder, place));
    if (isInside(this.#workTree, real))
      return /\/\.git(?:\/|$)/.test(real.slice(this.#workTree.length)) ? undefined : 'work-tree';
    // A link in the caller's own folder is the caller's, wherever it leads.
    const isReached = isCallers(real) || (isCallers(path) && !this.#passesWorkTree(path));
    return isReached || this.isTrusted ? 'caller' : undefined;
  }

  #passesWorkTree(path: string): boolean {
    const folder = dirname(path);
    return folder !== path && (isInside(this.#workTree, realPathOf(folder)) || this.#passesWorkTree(folder));
  }
}
