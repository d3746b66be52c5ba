import { VarforgeError } from '../../../diagnostics/errors.js';
import { UnknownValue } from '../../../diagnostics/unknown.js';
import { writtenText } from '../../../formats/source-values.js';
import { installedName, isRequirementsFile } from '../../../project/playbook/requirements.js';
import type { Project } from '../../../project/project.js';
import { holdsUrlWithPassword } from '../../../project/secret-names.js';
import { Dict } from '../../../python/dict.js';
import { toText } from '../../../python/text.js';
import type { Value } from '../../../python/values.js';
import type { Uncompared } from '../../responses.js';
import { onBoth, type Sides } from '../sides.js';
import { writtenJson } from '../written-task.js';
import type { Coverage } from './coverage.js';

interface Requirement {
  readonly kind: 'role' | 'collection';
  readonly name: string;
  readonly version: string | undefined;
  readonly text: string;
}

function requirementOf(kind: Requirement['kind'], entry: Value): Requirement[] {
  const field = (key: string): Value | undefined => (entry instanceof Dict ? (entry.get(key) ?? undefined) : undefined);
  const spec = writtenText(entry) ?? writtenText(field('name') ?? field('role') ?? field('src'));
  if (spec === undefined || (entry instanceof Dict && entry.has('hosts'))) return [];
  const version = field('version') ?? spec.split(',')[1];
  const name = kind === 'role' || holdsUrlWithPassword(spec) ? installedName(spec) : spec;
  const members = entry instanceof Dict ? entry.entries().map(writtenJson).sort() : spec;
  return [{ kind, name, version: version === undefined ? undefined : toText(version), text: String(members) }];
}

function requirementsIn(project: Project, path: string): Map<string, Requirement> {
  let data: Value = null;
  try {
    if (project.files.kind(path) === 'file' && !project.isSecretFile(path)) data = project.loadData(path).value;
  } catch (error) {
    if (!(error instanceof VarforgeError || error instanceof UnknownValue)) throw error;
  }
  const listed = (kind: Requirement['kind'], entries: Value | undefined): Requirement[] =>
    Array.isArray(entries) ? entries.flatMap((entry) => requirementOf(kind, entry)) : [];
  const all =
    data instanceof Dict
      ? [...listed('role', data.get('roles')), ...listed('collection', data.get('collections'))]
      : listed('role', data);
  return new Map(all.map((each) => [`${each.kind} ${each.name}`, each]));
}

function whatHappened([before, after]: Sides<Requirement | undefined>): string {
  if (!before) return `is new${after?.version === undefined ? '' : `, at version ${after.version}`}`;
  if (!after) return 'is gone';
  const [from = 'any', to = 'any'] = [before.version, after.version];
  return from === to ? 'comes from elsewhere' : `goes from version ${from} to ${to}`;
}

/** What a requirements file would now install differently. An installed copy is the same on both sides. */
export function changedRequirements(
  path: string,
  projects: Sides<Project>,
  coverages: readonly Coverage[],
): Uncompared[] {
  if (!isRequirementsFile(projects[1].relative(path))) return [];
  const sides = onBoth(projects, (project) => requirementsIn(project, path));
  const roles = coverages.flatMap((coverage) => coverage.roles);
  const spots = coverages.flatMap((coverage) => coverage.spots);
  return [...new Set(sides.flatMap((side) => [...side.keys()]))].flatMap((key) => {
    const pair = onBoth(sides, (side) => side.get(key));
    const { kind, name } = (pair[1] ?? pair[0]) as Requirement;
    if (pair[0]?.text === pair[1]?.text) return [];
    const isIt = (role: { readonly name: string; readonly path: string } | undefined): boolean =>
      role !== undefined && [role.name, ...role.path.split('/')].includes(name);
    // A role that is not installed may depend on any other.
    if (kind === 'role' && coverages.length > 0 && !roles.some((role) => isIt(role) || role.unopened)) return [];
    const hosts = spots
      .filter(({ task }) => kind === 'role' && isIt(task.inherited.roleUse?.role))
      .flatMap((spot) => [...spot.hosts]);
    return {
      reason: `the required ${kind} ${name} ${whatHappened(pair)}`,
      hosts: hosts.length > 0 ? hosts : undefined,
    };
  });
}
