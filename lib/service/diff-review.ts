import { posix } from 'node:path';
import { CauseFinder } from '../analysis/diff/causes.js';
import { ChangedFiles } from '../analysis/diff/changed-files.js';
import { Changes } from '../analysis/diff/changes.js';
import type { Comparison } from '../analysis/diff/comparison.js';
import { Fingerprints } from '../analysis/diff/fingerprint.js';
import { HostComparison, Regroupings } from '../analysis/diff/hosts.js';
import { PayloadLog } from '../analysis/diff/payload-log.js';
import { compareWalks } from '../analysis/diff/playbook.js';
import { compareSettings } from '../analysis/diff/settings.js';
import { onBoth } from '../analysis/diff/sides.js';
import { Coverage } from '../analysis/diff/uncompared/coverage.js';
import { compareDefinitions } from '../analysis/diff/uncompared/definitions.js';
import { listUncompared, type Survey } from '../analysis/diff/uncompared/list.js';
import { VariableComparison } from '../analysis/diff/variables.js';
import type { Change, DiffSummary, Regrouping, Uncompared } from '../analysis/responses.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { Fleet } from '../hosts/fleet.js';
import { type Target, targetsOf } from '../project/estate/targets.js';
import type { Value } from '../python/values.js';
import { runPlaybook } from '../tasks/flow/playbook.js';
import type { WalkPolicy } from '../tasks/policy.js';
import type { Listener } from '../tasks/run.js';
import type { Backend } from './backend.js';
import type { OpenFleet, OpenSide } from './compilation.js';
import { hostScopes, type ScopeOf, selectHosts, shardOf, withProgress } from './host-scopes.js';
import { newRun } from './operations/plan.js';
import type { Call } from './protocol/call.js';

/** Up to this many hosts, causes are traced in a walk for all, so that what one host sets for another is found. */
const SMALL_FLEET = 10;

export interface DiffAnswer {
  readonly changes: Change<Value>[];
  readonly uncompared: Uncompared[];
  readonly regrouped: Regrouping[];
  readonly summary: DiffSummary;
}

/** One inventory with its limit and extra variables. */
interface Stage {
  readonly comparison: Comparison;
  readonly hosts: readonly string[];
  /** The hosts that only one side has. */
  readonly oneSided: ReadonlySet<string>;
  /** The folders with whose group_vars and host_vars the variables have been compared. */
  readonly folders: Set<string>;
}

/** A source alone does not say which side it is on. */
function onSide<T>(side: 0 | 1, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw side === 0 && error instanceof VarforgeError
      ? error.with({ message: `in the base, ${error.message}` })
      : error;
  }
}

/** Takes one `diff` through its targets. */
export class DiffReview {
  readonly #survey: Survey;
  readonly #changes = new Changes();
  readonly #fingerprints = new Fingerprints();
  readonly #regroupings = new Regroupings();
  readonly #stages = new Map<string, Stage>();
  readonly #summary: DiffSummary = { compared: [], unreached: [] };

