import type { VarforgeError } from '../../../diagnostics/errors.js';
import { isInside } from '../../../formats/project-files.js';
import type { Fleet } from '../../../hosts/fleet.js';
import { isRequirementsFile } from '../../../project/playbook/requirements.js';
import { allDependencies, type Role } from '../../../project/playbook/role.js';
import type { BlindSpot, BlindSpots } from '../blind-spots.js';
import type { ChangedFiles } from '../changed-files.js';
import type { PayloadLog } from '../payload-log.js';

/** What one walk of one side drew on, and where it was blind. It outlives the walk's payloads. */
export class Coverage {
  readonly fleet: Fleet;
  readonly blindSpots: BlindSpots;
  readonly spots: readonly BlindSpot[];
  readonly fatal: readonly VarforgeError[];
  readonly unreadable: ReadonlySet<string>;
  /** The files that were read or sent, both as they were named and by their real paths. */
  readonly paths: ReadonlySet<string>;
  readonly roles: readonly Role[];
  /** The real folders of its plays and roles, beside which Ansible finds plugins. */
  readonly folders: ReadonlySet<string>;

  constructor({ fleet, blindSpots, fatal, sent }: PayloadLog) {
    const { files, pathsRead } = fleet.session.project;
    const { plays } = blindSpots;
    [this.fleet, this.blindSpots, this.fatal, this.unreadable] = [fleet, blindSpots, fatal, sent.unreadable];
    this.spots = [...blindSpots.byTask.values()];
    this.paths = new Set([...pathsRead, ...sent.paths].flatMap((path) => [path, files.realPath(path)]));
    const named = [
      ...plays.flatMap(({ roles, formerRoles }) => [...formerRoles.values(), ...roles.map(({ role }) => role)]),
      ...this.spots.flatMap(({ task }) => task.inherited.roleUse?.role ?? []),
    ];
    this.roles = [...new Set([...new Set(named)].flatMap((role) => [role, ...allDependencies(role)]))];
    const folders = [...plays.map(({ folder }) => folder), ...this.roles.map(({ path }) => path)];
    this.folders = new Set(folders.map((folder) => files.realPath(folder)));
  }

  usesRoleOf(path: string): boolean {
    const { files } = this.fleet.session.project;
    return this.roles.some((role) => isInside(files.realPath(role.path), path));
  }

  /** False only where a walk of the base would read the same as this walk, and so come to the same. */
  mayDifferInBase(changed: ChangedFiles, extraVarsFiles: readonly string[]): boolean {
    const { inventory, session } = this.fleet;
    const { files, config } = session.project;
    // A plugin that runs may read any file, and the base mounts its own installed roles only as it meets them.
    if (files.installation?.ansible || [...this.paths].some((path) => changed.differs(path))) return true;
    const isGlobal = (path: string): boolean =>
      [config.path, ...extraVarsFiles].includes(path) ||
      /\.py$|\/\.(?:gitmodules|varforge-vault-names\.yml)$/.test(path) ||
      isRequirementsFile(path) ||
      inventory.sources.some((source) => isInside(files.realPath(source), path));
    const mayBeFound = (path: string): boolean =>
      !files.kind(path) || this.usesRoleOf(path) || !/\/roles\/[^/]+\/.|\.md$/.test(path);
    return [...changed.paths].some((path) => isGlobal(path) || (!changed.isOnBothSides(path) && mayBeFound(path)));
  }
}
