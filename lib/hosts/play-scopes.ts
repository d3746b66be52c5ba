import { ComputedTable, Layer, Stack, stacked, type Tier } from '../eval/layers.js';
import { RANKS } from '../eval/precedence.js';
import { Scope } from '../eval/scope.js';
import { SharedTiers } from '../eval/sharing/shared-tiers.js';
import type { Host } from '../project/inventory/index.js';
import type { Inherited, RoleUse } from '../project/playbook/inheritance.js';
import type { Play } from '../project/playbook/play.js';
import type { Fleet, HostTiers } from './fleet.js';
import { roleDefaultLayers, roleParameterLayers, roleVariableLayers } from './layers/roles.js';
import { hasTemplatedVarsFiles, loadVarsFiles, type VarsFiles } from './layers/vars-files.js';
import { PLAY_MAGIC, ROLE_MAGIC, ROSTER_MAGIC, type Roster, TASK_ROSTER_MAGIC } from './magic/play.js';
import { taskMagic } from './magic/task.js';

/** What all hosts share at one point of a play. */
interface Setting {
  readonly tiers: readonly Tier[];
  readonly searchPath: readonly string[];
}

interface LoadedFiles extends VarsFiles {
  readonly tiers: readonly Tier[];
  /** What the names were evaluated over. */
  readonly basis: HostTiers | undefined;
}

/** The shared tiers of the scopes that were made last, by the tier of their groups. */
interface Point {
  readonly setting: Setting;
  readonly magic: Tier;
  readonly hostvars: Tier;
  readonly byGroups: Map<Tier | undefined, SharedTiers>;
}

/** Makes the scopes of one play. */
export class PlayScopes {
  readonly #varsFiles = new Map<string | undefined, LoadedFiles>();
  readonly #filesVary: boolean;
  #settings = new WeakMap<Inherited, Setting>();
  #roleTiers = new Map<RoleUse | undefined, readonly Tier[]>();
  #roleCount = -1;
  #point: Point | undefined;
  #roster: readonly Layer[] = [];
  #magic: { run: Tier; inTask: boolean; tier: Tier } | undefined;

  constructor(
    readonly fleet: Fleet,
    readonly play: Play,
  ) {
    this.#filesVary = hasTemplatedVarsFiles(play);
  }

