import { ALL_PLUGINS } from '../../templar/registry.js';
/** Ansible gives these their meaning although they rank low, so no unopened source is taken to define them. */
export const RESERVED_NAMES: ReadonlySet<string> = new Set([
  ...['inventory_hostname', 'inventory_hostname_short', 'inventory_dir', 'inventory_file', 'group_names', 'omit'],
  ...ALL_PLUGINS.flatMap(({ kind, name, aliases }) => (kind === 'global' ? [name, ...aliases] : [])),
]);

/** The lists of a play's hosts. */
export const ROSTER_NAMES: ReadonlySet<string> = new Set([
  'ansible_play_hosts',
  'ansible_play_hosts_all',
  'ansible_play_batch',
  'play_hosts',
  'ansible_current_hosts',
]);
