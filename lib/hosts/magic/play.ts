import { createHash } from 'node:crypto';
import { mergeNeeds, NO_NEEDS } from '../../diagnostics/unknown.js';
import { OfScope } from '../../eval/cells.js';
import { finalize, revealed } from '../../eval/finalize.js';
import { recipes } from '../../eval/layers.js';
import { Unknown } from '../../formats/source-values.js';
import type { RoleUse } from '../../project/playbook/inheritance.js';
import type { Play } from '../../project/playbook/play.js';
import { allDependencies, type Role } from '../../project/playbook/role.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { ScopeView } from '../hostvars.js';

/** The hosts of a play, as they are now. Each list is an `Unknown` while a deferred task could change it. */
export interface Roster {
  all(): Value;
  /** Those that have not failed. */
  remaining(): Value;
  batch(): Value;
  failed(): Value;
}

/** Unknown while a role that may not be included would add to it. */
function namesOfRoles(namesOf: (roles: readonly Role[]) => string[]): (play: Play) => Value {
  return ({ roles }) => {
    const names = namesOf(roles.map(({ role }) => role));
    const sure = namesOf(roles.filter(({ needs }) => !needs).map(({ role }) => role));
    if (sure.length === names.length) return names;
    return new Unknown(roles.reduce((all, { needs }) => mergeNeeds(all, needs ?? NO_NEEDS), NO_NEEDS));
  };
}

function ownNames(roles: readonly Role[]): string[] {
  return roles.map(({ fullName }) => fullName);
}

function dependencyNames(roles: readonly Role[]): string[] {
  return [...new Set(ownNames(roles.flatMap(allDependencies)))];
}

function hostsAsName({ mapping }: Play): OfScope {
  return new OfScope((scope) =>
    [revealed(finalize(scope.bind(mapping.get('hosts') ?? '', 'hosts')))].flat().map(toText).join(','),
  );
}

const ALL_VARIABLES = new OfScope((scope) => new ScopeView(scope, 'vars'));

export const PLAY_MAGIC = recipes<Play>({
  vars: () => ALL_VARIABLES,
  ansible_role_names: namesOfRoles((roles) => [...new Set([...dependencyNames(roles), ...ownNames(roles)])]),
  ansible_play_role_names: namesOfRoles(ownNames),
  ansible_dependent_role_names: namesOfRoles(dependencyNames),
  role_names: namesOfRoles(ownNames),
  ansible_play_name: (play) => play.mapping.get('name') || hostsAsName(play),
});

export const ROSTER_MAGIC = recipes<Roster>({
  ansible_play_hosts_all: (roster) => roster.all(),
  ansible_play_hosts: (roster) => roster.remaining(),
  ansible_play_batch: (roster) => roster.batch(),
  play_hosts: (roster) => roster.batch(),
});

export const TASK_ROSTER_MAGIC = recipes<Roster>({
  ansible_current_hosts: (roster) => roster.batch(),
  ansible_failed_hosts: (roster) => roster.failed(),
});

export const ROLE_MAGIC = recipes<RoleUse>({
  role_name: ({ role }) => role.name,
  role_path: ({ role }) => role.path,
  // Ansible's is different in every run, so all that can be relied on is that it tells roles apart.
  role_uuid: ({ role }) =>
    createHash('md5')
      .update(role.identity)
      .digest('hex')
      .replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
  ansible_collection_name: ({ role }) => role.collection ?? null,
  ansible_role_name: ({ role }) => role.fullName,
  ansible_parent_role_names: ({ includers }) =>
    includers.length > 0 ? includers.map(({ fullName }) => fullName) : undefined,
  ansible_parent_role_paths: ({ includers }) => (includers.length > 0 ? includers.map(({ path }) => path) : undefined),
});
