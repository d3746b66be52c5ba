import { posix } from 'node:path';
import { splitSource } from '../../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../../diagnostics/errors.js';
import { UnknownValue } from '../../../diagnostics/unknown.js';
import { isInside } from '../../../formats/project-files.js';
import { isVault } from '../../../formats/vault.js';
import type { Fleet } from '../../../hosts/fleet.js';
import type { Project } from '../../../project/project.js';
import type { Value } from '../../../python/values.js';
import type { Change, Uncompared } from '../../responses.js';
import type { BlindSpot } from '../blind-spots.js';
import { bytesOf, type ChangedFiles } from '../changed-files.js';
import type { Sides } from '../sides.js';
import { writtenJson, writtenWhole } from '../written-task.js';
import type { Coverage } from './coverage.js';
import { isPlaybook, PROVISIONAL, type Reach, reachesOf, whyUnevaluated } from './file-reach.js';
import { PluginUse } from './plugins.js';
import { changedRequirements } from './requirements.js';
import { writtenJinjaOf } from './words.js';

const OF_A_PLAY = /(?:^|\/)(?:tasks|handlers|templates|files|vars|defaults|meta)\//;
const NOT_OF_A_PLAY = /(?:^|\/)(?:\.[^/]+|molecule|tests?|docs?)\//;
const INVENTORY_VARIABLES = /\/(?:group|host)_vars\//;

/** Everything that a diff has looked at, for all its inventories and playbooks. */
export interface Survey {
  readonly projects: Sides<Project>;
  readonly changedFiles: ChangedFiles;
  /** Those whose variables were compared. */
  readonly fleets: Fleet[];
  /** For each playbook. A base that did not need a walk is the same as the other side. */
  readonly walks: Sides<Coverage>[];
  /** The plugins that the inventory's variables wait for. */
  readonly pluginNames: Set<string>;
  /** The folders of the submodules that point at another commit. */
  readonly movedSubmodules: readonly string[];
}

function unlessUnopened<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof VarforgeError || error instanceof UnknownValue) return undefined;
    throw error;
  }
}

/** Lists each changed thing that may reach a host, and that no change accounts for. */
class UncomparedList {
  readonly #entries = new Map<string, { reason: string; path: string; hosts: Set<string> | undefined }>();
  readonly #coverages: readonly Coverage[];
  readonly #read: ReadonlySet<string>;
  /** The lines that the changes stand on or are traced to. */
  readonly #shownLines: ReadonlySet<string>;
  readonly #shownFiles: ReadonlySet<string>;
  readonly #plugins: PluginUse;
  #reaches: Reach[] | undefined;