  /** @param movedSubmodules Relative to the project. */
  constructor(
    private readonly call: Call<'diff'>,
    private readonly backend: Backend,
    private readonly open: OpenFleet,
    openSide: OpenSide,
    movedSubmodules: readonly string[],
  ) {
    const projects = [onSide(0, () => openSide('base')), openSide()] as const;
    this.#survey = {
      ...{ projects, fleets: [], walks: [], pluginNames: new Set() },
      changedFiles: new ChangedFiles(onBoth(projects, ({ files }) => files)),
      movedSubmodules: movedSubmodules.map((path) => projects[1].resolve(path)),
    };
  }

  answer(): DiffAnswer {
    const targets = this.#targets();
    for (const target of targets) {
      const stage = this.#stageOf(target);
      const { playbook = '' } = target;
      this.#changes.playbook = undefined;
      this.#compareVariables(target, stage, posix.dirname(this.#survey.projects[1].resolve(playbook || 'site.yml')));
      if (targets.length > 1) this.#changes.playbook = playbook;
      if (playbook) this.#comparePlaybook(target, stage, playbook);
    }
    const changes = this.#changes.list();
    const [uncompared, regrouped] = [listUncompared(this.#survey, changes), this.#regroupings.list()];
    return { changes, uncompared, regrouped, summary: this.#summary };
  }

  /** With `all`, a playbook that the change deletes is one too. */
  #targets(): Target[] {
    const { request } = this.call;
    const { projects, changedFiles } = this.#survey;
    const [base, head] = projects;
    const targets = targetsOf(head, request);
    const isGone = (path: string): boolean => /\.ya?ml$/.test(path) && !head.files.kind(path);
    if (!request.all || ![...changedFiles.paths].some(isGone)) return targets;
    try {
      return [...targets, ...targetsOf(base, request).filter(({ playbook = '' }) => isGone(head.resolve(playbook)))];
    } catch (error) {
      if (error instanceof VarforgeError && error.code === 'not-found') return targets;
      throw error;
    }
  }

  /** An inventory that the change adds or deletes has no hosts on the other side. */
  #fleetOf(side: 0 | 1, target: Target, isQuiet = false): Fleet {
    const project = this.#survey.projects[side];
    const present = target.inventory?.filter(
      (source) => source.includes(',') || project.files.kind(project.resolve(source)),
    );
    const inventory = present?.length === 0 ? [','] : present;
    const opening = { target: { ...target, inventory }, ...(isQuiet && { warn: (): void => undefined }) };
    return onSide(side, () => this.open(side === 0 ? 'base' : undefined, opening));
  }

  #stageOf(target: Target): Stage {
    const key = JSON.stringify([target.inventory, target.limit, target.extraVars?.source, target.extraVarsFiles]);
    const known = this.#stages.get(key);
    if (known) return known;
    const fleets = [this.#fleetOf(0, target), this.#fleetOf(1, target)] as const;
    const { changedFiles } = this.#survey;
    const comparison = {
      fleets,
      changedFiles,
      changes: this.#changes,
      causes: new CauseFinder(fleets, changedFiles),
      fingerprints: this.#fingerprints,
    };
    const all = [
      ...new Set(
        fleets
          .toReversed()
          .flatMap((fleet) => selectHosts(fleet, { hosts: fleet.options.limit }).map(({ name }) => name)),
      ),
    ];
    const hosts = shardOf(all, this.call.request.shard);
    const oneSided = new Set(hosts.filter((name) => fleets.some(({ inventory }) => !inventory.host(name))));
    this.#changes.playbook = undefined;
    compareSettings(comparison, hosts);
    const comings = new HostComparison(comparison);
    for (const name of oneSided) comings.add(name);
    this.#regroupings.add(fleets, all);
    const stage = { comparison, hosts, oneSided, folders: new Set<string>() };
    this.#stages.set(key, stage);
    return stage;
  }

  /** Without `play`, a playbook adds only the group_vars and host_vars in its folder. */
  #compareVariables(target: Target, { comparison, hosts, oneSided, folders }: Stage, folder: string): void {
    const { projects, fleets: surveyed, pluginNames } = this.#survey;
    const { play } = this.call.request;
    const hasVariables = projects.some(({ files }) =>
      ['group_vars', 'host_vars'].some((name) => files.kind(`${folder}/${name}`)),
    );
    const key = play !== undefined ? String(target.playbook) : hasVariables ? folder : '';
    if (folders.has(key) || (key === '' && folders.size > 0)) return;
    folders.add(key);
    const fleets = [this.#fleetOf(0, target), this.#fleetOf(1, target)] as const;
    const scopesOf = (fleet: Fleet): ScopeOf => {
      if (play !== undefined) return hostScopes(fleet, { playbook: target.playbook, play });
      fleet.enterFolder(folder);
      return hostScopes(fleet, {});
    };
    const scopes = onBoth(fleets, (fleet, side) => onSide(side, () => scopesOf(fleet)));
    const variables = new VariableComparison({ ...comparison, fleets });
    for (const name of withProgress(hosts, this.backend)) {
      const [before, after] = onBoth(fleets, ({ inventory }) => inventory.host(name));
      if (before && after && !oneSided.has(name))
        variables.compare(name, [onSide(0, () => scopes[0](before)), scopes[1](after)]);
    }
    surveyed.push(...fleets);
    for (const name of variables.pluginNames) pluginNames.add(name);
  }

  #comparePlaybook(target: Target, stage: Stage, playbook: string): void {
    const { projects, changedFiles, walks } = this.#survey;
    const { comparison, oneSided } = stage;
    const path = projects[1].resolve(playbook);
    const log = (side: 0 | 1): PayloadLog => {
      const heard = new PayloadLog(this.#fleetOf(side, target), comparison);
      // A playbook that the change adds or deletes has no payloads on the other side.
      if (projects[side].files.kind(path) || !projects.some(({ files }) => files.kind(path)))
        onSide(side, () => this.#walk(heard.fleet, playbook, heard, heard.fatal, side));
      return heard;
    };
    const after = log(1);
    for (const fault of after.fatal) projects[1].warn(fault.toDiagnostic());
    const coverage = new Coverage(after);
    const extraVarsFiles = [...target.extraVarsFiles, ...(this.call.request.extraVarsFiles ?? [])].map(({ name }) =>
      projects[1].resolve(name),
    );
    const named = { playbook, inventory: target.inventory };
    if (!coverage.mayDifferInBase(changedFiles, extraVarsFiles)) {
      this.#summary.unreached.push(named);
      walks.push([coverage, coverage]);
      return;
    }
    this.#summary.compared.push(named);
    const before = log(0);
    for (const { folder } of after.blindSpots.plays) this.#compareVariables(target, stage, folder);
    compareWalks([before, after], oneSided, comparison, (side, hosts, listener) =>
      this.#walk(this.#narrowed(this.#fleetOf(side, target, true), hosts), playbook, listener, [], 0),
    );
    const coverages = [new Coverage(before), coverage] as const;
    compareDefinitions(coverages, comparison);
    walks.push(coverages);
  }

  #narrowed(fleet: Fleet, hosts: ReadonlySet<string>): Fleet {
    const { session, inventory, facts, options } = fleet;
    if (inventory.hosts.size <= SMALL_FLEET) return fleet;
    return new Fleet(session, inventory, facts, { ...options, limit: `localhost,${[...hosts].join(',')}` });
  }

  /** A fault on a line of the project is noted in `fatal`. Any other fails the request, unless only the base has it. */
  #walk(fleet: Fleet, playbook: string, listener: Listener, fatal: VarforgeError[], side: 0 | 1): void {
    const policy: WalkPolicy = { onFailure: 'go-on', onFatal: (fault) => void fatal.push(fault) };
    try {
      runPlaybook(newRun(this.call, this.backend, fleet, listener, policy), playbook);
    } catch (error) {
      if (!(error instanceof VarforgeError) || error.code === 'limit') throw error;
      if (error.source !== undefined) fatal.push(error);
      else if (side === 1 || error.code !== 'not-found') throw error;
    }
  }
}
