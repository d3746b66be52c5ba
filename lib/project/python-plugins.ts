import { posix } from 'node:path';
import { type Source, sourceAt } from '../diagnostics/diagnostic.js';
import { mergeNeeds, NO_NEEDS } from '../diagnostics/unknown.js';
import type { PluginFolders } from '../formats/installation.js';
import { lastPart } from '../formats/plugin-names.js';
import { isInside, readText } from '../formats/project-files.js';
import type { PluginKind } from '../plugins/context.js';
import type { Project } from './project.js';
import { SOPS_PLUGIN } from './sops.js';

const CONFIGURED_FOLDERS = {
  filter: 'DEFAULT_FILTER_PLUGIN_PATH',
  test: 'DEFAULT_TEST_PLUGIN_PATH',
  lookup: 'DEFAULT_LOOKUP_PLUGIN_PATH',
} as const;

/** Settings files are often copied with these in them, which is no sign that they hold anything. */
const USUAL_FOLDER = /\/\.ansible\/plugins\/|^\/usr\/share\/ansible/;
const IN_SETTINGS = sourceAt('ansible.cfg', 1);
const PLUGIN_FOLDER = /^(?:(?:filter|test|lookup|vars)_plugins|collections)$/;

/** A quoted name as a key, `name=function` in a `dict(...)` call, or `table['name'] = function`. */
const REGISTERED_NAME = /['"](\w+)['"]\s*(?::|\]\s*=)\s*[A-Za-z_]|[(,]\s*(\w+)\s*=\s*[A-Za-z_][\w.]*\s*(?=[,)])/g;

/** The code is never run, so names come from its text: the table in `filters()` or `tests()`, else its functions. */
export function namesRegisteredIn(code: string): { names: string[]; areAll: boolean } {
  const namesIn = (text: string): string[] =>
    [...text.matchAll(REGISTERED_NAME)].map(([, quoted, keyword]) => quoted ?? keyword ?? '');
  const table = /^([ \t]+)def (?:filters|tests)\(.*\n((?:\1[ \t].*\n?|\s*\n)*)/m.exec(code)?.[2];
  if (table === undefined) return { names: [], areAll: !/\b(?:Filter|Test)Module\b/.test(code) };
  const listed = namesIn(table);
  // Anything but a plain table may add names that the text does not show.
  if (listed.length > 0)
    return { names: listed, areAll: !/\*\*|\.update\(|\bfor\b.*\bin\b/.test(table.replace(/#.*/g, '')) };
  return {
    names: [...namesIn(code), ...[...code.matchAll(/def (\w+)/g)].map(([, name]) => name ?? '')],
    areAll: false,
  };
}

/** `files` is the built-in plugin that reads group_vars and host_vars. */
export type VarsPluginTurn = 'files' | { readonly name: string; readonly source: Source; readonly isEnabled: boolean };

/** The filters, tests and lookups that the project has only as Python. */
export class PythonPlugins {
  readonly #names: Record<PluginKind, Set<string>> = { filter: new Set(), test: new Set(), lookup: new Set() };
  /** Each may define any variable. */
  varsPlugins = NO_NEEDS;
  /** The kinds of which the project may have more than it names. */
  readonly #open = new Set<PluginKind>();
  #lacksRole = false;
  readonly #searched = new Set<string>();
  readonly #beside: string[] = [];
  /** The vars plugins that are files, by folder. */
  readonly #varsFiles = new Map<string, { name: string; source: Source }[]>();

  constructor(private readonly project: Project) {
    for (const kind of this.#kinds()) {
      for (const folder of project.config.get(CONFIGURED_FOLDERS[kind])) this.#read(kind, folder);
    }
    for (const folder of project.config.get('DEFAULT_VARS_PLUGIN_PATH')) this.#noteVarsPlugins(folder);
    for (const name of project.config.get('VARIABLE_PLUGINS_ENABLED')) {
      if (name.includes('.') && lastPart(name) !== 'host_group_vars' && name !== SOPS_PLUGIN)
        this.#noteVarsPlugin(name, IN_SETTINGS);
    }
  }

  /** Ansible loads the plugins beside every playbook and role that it reads. */
  addBeside(folder: string): void {
    if (this.#searched.has(folder)) return;
    this.#searched.add(folder);
    const entries = this.project.files.list(folder);
    for (const entry of entries) if (PLUGIN_FOLDER.test(entry)) this.#beside.push(posix.join(folder, entry));
    for (const kind of this.#kinds()) {
      if (entries.includes(`${kind}_plugins`)) this.#read(kind, posix.join(folder, `${kind}_plugins`));
    }
    if (entries.includes('vars_plugins')) this.#noteVarsPlugins(posix.join(folder, 'vars_plugins'));
  }

  /** What the caller's Ansible must know to find the same plugins. */
  get folders(): PluginFolders {
    const [playbook = this.project.files.root] = this.#searched;
    return { playbook, beside: this.#beside };
  }

  /** Ansible's order: the plugins that are files, and then those that the settings enable. */
  varsPluginTurns(): VarsPluginTurn[] {
    const { config } = this.project;
    const folders = new Set([...this.#beside, ...config.get('DEFAULT_VARS_PLUGIN_PATH')]);
    const all = [...folders].flatMap((folder) => this.#varsFiles.get(folder) ?? []);
    const files = all.filter((plugin) => all.find(({ name }) => name === plugin.name) === plugin);
    const enabled = config.get('VARIABLE_PLUGINS_ENABLED').flatMap((name): VarsPluginTurn | [] => {
      if (lastPart(name) === 'host_group_vars') return 'files';
      const source = files.find((plugin) => plugin.name === name)?.source ?? (name.includes('.') && IN_SETTINGS);
      return source ? { name, source, isEnabled: true } : [];
    });
    return [...files.map((plugin) => ({ ...plugin, isEnabled: false })), ...enabled];
  }

  has(kind: PluginKind, name: string): boolean {
    return this.#names[kind].has(name);
  }

  #noteVarsPlugins(folder: string): void {
    if (this.#isUnseen(folder)) this.#noteVarsPlugin(posix.basename(folder), IN_SETTINGS);
    const entries = this.project.files.list(folder);
    const plugins = entries
      .filter((entry) => /^(?!__).*\.py$/.test(entry))
      .map((entry) => ({
        name: entry.slice(0, -3),
        source: sourceAt(this.project.relative(posix.join(folder, entry)), 1),
      }));
    this.#varsFiles.set(folder, plugins);
    for (const { name, source } of plugins) this.#noteVarsPlugin(name, source);
  }

  #noteVarsPlugin(name: string, source: Source): void {
    this.varsPlugins = mergeNeeds(this.varsPlugins, [{ kind: 'plugin', name, source }]);
  }

  /** Says that a role could not be read, which may have plugins of its own. */
  addUnopenedRole(): void {
    this.#lacksRole = true;
  }

  /**
   * Whether a name that is found nowhere may still be a plugin of the project's.
   * @param isNearMiss Whether it looks like a slip for a known name, which an absent role is not taken to excuse.
   */
  mayHave(kind: PluginKind, isNearMiss: () => boolean): boolean {
    return this.#open.has(kind) || (this.#lacksRole && !isNearMiss());
  }

  /**
   * The same for a kind of plugin that is found by the name of its file.
   * @param configured The folders that the settings name for that kind.
   */
  mayHaveFile(kind: string, name: string, configured: readonly string[], isNearMiss: boolean): boolean {
    const { files, unopened } = this.project;
    const folders = [...[...this.#searched].map((folder) => posix.join(folder, `${kind}_plugins`)), ...configured];
    if (folders.some((folder) => files.list(folder).includes(`${name}.py`))) return true;
    const isClosed = (folder: string): boolean => unopened.isInEmptySubmodule(folder) || this.#isUnseen(folder);
    return !isNearMiss && (this.#lacksRole || folders.some(isClosed));
  }

  /** Whether the settings name a folder of plugins that only `--trust` would open. */
  #isUnseen(folder: string): boolean {
    const { files, config } = this.project;
    const isUsual = USUAL_FOLDER.test(folder) || isInside(config.get('ANSIBLE_HOME'), folder);
    return !isUsual && !files.installation?.ansible && files.leadsOutside(folder);
  }

  #kinds(): PluginKind[] {
    return Object.keys(CONFIGURED_FOLDERS) as PluginKind[];
  }

  #read(kind: PluginKind, folder: string): void {
    const { files } = this.project;
    if (this.project.unopened.isInEmptySubmodule(folder) || this.#isUnseen(folder)) this.#open.add(kind);
    for (const entry of files.list(folder).filter((name) => name.endsWith('.py'))) {
      const { names, areAll } =
        kind === 'lookup'
          ? { names: [entry.slice(0, -3)], areAll: true }
          : namesRegisteredIn(readText(files, posix.join(folder, entry)));
      for (const name of names) this.#names[kind].add(name);
      // A trusted Ansible is asked about any other name.
      if (!areAll && !files.installation?.ansible) this.#open.add(kind);
    }
  }
}