  constructor(
    private readonly survey: Survey,
    changes: readonly Change<Value>[],
  ) {
    const { projects, fleets, walks, pluginNames } = survey;
    const [, project] = projects;
    this.#coverages = [...new Set(walks.flat())];
    const ofVariables = fleets.flatMap(({ session }) =>
      [...session.project.pathsRead].map((path) => session.project.files.realPath(path)),
    );
    this.#read = new Set([...ofVariables, ...this.#coverages.flatMap(({ paths }) => [...paths])]);
    this.#shownLines = new Set(
      changes.flatMap(({ source, causes }) => [source ?? [], causes.map((cause) => cause.source)].flat()),
    );
    const causes = new Set(changes.flatMap((change) => change.causes.map(({ source }) => source)));
    this.#shownFiles = new Set(
      Array.from(causes, (source) => project.files.realPath(project.resolve(splitSource(source).path))),
    );
    this.#plugins = new PluginUse(projects, this.#coverages, pluginNames);
  }

  list(): Uncompared[] {
    const { changedFiles, movedSubmodules, walks } = this.survey;
    for (const folder of new Set(this.#coverages.flatMap(({ roles }) => roles.map(({ path }) => path))))
      changedFiles.searchAlso(folder);
    for (const path of changedFiles.paths) for (const each of this.#ofFile(path)) this.#add(path, each);
    for (const path of movedSubmodules) this.#addSubmodule(path);
    for (const sides of walks) if (sides[0] !== sides[1]) this.#addUnsureTasks(sides);
    for (const path of this.#coverages.flatMap(({ unreadable }) => [...unreadable]))
      this.#add(path, { reason: 'a task sends it, and it is too large or too private to be read' });
    return Array.from(this.#entries.values(), ({ reason, path, hosts }) => ({
      reason,
      path,
      hosts: hosts && [...hosts],
    }));
  }

  #add(absolute: string, { reason, hosts }: { reason: string; hosts?: Iterable<string> | undefined }): void {
    const path = this.survey.projects[1].relative(absolute);
    const entry = this.#entries.get(`${path} ${reason}`) ?? { reason, path, hosts: hosts && new Set<string>() };
    this.#entries.set(`${path} ${reason}`, entry);
    for (const host of hosts ?? []) entry.hosts?.add(host);
  }

  #ofFile(path: string): Uncompared[] {
    const { projects } = this.survey;
    const sealed = this.#whySealed(path);
    if (sealed) return [{ reason: sealed }];
    const plugin = this.#plugins.of(path);
    if (plugin) return [plugin];
    const required = changedRequirements(path, projects, this.#coverages);
    if (required.length > 0) return required;
    if (this.#shownFiles.has(path) || this.#hasSameData(path)) return [];
    const reason = this.#whyUnwalked(path);
    if (reason) return [{ reason }];
    const reaches = this.#allReaches().filter(
      (reach) => (reach.despiteReading || !this.#read.has(path)) && reach.covers(path),
    );
    return reaches.slice(0, 1).map(({ reason }) => ({ reason, hosts: reaches.flatMap(({ hosts }) => [...hosts]) }));
  }

  #whySealed(path: string): string | undefined {
    const { projects, fleets } = this.survey;
    const isSource = fleets.some(
      ({ inventory }) => inventory.unopened.length > 0 && inventory.sources.some((source) => isInside(source, path)),
    );
    if (!isSource && !this.#read.has(path)) return undefined;
    if (/\.sops\.(?:ya?ml|json)$/.test(path)) return 'it is encrypted with sops';
    const isLocked = (project: Project): boolean =>
      isVault(bytesOf(project.files, path) ?? new Uint8Array()) && !unlessUnopened(() => project.readBytes(path));
    return projects.some(isLocked) ? 'it is a vault file, and no password was given' : undefined;
  }

  /** Whether only comments and layout changed in a file that Ansible reads as YAML. */
  #hasSameData(path: string): boolean {
    const { projects, changedFiles } = this.survey;
    if (!/\.ya?ml$/.test(path) || /\/(?:files|templates)\//.test(path) || !changedFiles.isOnBothSides(path))
      return false;
    if (!this.#read.has(path) && !OF_A_PLAY.test(path)) return false;
    const [before, after] = projects.map((project) => unlessUnopened(() => writtenJson(project.loadData(path).value)));
    return before !== undefined && before === after;
  }

  /** Why the tasks that would use the file were not walked, if they were not. */
  #whyUnwalked(path: string): string | undefined {
    const { projects, fleets } = this.survey;
    const lacksHosts = ({ inventory }: Fleet): boolean => inventory.unopened.length > 0 || inventory.hosts.size === 0;
    const noHosts = 'the inventory is empty or cannot be opened, so its hosts are not known';
    if (INVENTORY_VARIABLES.test(path)) return fleets.some(lacksHosts) ? noHosts : undefined;
    if (this.#coverages.length === 0) {
      const name = projects[1].relative(path);
      return (projects.some(({ files }) => isPlaybook(files, path)) || OF_A_PLAY.test(name)) &&
        !NOT_OF_A_PLAY.test(name)
        ? 'no playbook was compared'
        : undefined;
    }
    for (const coverage of this.#coverages) {
      const [fault] = coverage.fatal;
      if (!fault && !lacksHosts(coverage.fleet)) continue;
      const isBeside = coverage.blindSpots.plays.some(({ folder }) =>
        OF_A_PLAY.test(posix.relative(folder, path).replace(/\/.*/, '/')),
      );
      const isUsed =
        coverage.paths.has(path) ||
        (!this.#read.has(path) &&
          (isBeside || coverage.usesRoleOf(path)) &&
          !NOT_OF_A_PLAY.test(projects[1].relative(path)) &&
          !path.endsWith('.md'));
      if (isUsed)
        return fault ? `a part of the playbook cannot be walked (${fault.source}: ${fault.message})` : noHosts;
    }
    return undefined;
  }

  #allReaches(): Reach[] {
    this.#reaches ??= this.#coverages.flatMap(({ spots, fleet, blindSpots }) => {
      const { files, config } = fleet.session.project;
      const roleFolders = [
        ...new Set([...blindSpots.plays.map(({ folder }) => `${folder}/roles`), ...config.get('DEFAULT_ROLES_PATH')]),
      ];
      return spots.flatMap((spot) =>
        reachesOf(
          spot,
          files,
          roleFolders.filter((folder) => isInside(files.root, folder)),
        ),
      );
    });
    return this.#reaches;
  }

  /** One that is checked out is compared by its files. */
  #addSubmodule(path: string): void {
    const isEmpty = this.survey.projects.every(({ files }) => files.list(path).length === 0);
    const awaitsFiles = this.#coverages.some(({ spots }) =>
      spots.some(({ needs }) => [...needs.values()].some(({ kind }) => kind !== 'prompt' && kind !== 'lookup')),
    );
    const holdsCode = /roles|collections|library|plugins|module|inventor|_vars/.test(
      this.survey.projects[1].relative(path),
    );
    if (isEmpty && (awaitsFiles || holdsCode || this.#coverages.length === 0))
      this.#add(path, { reason: 'the submodule points at another commit, and is not checked out' });
  }

  /** Tasks that were edited to no visible effect, but that were not evaluated, or only provisionally. */
  #addUnsureTasks(sides: Sides<Coverage>): void {
    const { projects, changedFiles } = this.survey;
    const wholeOf = ({ task }: BlindSpot): string => writtenJson(writtenWhole(task));
    const jinjaOf = ({ task }: BlindSpot): string => writtenJinjaOf(task).sort().join();
    const reported = new Set<string>();
    for (const side of [1, 0] as const) {
      const other = sides[1 - side] as Coverage;
      const known = new Set(['', ...other.spots.flatMap((spot) => [wholeOf(spot), jinjaOf(spot)])]);
      for (const spot of sides[side].spots) {
        const { task, unevaluated, isProvisional } = spot;
        if (!(unevaluated || isProvisional) || this.#shownLines.has(task.source)) continue;
        const path = projects[1].resolve(splitSource(task.source).path);
        const hosts = [...spot.hosts].filter((host) => other.fleet.inventory.host(host));
        if (known.has(unevaluated ? wholeOf(spot) : jinjaOf(spot)) || hosts.length === 0) continue;
        if (side === 0 && (reported.has(path) || this.#shownFiles.has(path))) continue;
        reported.add(path);
        const what = changedFiles.differs(path) ? 'an edited task' : 'a task under an edited role, block or play';
        this.#add(path, { reason: `it has ${what}, which ${whyUnevaluated(spot) ?? PROVISIONAL}`, hosts });
      }
    }
  }
}

export function listUncompared(survey: Survey, changes: readonly Change<Value>[]): Uncompared[] {
  return new UncomparedList(survey, changes).list();
}
