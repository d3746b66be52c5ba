import type { Need } from '../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS } from '../diagnostics/unknown.js';
import { ComputedTable, inPrecedenceOrder, Layer, Stack, type Tier } from '../eval/layers.js';
import type { Place } from '../eval/resolver.js';
import { Scope } from '../eval/scope.js';
import type { Session } from '../eval/session.js';
import { OwnNames } from '../eval/sharing/own-names.js';
import { SharedTiers } from '../eval/sharing/shared-tiers.js';
import { type Doubt, Incomplete } from '../eval/unknown/doubts.js';
import type { ControllerWrite } from '../formats/unopened-files.js';
import type { ReadonlyDefinitions } from '../project/definitions.js';
import { definitionOf, Unopened } from '../project/definitions.js';
import type { Host, Inventory } from '../project/inventory/index.js';
import type { Value } from '../python/values.js';
import { gatheringDoubt, type HostFacts, mayBeGathered } from './host-facts.js';
import { GrowingLayer, type HostState } from './host-state.js';
import { HostVars } from './hostvars.js';
import { factTiers } from './layers/facts.js';
import { InventoryLayers } from './layers/inventory.js';
import { VarsPlugins } from './layers/vars-plugins.js';
import { type Machine, machineOf } from './machine.js';
import { controllerPython, RUN_MAGIC } from './magic/run.js';

/** The facts that a request starts with. */
export interface FactSupply {
  /** @param machine It is called only if the cache has anything under the host's name. */
  factsOf(host: string, machine: () => Machine): HostFacts;
  /** False if no host starts with a fact of this name. */
  mayHave(name: string): boolean;
}

export interface RunOptions {
  readonly extraVariables: ReadonlyDefinitions;
  readonly limit: string | undefined;
  readonly tags: readonly string[];
  readonly skipTags: readonly string[];
}

/** Each remembers every name that it was asked for, and every host may have groups of its own. */
const KEPT_SHARED_TIERS = 500;

/** All that belongs to one host. */
export interface HostTiers {
  /** Hosts with the same groups have the same. */
  readonly groups: Tier;
  readonly own: readonly Tier[];
}

/** The hosts of one request, with all that has happened to their variables so far. */
export class Fleet {
  /** Hosts that a deferred task may have added. */
  readonly hostDoubts: Doubt[] = [];
  /** Groups that a deferred task may have added to. */
  readonly groupDoubts: Doubt[] = [];
  readonly #states = new Map<string, HostState>();
  readonly #hostTiers = new Map<Host, HostTiers>();
  readonly ownNames = new OwnNames((name) => this.facts.mayHave(name) || mayBeGathered(name));
  /** Those of scopes outside any play, by the tier of their groups. */
  #sharedTiers = new Map<Tier, SharedTiers>();
  #varsPluginCount = 0;
  readonly #strangers = new Map<string, Host>();
  #inventory: Inventory;
  #ownsInventory = false;
  #expectsGathering = false;
  #localhostName: string | undefined;
  #playbookFolders: readonly string[];
  #layers: InventoryLayers | undefined;
  #runTier: Tier | undefined;
  #hostvars: Layer | undefined;

  constructor(
    readonly session: Session,
    inventory: Inventory,
    readonly facts: FactSupply,
    readonly options: RunOptions,
  ) {
    this.#inventory = inventory;
    this.#playbookFolders = [session.project.files.root];
  }

  get inventory(): Inventory {
    return this.#inventory;
  }

  /** `playbook_dir`. */
  get playbookFolder(): string {
    return this.#playbookFolders[0] as string;
  }

  enterFolder(folder: string): void {
    if (folder === this.playbookFolder) return;
    this.#playbookFolders = [folder];
    this.#forgetInventory();
  }

