import { type LayerKind, PRECEDENCE } from '../lib/eval/precedence.js';

const WRITTEN_IN: Readonly<Record<LayerKind, string>> = {
  fallback: 'What Ansible fills in where nothing else does, such as `ansible_user` from `remote_user`',
  'role-defaults': "A role's `defaults/`",
  groups: "A group's variables in the inventory file, and `group_vars/`",
  'inventory-host': "A host's variables in the inventory file",
  'inventory-host-vars': '`host_vars/` beside the inventory',
  'playbook-host-vars': '`host_vars/` beside the playbook',
  facts: 'Gathered and cached facts',
  'play-vars': "A play's `vars` and `vars_prompt`",
  'vars-files': "A play's `vars_files`",
  'role-vars': "A role's `vars/`",
  'block-vars': "A block's `vars`",
  'task-vars': "A task's `vars`",
  'include-vars': 'The files that `include_vars` has read',
  'set-fact': '`set_fact` and `register`',
  'role-params': 'Variables written beside `role:` under `roles` or `dependencies`',
  'include-params': 'The `vars` of `include_tasks` and `include_role`',
  'extra-vars': '`-e`',
  magic: "Ansible's own names, such as `groups` and `inventory_hostname`",
  local: "A loop's `item`, and names such as `template_path`",
};

/** The text of docs/precedence.md. */
export function precedencePage(): string {
  const rows = Object.entries(PRECEDENCE).map(
    ([kind, label], index) => `| ${index + 1} | ${label} | ${WRITTEN_IN[kind as LayerKind]} |`,
  );
  return `# Precedence

<!-- Generated from lib/eval/precedence.ts by \`npm run reference\`. -->

If a variable is set in two places, the place that is further down this table wins. \`varforge explain HOST NAME\` shows
the definition that won and those that it overrode.

| Rank | Layer | Where it comes from |
| --- | --- | --- |
${rows.join('\n')}

Among groups, the \`precedence\` setting in \`ansible.cfg\` decides. By default the order, weakest first, is the inventory
file, then \`group_vars/all\`, then the other files in \`group_vars/\`. In each of the last two, the folder beside the
playbook wins over the one beside the inventory. Within one of these places a child group wins over its parent. Groups
of the same depth are ordered by \`ansible_group_priority\`, and then by name.
`;
}
