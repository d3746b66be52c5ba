import { posix } from 'node:path';
import { sourceAt } from '../diagnostics/diagnostic.js';
import type { PluginFolders } from '../formats/installation.js';
import { lastPart } from '../formats/plugin-names.js';
import { readText } from '../formats/project-files.js';
import type { PluginKind } from '../plugins/context.js';
import type { Project } from './project.js';

const CONFIGURED_FOLDERS = {
  filter: 'DEFAULT_FILTER_PLUGIN_PATH',
  test: 'DEFAULT_TEST_PLUGIN_PATH',
  lookup: 'DEFAULT_LOOKUP_PLUGIN_PATH',
} as const;

const PLUGIN_FOLDER = /^(?:(?:filter|test|lookup|vars)_plugins|collections)$/;

/** A quoted name as a key, `name=function` in a `dict(...)` call, or `table['name'] = function`. */
const REGISTERED_NAME = /['"](\w+)['"]\s*(?::|\]\s*=)\s*[A-Za-z_]|[(,]\s*(\w+)\s*=\s*[A-Za-z_][\w.]*\s*(?=[,)])/g;

/** The code is never run, so names come from its text: the table in `filters()` or `tests()`, else its functions. */
function namesRegisteredIn(code: string): string[] {
  const namesIn = (text: string): string[] =>
    [...text.matchAll(REGISTERED_NAME)].map(([, quoted, keyword]) => quoted ?? keyword ?? '');
  const table = /^([ \t]+)def (?:filters|tests)\(.*\n((?:\1[ \t].*\n?|\s*\n)*)/m.exec(code)?.[2];
  if (table === undefined) return [];
  const listed = namesIn(table);
  if (listed.length > 0) return listed;
  return [...namesIn(code), ...[...code.matchAll(/def (\w+)/g)].map(([, name]) => name ?? '')];
}

/** The filters, tests and lookups that the project has only as Python. */
export class PythonPlugins {
  readonly #names: Record<PluginKind, Set<string>> = { filter: new Set(), test: new Set(), lookup: new Set() };
  readonly #searched = new Set<string>();
  readonly #beside: string[] = [];

  constructor(private readonly project: Project) {
    for (const kind of this.#kinds()) {
      for (const folder of project.config.get(CONFIGURED_FOLDERS[kind])) this.#read(kind, folder);
    }
    for (const folder of project.config.get('DEFAULT_VARS_PLUGIN_PATH')) this.#warnOfVarsPlugins(folder);
    for (const name of project.config.get('VARIABLE_PLUGINS_ENABLED')) {
      if (name.includes('.') && lastPart(name) !== 'host_group_vars') this.#warnOfVarsPlugin(name, 'ansible.cfg');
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
    if (entries.includes('vars_plugins')) this.#warnOfVarsPlugins(posix.join(folder, 'vars_plugins'));
  }

  /** What the caller's Ansible must know to find the same plugins. */
  get folders(): PluginFolders {
    const [playbook = this.project.files.root] = this.#searched;
    return { playbook, beside: this.#beside };
  }

  has(kind: PluginKind, name: string): boolean {
    return this.#names[kind].has(name);
  }

  #warnOfVarsPlugins(folder: string): void {
    const entries = posix.isAbsolute(folder) ? this.project.files.list(folder) : [];
    for (const entry of entries.filter((name) => /^(?!__).*\.py$/.test(name))) {
      this.#warnOfVarsPlugin(entry.slice(0, -3), this.project.relative(posix.join(folder, entry)));
    }
  }

  /** Nothing tells which names such a plugin sets, so no single value can be deferred for it. */
  #warnOfVarsPlugin(name: string, path: string): void {
    this.project.warn({
      code: 'unsupported',
      message: `the vars plugin '${name}' is not run, so any variables that it sets are missing`,
      source: sourceAt(path, 1),
      hint: 'Supply them with -e, or in a vars file.',
    });
  }

  #kinds(): PluginKind[] {
    return Object.keys(CONFIGURED_FOLDERS) as PluginKind[];
  }

  #read(kind: PluginKind, folder: string): void {
    if (!posix.isAbsolute(folder)) return;
    const { files } = this.project;
    for (const entry of files.list(folder).filter((name) => name.endsWith('.py'))) {
      const names =
        kind === 'lookup' ? [entry.slice(0, -3)] : namesRegisteredIn(readText(files, posix.join(folder, entry)));
      for (const name of names) this.#names[kind].add(name);
    }
  }
}