  /** The inventory may be shared with other requests, so the first change copies it. Hosts are known by name. */
  changeInventory(change: (inventory: Inventory) => void): void {
    if (!this.#ownsInventory) this.#inventory = this.#inventory.copy();
    this.#ownsInventory = true;
    change(this.#inventory);
    this.#inventory.reconcile();
    this.#forgetInventory();
  }

  /** Every name of the implicit localhost leads to one host, once a play has had it. */
  host(name: string): Host | undefined {
    const host = this.#inventory.host(name);
    return host?.implicit && this.#localhostName ? this.#inventory.host(this.#localhostName) : host;
  }

  /** What a host that a pattern has matched is called in a play. The implicit localhost keeps its first name. */
  nameInPlay({ name, implicit }: Host): string {
    if (!implicit) return name;
    if (this.#localhostName === undefined) this.#hostvars = undefined;
    this.#localhostName ??= name;
    return this.#localhostName;
  }

  stateOf(host: string): Readonly<HostState> {
    let state = this.#states.get(host);
    if (!state) {
      const start = this.facts.factsOf(host, () => this.machineOf(host));
      const facts = this.#expectsGathering ? start.awaiting(gatheringDoubt([{ kind: 'facts', host }])) : start;
      state = { facts, included: undefined, assigned: undefined, groupDoubts: [] };
      this.#states.set(host, state);
    }
    return state;
  }

  changeState(name: string, changes: Partial<HostState>): void {
    Object.assign(this.stateOf(name), changes);
    const host = this.#inventory.host(name) ?? this.#strangers.get(name);
    if (host) this.#hostTiers.delete(host);
    this.#hostvars = undefined;
  }

  /** Drops the values in `hostvars`, which otherwise last until a host changes. */
  forgetEvaluations(): void {
    this.#hostvars = undefined;
  }

  /** The layer of `include_vars`, or that of `set_fact` and `register`, for a change to it. */
  layerToChange(host: string, kind: 'include-vars' | 'set-fact'): GrowingLayer {
    const field = kind === 'set-fact' ? 'assigned' : 'included';
    this.#hostvars = undefined;
    const layer = this.stateOf(host)[field] ?? new GrowingLayer(kind);
    if (!this.stateOf(host)[field]) this.changeState(host, { [field]: layer });
    return layer;
  }

  /**
   * A deferred task may have put hosts into the groups that `doubt` covers.
   * @param members The known hosts that may have joined them.
   * @param newHosts The hosts that it may have added to the inventory.
   */
  doubtGroups(doubt: Doubt, members: readonly string[], newHosts: Doubt | undefined): void {
    this.groupDoubts.push(doubt);
    if (newHosts) this.hostDoubts.push(newHosts);
    for (const member of members)
      this.changeState(member, { groupDoubts: [...this.stateOf(member).groupDoubts, doubt] });
    this.#runTier = this.#hostvars = undefined;
  }

  /** What decides whether a host is still in the run, and what has been set for it, past an unopened source. */
  provisoOf(host: string): readonly Need[] {
    return mergeNeeds(this.session.proviso.flow, this.stateOf(host).assigned?.provisoFor(undefined) ?? NO_NEEDS);
  }

  /** A task may write files on the controller, so what was read from them is read again. */
  noteWrite(write: ControllerWrite): void {
    if (!this.session.project.unopened.noteWrite(write)) return;
    this.session.shared?.forget();
    this.#sharedTiers = new Map();
    this.#hostvars = undefined;
  }

  /** The `groups` variable. */
  groups(): Value {
    const members = this.#inventory.groupMembers();
    return this.groupDoubts.length === 0 ? members : new Incomplete(members, [...this.groupDoubts]);
  }

  /** A delegate that the inventory does not have. */
  stranger(name: string): Host {
    const host = this.#strangers.get(name) ?? {
      name,
      variables: new Map(),
      implicit: true,
      inventoryFile: undefined,
      inventoryDir: undefined,
      groups: [],
    };
    this.#strangers.set(name, host);
    return host;
  }

  /** Outside a walk nothing gathers, so a fact that a host lacks is unknown. Call it before any scope is made. */
  expectGathering(): void {
    this.#expectsGathering = true;
  }

  /** Which machine the host is, as its inventory and the extra variables say. */
  machineOf(name: string): Machine {
    const host = this.#inventory.host(name) ?? this.stranger(name);
    return machineOf(host, this.placeOf(name), [...this.#inventoryLayers().tiersOf(host, []), this.runTier()]);
  }

  /** What `hostvars` shows of a host. `hostvars` itself is not defined in it (hostvars-other-scope). */
  inventoryScope(host: Host): Scope {
    return this.#scopeOf(host, []);
  }

  /** A host outside any play. */
  hostScope(host: Host): Scope {
    return this.#scopeOf(host, [this.hostvarsTier()]);
  }

  #scopeOf(host: Host, more: readonly Tier[]): Scope {
    const { groups, own } = this.tiersOf(host);
    const run = this.runTier();
    let shared = this.#sharedTiers.get(groups);
    if (!shared) {
      shared = new SharedTiers([groups, run], this.ownNames);
      if (this.#sharedTiers.size >= KEPT_SHARED_TIERS) this.#sharedTiers.clear();
      this.#sharedTiers.set(groups, shared);
    }
    return new Scope(this.placeOf(host.name), [...own, ...more], shared);
  }

  placeOf(host: string | undefined, searchPath: readonly string[] = this.#playbookFolders): Place {
    return { session: this.session, inventory: this.#inventory, host, searchPath };
  }

  /** Extra variables, and the magic ones that every play has. */
  runTier(): Tier {
    if (!this.#runTier) {
      this.#sharedTiers = new Map();
      this.#runTier = new Stack([
        new Layer('extra-vars', this.options.extraVariables),
        Layer.inert('magic', new ComputedTable(RUN_MAGIC, this)),
      ]);
    }

    return this.#runTier;
  }

  hostvarsTier(): Tier {
    this.#hostvars ??= Layer.inert('magic', new Map([['hostvars', definitionOf(new HostVars(this))]]));
    return this.#hostvars;
  }

  tiersOf(host: Host): HostTiers {
    const { varsPlugins } = this.session.plugins;
    // A role may have brought another.
    if (varsPlugins.length !== this.#varsPluginCount) this.#forgetInventory();
    this.#varsPluginCount = varsPlugins.length;
    let tiers = this.#hostTiers.get(host);
    if (!tiers) {
      tiers = this.#makeTiers(host);
      this.#hostTiers.set(host, tiers);
    }
    return tiers;
  }

  #makeTiers(host: Host): HostTiers {
    const { project } = this.session;
    const { facts, included, assigned, groupDoubts } = this.stateOf(host.name);
    const [groups, ...tiers] = this.#inventoryLayers().tiersOf(host, groupDoubts);
    if (host.implicit && host.variables.has('ansible_connection')) {
      const python = new Map([['ansible_python_interpreter', { raw: controllerPython(this.session) }]]);
      tiers.push(Layer.inert('inventory-host', python));
    }
    tiers.push(...factTiers(facts, project.config.get('INJECT_FACTS_AS_VARS')));
    const { varsPlugins } = this.session.plugins;
    if (varsPlugins.length > 0 && !project.files.installation?.ansible) {
      tiers.push(new Layer('playbook-host-vars', new Unopened(varsPlugins), 'vars plugins'));
    }
    if (included) tiers.push(included);
    if (assigned) tiers.push(assigned);
    return { groups, own: inPrecedenceOrder(tiers) };
  }

  #inventoryLayers(): InventoryLayers {
    const { session } = this;
    const folders = { inventory: this.#inventory.sourceFolders, playbook: this.#playbookFolders };
    this.#layers ??= new InventoryLayers(
      session.project,
      this.#inventory,
      folders,
      session.project.files.installation?.ansible && new VarsPlugins(session),
    );
    return this.#layers;
  }

  #forgetInventory(): void {
    this.#layers = this.#runTier = this.#hostvars = undefined;
    this.#hostTiers.clear();
  }
}
