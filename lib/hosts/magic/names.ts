const words = (text: string): string[] => text.trim().split(/\s+/);

/** What Ansible defines for every host. `vars` lists these only when they are named. */
const ALWAYS = new Set(
  words(`
    ansible_check_mode ansible_config_file ansible_dependent_role_names ansible_diff_mode ansible_facts ansible_forks
    ansible_inventory_sources ansible_limit ansible_play_batch ansible_play_hosts ansible_play_hosts_all
    ansible_play_name ansible_play_role_names ansible_playbook_python ansible_role_names ansible_run_tags
    ansible_skip_tags ansible_verbosity ansible_version group_names groups hostvars inventory_dir inventory_file
    inventory_hostname inventory_hostname_short play_hosts playbook_dir role_names vars
  `),
);

const IN_TASKS = new Set(
  words(`
    ansible_collection_name ansible_current_hosts ansible_delegated_vars ansible_failed_hosts ansible_failed_result
    ansible_failed_task ansible_index_var ansible_loop ansible_loop_var ansible_managed ansible_parent_role_names
    ansible_parent_role_paths ansible_role_name ansible_search_path omit role_name role_path role_uuid
  `),
);

export function isUnlistedName(name: string): boolean {
  return ALWAYS.has(name);
}

/** Whether Ansible itself gives the name its meaning, so that no module or file is expected to set it. */
export function isMagicName(name: string): boolean {
  return ALWAYS.has(name) || IN_TASKS.has(name);
}
