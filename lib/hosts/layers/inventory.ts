import { posix } from 'node:path';
import { ComputedTable, Layer, recipes, Stack, type Tier } from '../../eval/layers.js';
import type { LayerKind } from '../../eval/precedence.js';
import { type Doubt, doubtTable, needsOf } from '../../eval/unknown/doubts.js';
import { Unknown } from '../../formats/source-values.js';
import { type Group, type Host, type Inventory, shortName } from '../../project/inventory/index.js';
import type { Project } from '../../project/project.js';
import { isSopsFile } from '../../project/sops.js';
import { type VarsKind, varsFilesFor } from '../../project/vars-folders.js';
import { compareText } from '../../python/code-points.js';
import type { VarsPlugins } from './vars-plugins.js';

interface Member {
  readonly host: Host;
  readonly groupNames: () => string[] | Unknown;
}

const HOST_MAGIC = recipes<Member>({
  inventory_file: ({ host }) => (host.implicit ? undefined : (host.inventoryFile ?? null)),
  inventory_dir: ({ host }) => (host.implicit ? undefined : (host.inventoryDir ?? null)),
  inventory_hostname: ({ host }) => host.name,
  inventory_hostname_short: ({ host }) => shortName(host),
  group_names: ({ groupNames }) => groupNames(),
});

/** The folders in which group_vars and host_vars are sought, weakest first. */
export interface VarsFolders {
  readonly inventory: readonly string[];
  readonly playbook: readonly string[];
}

/** The layers that come from the inventory and the files beside it. Hosts with the same groups share theirs. */
export class InventoryLayers {
  readonly #byLineage = new Map<readonly Group[], { stack: Stack; names: string[] }>();
  readonly #sopsLayers = new Set<Layer>();
  readonly #fileLayers = new Map<string, Layer[]>();

  constructor(
    private readonly project: Project,
    private readonly inventory: Inventory,
    private readonly folders: VarsFolders,
    private readonly plugins?: VarsPlugins,
  ) {}

  /** @param doubts The groups that the host may have joined. */
  tiersOf(host: Host, doubts: readonly Doubt[]): [groups: Tier, ...own: Tier[]] {
    const groups = this.inventory.groupsOf(host);
    const { stack, names } = this.#lineage(groups);
    const groupNames = (): string[] | Unknown => (doubts.length > 0 ? new Unknown(needsOf(doubts)) : names);
    return [
      stack,
      ...(doubts.length > 0 ? [this.#doubtfulLayer(doubts, groups)] : []),
      ...(host.variables.size > 0 ? [new Layer('inventory-host', host.variables)] : []),
      Layer.inert('inventory-host', new ComputedTable(HOST_MAGIC, { host, groupNames }), 'magic variables'),
      ...this.#hostFiles('inventory-host-vars', this.folders.inventory, host),
      ...this.#hostFiles('playbook-host-vars', this.folders.playbook, host),
    ];
  }

  #lineage(groups: readonly Group[]): { stack: Stack; names: string[] } {
    let shared = this.#byLineage.get(groups);
    if (!shared) {
      const names = groups.flatMap(({ name }) => (name === 'all' ? [] : name));
      const layers = this.project.config.get('VARIABLE_PRECEDENCE').flatMap((stage) => {
        return this.#stage(stage, stage.startsWith('all_') ? ['all'] : names);
      });
      shared = { stack: new Stack(layers), names: names.toSorted(compareText) };
      this.#byLineage.set(groups, shared);
    }
    return shared;
  }

  /** One entry of the `precedence` setting. */
  #stage(stage: string, names: readonly string[]): Layer[] {
    if (stage.endsWith('_plugins_inventory')) return this.#groupFiles(this.folders.inventory, names, 'inventory');
    if (stage.endsWith('_plugins_play')) return this.#groupFiles(this.folders.playbook, names, 'playbook');
    return names.flatMap((name) => {
      const variables = this.inventory.groups.get(name)?.variables;
      return variables?.size ? new Layer('groups', variables, `inventory group vars (${name})`) : [];
    });
  }

  #groupFiles(folders: readonly string[], names: readonly string[], side: string): Layer[] {
    return folders.flatMap((folder) => {
      const files = names.flatMap((name) => {
        const key = JSON.stringify([side, folder, name]);
        const layers =
          this.#fileLayers.get(key) ??
          this.#files('groups', folder, 'group_vars', name, `${side} group_vars (${name})`);
        this.#fileLayers.set(key, layers);
        return layers;
      });
      // The sops plugin goes through all the groups after the usual one has.
      files.sort((one, other) => Number(this.#sopsLayers.has(one)) - Number(this.#sopsLayers.has(other)));
      if (!this.plugins) return files;
      return this.plugins.layers(
        'groups',
        folder,
        names.flatMap((name) => this.inventory.groups.get(name) ?? []),
        files,
      );
    });
  }

  #hostFiles(kind: LayerKind, folders: readonly string[], host: Host): Layer[] {
    const layers: Layer[] = [];
    for (const folder of folders) {
      const files = this.#files(kind, folder, 'host_vars', host.name);
      layers.push(...(this.plugins?.layers(kind, folder, [host], files) ?? files));
    }
    return layers;
  }

  #files(kind: LayerKind, folder: string, varsKind: VarsKind, name: string, label?: string): Layer[] {
    return varsFilesFor(this.project, folder, varsKind, name).map((path) => {
      const layer = new Layer(kind, this.project.loadVariables(path), label);
      if (isSopsFile(path, this.project.config)) this.#sopsLayers.add(layer);
      return layer;
    });
  }

  /** Makes unknown every variable of a group that the host may have joined. */
  #doubtfulLayer(doubts: readonly Doubt[], joined: readonly Group[]): Layer {
    const stems = [...this.folders.inventory, ...this.folders.playbook]
      .flatMap((folder) => this.project.files.list(`${folder}/group_vars`))
      .flatMap((entry) => [entry, posix.parse(entry).name]);
    const candidates = [...new Set([...this.inventory.groups.keys(), ...stems])];
    const overVariables = doubts.map(({ covers, needs }) => {
      const names = candidates.filter(covers).flatMap((name) => this.#withAncestors(name));
      const fresh = names.filter((name) => !joined.some((group) => group.name === name));
      const stack = new Stack(
        ['inventory', '_plugins_inventory', '_plugins_play'].flatMap((stage) => this.#stage(stage, fresh)),
      );
      return { covers: (name: string) => stack.get(name) !== undefined, needs, stack };
    });
    const keys = (): string[] => overVariables.flatMap(({ stack }) => stack.keys());
    return new Layer('groups', { get: doubtTable(overVariables).get, keys }, 'a group that a deferred task may add');
  }

  #withAncestors(name: string): string[] {
    const parents = [...(this.inventory.groups.get(name)?.parents ?? [])];
    return [name, ...parents.flatMap((parent) => this.#withAncestors(parent.name))];
  }
}
