import { posix } from 'node:path';
import { didYouMean } from '../../../diagnostics/suggest.js';
import { findCollection, splitQualifiedName } from '../../../project/collections.js';
import { filesUnder, searchableText } from '../../../project/estate/walk.js';
import type { Task } from '../../../project/playbook/nodes.js';
import type { Project } from '../../../project/project.js';
import { Dict } from '../../../python/dict.js';
import type { Value } from '../../../python/values.js';
import type { RepoFiles } from '../repo-files.js';
import { meantBy } from '../spelling/likeness.js';
import { builtins } from './builtin.js';
import type { ModuleDescription } from './description.js';
import { blockOf, describeModule, parseDocumentation } from './documentation.js';

const BUILTIN = /^ansible\.(builtin|legacy)\./;
const MOST_REDIRECTS = 10;

/** A module exists, or may, and perhaps has a description. Or else it surely does not exist. */
export type ModuleLookup =
  { readonly description?: ModuleDescription | undefined } | { readonly hint: string | undefined };

const UNDESCRIBED: ModuleLookup = {};

function stemOf(path: string): string {
  return posix.basename(path).replace(/\.\w+$/, '');
}

function at(data: Value | undefined, ...keys: string[]): Value | undefined {
  return keys.reduce((value, key) => (value instanceof Dict ? value.get(key) : undefined), data);
}

/** Finds a task's module as Ansible would: in the listed collections, in `library` folders, and then among its own. */
export class ModuleCatalogue {
  readonly #lookups = new Map<string, ModuleLookup>();
  readonly #runtimes = new Map<string, Value | undefined>();
  #ownFiles: Map<string, string[]> | undefined;

  constructor(
    private readonly project: Project,
    private readonly repo: RepoFiles,
  ) {}

  /** @param name As the task spells it. */
  find(name: string, { inherited: { collections, folders } }: Task): ModuleLookup {
    const key = `${name} ${collections} ${folders}`;
    const found = this.#lookups.get(key) ?? this.#find(name, collections, folders);
    this.#lookups.set(key, found);
    return found;
  }

