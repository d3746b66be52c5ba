import { posix } from 'node:path';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { lastPart } from '../../formats/plugin-names.js';
import { findCollection, splitQualifiedName } from '../../project/collections.js';
import { shortName } from '../../project/playbook/action.js';
import { type Written, written, writtenDict, writtenList } from '../../project/playbook/shapes.js';
import { Dict } from '../../python/dict.js';
import { isTruthy } from '../../python/protocols.js';
import { toText } from '../../python/text.js';
import type { Draft } from '../draft.js';

const GROUP = 'group/';

function moduleName(written: string): string {
  const name = shortName(written);
  return name === 'yum' ? 'dnf' : name;
}

/** A short name may be redirected to a collection, so it stands for any module of that name. */
function isSameModule(name: string, action: string): boolean {
  return name === action || (name.includes('.') !== action.includes('.') && lastPart(name) === lastPart(action));
}

/** A group's members are listed in its collection. For one that is not in the project, only the caller knows. */
function isInGroup(group: string, action: string, draft: Draft): boolean {
  const { project, answers } = draft.scope.place.session;
  const qualified = splitQualifiedName(group);
  const folder = qualified && findCollection(project, qualified.collection, draft.task.inherited.folders.slice(-1));
  const path = folder && posix.join(folder, 'meta/runtime.yml');
  const runtime = path && project.files.kind(path) ? project.loadData(path).value : undefined;
  if (qualified && runtime instanceof Dict) {
    const members = writtenList(writtenDict(runtime, 'action_groups') ?? new Dict(), qualified.name);
    return members.some(({ value }) => typeof value === 'string' && lastPart(value) === lastPart(action));
  }
  const key = `'${action}' in ${GROUP}${group}`;
  const answer = answers.get(key);
  if (answer !== undefined) return isTruthy(answer);
  if (!mayBeInGroup(action, draft)) return false;
  throw new UnknownValue([{ kind: 'plugin', name: GROUP + group, key }]);
}

/** No collection's group holds a module of ansible-core itself. */
function mayBeInGroup(action: string, { task }: Draft): boolean {
  return !CORE_MODULES.has(action) && !task.action.key?.startsWith('ansible.builtin.');
}

const CORE_MODULES = new Set(
  `add_host apt apt_key apt_repository assemble assert async_status blockinfile command copy cron deb822_repository
  debconf debug dnf dnf5 dpkg_selections expect fail fetch file find gather_facts get_url getent git group group_by
  hostname include_role include_tasks include_vars iptables known_hosts lineinfile mount_facts package package_facts
  pause ping pip raw reboot replace rpm_key script service service_facts set_fact set_stats setup shell slurp stat
  subversion systemd systemd_service sysvinit tempfile template unarchive uri user validate_argument_spec wait_for
  wait_for_connection yum yum_repository`.split(/\s+/),
);

/** The sets of defaults for an action, weakest first. An inner entry replaces an outer one of the same name. */
export function moduleDefaultsFor(action: string, draft: Draft): Written[] {
  const entries = new Map<string, Written | undefined>();
  for (const value of draft.task.inherited.moduleDefaults.map((defaults) => defaults.value as Dict)) {
    for (const key of value.keys().map(toText)) entries.set(moduleName(key), written(value, key));
  }
  const named = (isGroup: boolean): Written[] =>
    [...entries].flatMap(([name, defaults]) => {
      if (!defaults || name.startsWith(GROUP) !== isGroup) return [];
      return (isGroup ? isInGroup(name.slice(GROUP.length), action, draft) : isSameModule(name, moduleName(action)))
        ? defaults
        : [];
    });
  return [...named(true), ...named(false)];
}
