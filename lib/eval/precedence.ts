/** Weakest first. Lookup, `explain` and the docs all read this table. */
export const PRECEDENCE = {
  fallback: 'connection defaults',
  'role-defaults': 'role defaults',
  // Among themselves, the layers of groups follow the `precedence` setting.
  groups: 'groups',
  'inventory-host': 'inventory host vars',
  'inventory-host-vars': 'inventory host_vars',
  'playbook-host-vars': 'playbook host_vars',
  facts: 'facts',
  'play-vars': 'play vars',
  'vars-files': 'vars_files',
  'role-vars': 'role vars',
  'block-vars': 'block vars',
  'task-vars': 'task vars',
  'include-vars': 'include_vars',
  'set-fact': 'set_fact or register',
  'role-params': 'role params',
  'include-params': 'include params',
  'extra-vars': 'extra vars',
  magic: 'magic variables',
  local: 'loop or template variables',
} as const;

export type LayerKind = keyof typeof PRECEDENCE;

export const RANKS = Object.fromEntries(Object.keys(PRECEDENCE).map((kind, rank) => [kind, rank])) as Readonly<
  Record<LayerKind, number>
>;

/** The layers that belong to one host alone. */
export const OWN_KINDS: ReadonlySet<LayerKind> = new Set([
  'inventory-host',
  'inventory-host-vars',
  'playbook-host-vars',
  'facts',
  'include-vars',
  'set-fact',
  'local',
]);