  #find(written: string, collections: readonly string[], folders: readonly string[]): ModuleLookup {
    if (written.includes('.') && !BUILTIN.test(written)) return this.#inCollection(written, folders);
    const [name, prefix] = [written.replace(BUILTIN, ''), BUILTIN.exec(written)?.[1]];
    const listed = (prefix ? [] : collections)
      .filter((collection) => !BUILTIN.test(`${collection}.`))
      .map((collection) => this.#inCollection(`${collection}.${name}`, folders));
    const installed = listed.find((lookup) => 'description' in lookup);
    if (installed) return installed;
    const own = prefix === 'builtin' ? undefined : this.#own().get(name);
    if (own) return { description: this.#describe(own, folders) };
    const { modules, redirects } = builtins();
    const moved = redirects.get(name);
    if (modules.has(name)) return { description: modules.get(name) };
    if (moved) return BUILTIN.test(moved) ? this.#find(moved, [], folders) : this.#ifPresent(moved, folders);
    if (prefix === 'builtin') return { hint: didYouMean(name, modules.keys()) };
    // A short name may be in a library that only the controller has, so it takes a likeness to call it a slip.
    const meant =
      !listed.includes(UNDESCRIBED) && meantBy(name, [...modules.keys(), ...this.#own().keys(), ...redirects.keys()]);
    return meant ? { hint: `Did you mean '${meant}'?` } : UNDESCRIBED;
  }

  /** Where a redirect leads nowhere, the fault is not in the name that the task has. */
  #ifPresent(name: string, folders: readonly string[], depth = 0): ModuleLookup {
    const lookup = this.#inCollection(name, folders, depth);
    return 'hint' in lookup ? UNDESCRIBED : lookup;
  }

  #inCollection(fullName: string, folders: readonly string[], depth = 0): ModuleLookup {
    const qualified = splitQualifiedName(fullName);
    const folder = qualified && this.#folderOf(qualified.collection, folders);
    if (!folder || depth > MOST_REDIRECTS) return UNDESCRIBED;
    const { files } = this.project;
    const pathOf = (kind: string): string => posix.join(folder, 'plugins', kind, ...qualified.name.split('.'));
    const paths = ['modules', 'action']
      .flatMap((kind) => ['', '.py', '.ps1', '.yml', '.yaml'].map((ending) => pathOf(kind) + ending))
      .filter((path) => files.kind(path) === 'file');
    if (paths.length > 0) return { description: this.#describe(paths, folders) };
    const routes = ['modules', 'action'].map((kind) =>
      at(this.#runtimeOf(folder), 'plugin_routing', kind, qualified.name),
    );
    const moved = routes.map((route) => at(route, 'redirect')).find((name) => typeof name === 'string');
    if (moved) return this.#ifPresent(moved, folders, depth + 1);
    if (routes.some((route) => at(route, 'tombstone')))
      return { hint: `It has been removed from ${qualified.collection}.` };
    const names = files.list(posix.join(folder, 'plugins/modules')).map(stemOf);
    // A folder without modules is no whole copy of the collection.
    return names.length > 0 ? { hint: didYouMean(qualified.name, names) } : UNDESCRIBED;
  }

  #folderOf(collection: string, folders: readonly string[]): string | undefined {
    return findCollection(this.project, collection, folders);
  }

  #runtimeOf(folder: string): Value | undefined {
    if (!this.#runtimes.has(folder))
      this.#runtimes.set(folder, parseDocumentation(this.#text(posix.join(folder, 'meta/runtime.yml'))));
    return this.#runtimes.get(folder);
  }

  /** The files of the project's own modules and action plugins, by name. A role's serve the whole play. */
  #own(): Map<string, string[]> {
    if (this.#ownFiles) return this.#ownFiles;
    const { config, files } = this.project;
    const configured = [...config.get('DEFAULT_MODULE_PATH'), ...config.get('DEFAULT_ACTION_PLUGIN_PATH')]
      .filter((folder) => posix.isAbsolute(folder))
      .flatMap((folder) => filesUnder(files, folder));
    const beside = this.repo.paths.filter((path) =>
      /(?:^|\/)(?:library|action_plugins)\//.test(this.project.relative(path)),
    );
    this.#ownFiles = new Map();
    for (const path of new Set([...configured, ...beside]))
      this.#ownFiles.set(stemOf(path), [...(this.#ownFiles.get(stemOf(path)) ?? []), path]);
    return this.#ownFiles;
  }

  /** @param paths All the files of one name. */
  #describe(paths: readonly string[], folders: readonly string[]): ModuleDescription | undefined {
    const pythons = paths.filter((path) => path.endsWith('.py'));
    const isAction = (path: string): boolean => /^class ActionModule\b/m.test(this.#text(path));
    const [python, other] = pythons.filter((path) => !isAction(path));
    // Of two modules with one name, the play's roles decide which is run.
    if (other && this.#text(other) !== this.#text(python)) return undefined;
    const sidecar = paths.find((path) => /\.ya?ml$/.test(path));
    const description = describeModule(this.#text(python), this.#text(sidecar), (name) =>
      this.#fragment(name, folders),
    );
    if (!description || !pythons.some(isAction)) return description;
    // An action plugin may take options of its own, and supply those that the module requires.
    const options = Object.entries(description.options).map(([name, { aliases }]) => [name, { aliases }]);
    return { ...description, options: Object.fromEntries(options), isOpen: true };
  }

  /** `namespace.collection.file`, perhaps followed by the name of a constant in the file. */
  #fragment(name: string, folders: readonly string[]): Dict | undefined {
    const qualified = splitQualifiedName(name);
    const folder = qualified && this.#folderOf(qualified.collection, folders);
    if (!folder) return undefined;
    const [file, constant = 'DOCUMENTATION'] = qualified.name.split('.');
    const block = blockOf(
      constant.toUpperCase(),
      this.#text(posix.join(folder, 'plugins/doc_fragments', `${file}.py`)),
    );
    return block instanceof Dict ? block : undefined;
  }

  #text(path: string | undefined): string {
    return path === undefined ? '' : searchableText(this.project.files, path);
  }
}