  /** Call it again whenever the roster has changed. */
  setRoster(roster: Roster): void {
    this.#roster = [ROSTER_MAGIC, TASK_ROSTER_MAGIC].map((magic) =>
      Layer.inert('magic', new ComputedTable(magic, roster)),
    );
    this.#magic = undefined;
  }

  /**
   * @param host Absent for what Ansible evaluates once for all hosts.
   * @param inherited A task's place in the play. Absent for the play itself.
   * @param more Further tiers, such as a loop's.
   */
  scope(host: Host | undefined, inherited?: Inherited, more: readonly Tier[] = []): Scope {
    const { fleet } = this;
    const setting = this.#setting(inherited ?? this.play.inherited);
    const files = this.#files(host);
    if (files.undefinedName && host && inherited && fleet.stateOf(host.name).facts.isGathered)
      throw files.undefinedName;
    const ofHost = host && fleet.tiersOf(host);
    const shared = this.#sharedTiers(setting, this.#magicTier(inherited !== undefined), ofHost?.groups, files);
    const own = [...(ofHost?.own ?? []), ...(this.#filesVary ? files.tiers : []), ...more];
    return new Scope(fleet.placeOf(host?.name, setting.searchPath), own, shared);
  }

  #sharedTiers(setting: Setting, magic: Tier, groups: Tier | undefined, files: LoadedFiles): SharedTiers {
    const hostvars = this.fleet.hostvarsTier();
    if (this.#point?.setting !== setting || this.#point.magic !== magic || this.#point.hostvars !== hostvars)
      this.#point = { setting, magic, hostvars, byGroups: new Map() };
    let shared = this.#point.byGroups.get(groups);
    if (!shared) {
      const ofPlay = [...(this.#filesVary ? [] : files.tiers), ...setting.tiers, magic, hostvars];
      shared = new SharedTiers(groups ? [groups, ...ofPlay] : ofPlay, this.fleet.ownNames);
      this.#point.byGroups.set(groups, shared);
    }
    return shared;
  }

  #magicTier(inTask: boolean): Tier {
    const run = this.fleet.runTier();
    if (this.#magic?.run !== run || this.#magic.inTask !== inTask) {
      const play = Layer.inert('magic', new ComputedTable(PLAY_MAGIC, this.play));
      this.#magic = { run, inTask, tier: new Stack([...run.layers, play, ...this.#roster.slice(0, inTask ? 2 : 1)]) };
    }
    return this.#magic.tier;
  }

  #setting(inherited: Inherited): Setting {
    // An included role may export its variables to the rest of the play.
    if (this.#roleCount !== this.play.roles.length) {
      this.#roleCount = this.play.roles.length;
      this.#settings = new WeakMap();
      this.#roleTiers = new Map();
      this.#magic = undefined;
    }
    let setting = this.#settings.get(inherited);
    if (!setting) {
      setting = this.#makeSetting(inherited);
      this.#settings.set(inherited, setting);
    }
    return setting;
  }

  #makeSetting(inherited: Inherited): Setting {
    const { roleUse, variables, folders } = inherited;
    const scoped = variables.map(({ kind, definitions }) => new Layer(kind, definitions));
    const isParameter = ({ kind }: Layer): boolean => kind === 'include-params';
    // An include's variables are its tasks' own too, which shows only where dictionaries merge (hash-merge-within-a-task).
    const ofTask = this.fleet.session.mergesHashes
      ? scoped.map((layer) => (isParameter(layer) ? new Layer('block-vars', layer) : layer))
      : scoped.filter((layer) => !isParameter(layer));
    const roles = roleUse ? [roleUse.role, ...roleUse.chain.toReversed()].map(({ path }) => path) : [];
    const searchPath = [...new Set([...roles, folders[0] as string, this.play.folder])];
    return {
      tiers: [
        ...stacked(this.play.variables.flatMap((table) => (table.size > 0 ? new Layer('play-vars', table) : []))),
        ...this.#tiersOfRole(roleUse),
        ...stacked(ofTask),
        ...stacked(scoped.filter(isParameter)),
        ...(inherited === this.play.inherited ? [] : [taskMagic(inherited, this.play.inherited, searchPath)]),
      ],
      searchPath,
    };
  }

  #tiersOfRole(use: RoleUse | undefined): readonly Tier[] {
    const { roles } = this.play;
    const tiers = this.#roleTiers.get(use) ?? [
      ...stacked(roleDefaultLayers(roles, use)),
      ...stacked(roleVariableLayers(roles, use)),
      ...stacked(roleParameterLayers(use)),
      ...(use ? [Layer.inert('magic', new ComputedTable(ROLE_MAGIC, use))] : []),
    ];
    this.#roleTiers.set(use, tiers);
    return tiers;
  }

  #files(forHost: Host | undefined): LoadedFiles {
    const { fleet, play } = this;
    const host = this.#filesVary ? forHost : undefined;
    const basis = host && fleet.tiersOf(host);
    const known = this.#varsFiles.get(host?.name);
    if (known && known.basis === basis) return known;

    // The names see facts, but nothing that ranks between these files and the extra variables.
    const weaker = [...(basis ? [basis.groups, ...basis.own] : []), ...this.#setting(play.inherited).tiers].filter(
      (tier) => tier.rank < RANKS['vars-files'],
    );
    const files = loadVarsFiles(play, new Scope(fleet.placeOf(host?.name), [...weaker, this.#magicTier(false)]));
    if (host && files.undefinedName) fleet.session.project.warn(files.undefinedName.toDiagnostic());
    const loaded = { ...files, tiers: stacked(files.layers), basis };
    this.#varsFiles.set(host?.name, loaded);
    return loaded;
  }
}
