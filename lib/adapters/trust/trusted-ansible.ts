import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { LRUCache } from 'lru-cache';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Limits } from '../../diagnostics/limits.js';
import { variableOf } from '../../formats/ansible-settings.js';
import type { PluginCall, PluginFolders, PluginResult, TrustedAnsible } from '../../formats/installation.js';
import { isInside, type ProjectFiles } from '../../formats/project-files.js';
import type { LocalInstallation } from '../installation/local-installation.js';
import { copyProject } from './copy-project.js';
import type { AnsibleStart } from './launch.js';
import { listInventory } from './list-inventory.js';
import { PluginCalls } from './plugin-calls.js';
import { PluginProcess, type Translation } from './plugin-process.js';

/** The setting that names more folders of each kind. */
const SEARCH_PATHS = {
  filter_plugins: 'DEFAULT_FILTER_PLUGIN_PATH',
  test_plugins: 'DEFAULT_TEST_PLUGIN_PATH',
  lookup_plugins: 'DEFAULT_LOOKUP_PLUGIN_PATH',
  vars_plugins: 'DEFAULT_VARS_PLUGIN_PATH',
  inventory_plugins: 'DEFAULT_INVENTORY_PLUGIN_PATH',
  collections: 'COLLECTIONS_PATHS',
} as const;

const KEPT_PROCESSES = 4;
const IDLE_MILLISECONDS = 5 * 60_000;

interface Running {
  readonly process: PluginProcess;
  readonly beside: readonly string[];
}

/** Requests share a process for as long as they would start it alike. */
const running = new LRUCache<string, Running>({
  max: KEPT_PROCESSES,
  ttl: IDLE_MILLISECONDS,
  ttlAutopurge: true,
  updateAgeOnGet: true,
  dispose: ({ process }) => process.close(),
});

export interface TrustedProject {
  /** The project's own files. */
  readonly own: ProjectFiles;
  /** If they are those of a git revision, and not of the work tree. */
  readonly revision: string | undefined;
  readonly installation: LocalInstallation;
  readonly vaultPasswords: readonly string[];
  readonly limits: Limits;
}

/** The caller's Ansible, for one project in one request. Nothing is started until something needs it. */
export class CallersAnsible implements TrustedAnsible {
  readonly place: string;
  readonly #calls: PluginCalls;
  #folder: string | undefined;
  #key: string | undefined;
  #startFailure: unknown;

  constructor(private readonly project: TrustedProject) {
    this.place = JSON.stringify([project.installation.directory, project.revision]);
    this.#calls = new PluginCalls(project.limits);
  }

  async listInventory(source: string, expected: Uint8Array): Promise<string> {
    const path = this.#onDisk(source);
    if (!existsSync(path) || !readFileSync(path).equals(expected)) {
      throw new VarforgeError('unsupported', 'Ansible is given only inventory sources that are on disk');
    }
    const beside = ['inventory_plugins', 'collections'].map((name) => `${this.project.own.root}/${name}`);
    return this.#translation().inward(await listInventory(this.#start(beside), path, this.project.limits));
  }

  call(call: PluginCall, folders: PluginFolders): PluginResult {
    return this.#calls.call(this.#process(folders.beside), call, folders.playbook);
  }

  /** Ansible learns of plugin folders as it starts, so a role that brings new ones means a new start. */
  #process(beside: readonly string[]): PluginProcess {
    if (this.#startFailure) throw this.#startFailure;
    this.#key ??= createHash('sha256')
      .update(JSON.stringify([this.project.own.root, this.#start([]), this.project.installation.config.signature]))
      .digest('hex');
    const known = running.get(this.#key);
    const agrees = known?.beside.every((folder, index) => folder === (beside[index] ?? folder));
    if (known && agrees && known.beside.length >= beside.length && !known.process.isClosed) return known.process;
    try {
      const process = new PluginProcess(this.#start(beside), this.#translation());
      running.set(this.#key, { process, beside: [...beside] });
      return process;
    } catch (error) {
      this.#startFailure = error;
      throw error;
    }
  }

  #start(beside: readonly string[]): AnsibleStart {
    const { installation, vaultPasswords } = this.project;
    const { directory, config } = installation;
    const moved = (path: string): string =>
      isInside(directory, path) ? this.#diskRoot() + path.slice(directory.length) : path;
    const paths = Object.entries(SEARCH_PATHS).map(([name, setting]) => [
      variableOf(setting),
      [
        ...beside.filter((folder) => basename(folder) === name).map((folder) => this.#onDisk(folder)),
        ...config.get(setting).map(moved),
      ],
    ]);
    return {
      directory: this.#diskRoot(),
      env: { ...Object.fromEntries(config.env), ...(config.path && { ANSIBLE_CONFIG: moved(config.path) }) },
      vaultPasswords,
      enabled: config.get('INVENTORY_ENABLED'),
      paths: Object.fromEntries(paths),
    };
  }

  #diskRoot(): string {
    const { own, revision, installation } = this.project;
    this.#folder ??= revision === undefined ? installation.directory : copyProject(own, installation.directory);
    return this.#folder;
  }

  #onDisk(path: string): string {
    const { root } = this.project.own;
    return (
      this.project.installation.unmounted(path) ??
      (isInside(root, path) ? this.#diskRoot() + path.slice(root.length) : path)
    );
  }

  #translation(): Translation {
    const [root, folder] = [this.project.own.root, this.#diskRoot()].map((path) =>
      JSON.stringify(path).slice(1, -1),
    ) as [string, string];
    if (root === folder) return { outward: String, inward: String };
    return {
      outward: (line) => line.replaceAll(`"${root}/`, () => `"${folder}/`).replaceAll(`"${root}"`, () => `"${folder}"`),
      inward: (line) => line.replaceAll(folder, () => root),
    };
  }
}
