import { isConnectionVariable } from '../eval/connection-names.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';
import { mayNameInterface } from './fact-names.js';
import { isMagicName } from './magic/names.js';

/** What `setup` returns for each `gather_subset`, without the prefix `ansible_`. Only `all` brings the `rest`. */
const FACTS_BY_SUBSET = {
  min: `apparmor architecture cmdline date_time distribution distribution_file_parsed distribution_file_path
    distribution_file_variety distribution_major_version distribution_minor_version distribution_release
    distribution_version dns domain effective_group_id effective_user_id env fips fqdn hostname kernel kernel_version
    local lsb machine machine_id nodename os_family pkg_mgr proc_cmdline python python_version real_group_id
    real_user_id selinux selinux_python_present service_mgr ssh_host_key_dsa_public ssh_host_key_dsa_public_keytype
    ssh_host_key_ecdsa_public ssh_host_key_ecdsa_public_keytype ssh_host_key_ed25519_public
    ssh_host_key_ed25519_public_keytype ssh_host_key_rsa_public ssh_host_key_rsa_public_keytype system
    system_capabilities system_capabilities_enforced user_dir user_gecos user_gid user_id user_shell user_uid
    userspace_architecture userspace_bits`,
  hardware: `bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor board_version
    chassis_asset_tag chassis_serial chassis_vendor chassis_version device_links devices flags form_factor lvm
    memfree_mb memory_mb memtotal_mb mounts processor processor_cores processor_count processor_nproc
    processor_threads_per_core processor_vcpus product_name product_serial product_uuid product_version swapfree_mb
    swaptotal_mb system_vendor uptime_seconds`,
  network: `all_ipv4_addresses all_ipv6_addresses default_ipv4 default_ipv6 eth0 interfaces lo locally_reachable_ips`,
  virtual: `virtualization_role virtualization_tech_guest virtualization_tech_host virtualization_type`,
  rest: `fibre_channel_wwn hostnqn is_chroot iscsi_iqn loadavg systemd`,
};

export type Subset = keyof typeof FACTS_BY_SUBSET;

const SUBSETS = Object.keys(FACTS_BY_SUBSET) as Subset[];

const SUBSET_OF = new Map<string, Subset>(
  SUBSETS.flatMap((subset) => FACTS_BY_SUBSET[subset].split(/\s+/).map((key) => [`ansible_${key}`, subset] as const)),
);

export const SETUP_FACTS: readonly string[] = [...SUBSET_OF.keys()];

/** They pass in minutes, so a cached value says nothing of the time when the playbook runs. */
const PASSING = new Set(['date_time', 'uptime_seconds', 'memfree_mb', 'swapfree_mb', 'loadavg'].map(withPrefix));

const OTHER_FACTS = /^(?:module_setup$|gather_subset$|discovered_interpreter_|facter_|ohai_)/;

function withPrefix(key: string): string {
  return `ansible_${key}`;
}

/** A fact's key in `ansible_facts`. */
export function factKey(name: string): string {
  return name.startsWith('ansible_') && name !== 'ansible_local' ? name.slice('ansible_'.length) : name;
}

/** Whether gathering could define a variable of this name. */
export function isFactName(name: string): boolean {
  if (!name.startsWith('ansible_')) return OTHER_FACTS.test(name);
  return isConnectionVariable(name) ? mayNameInterface(name) : !isMagicName(name);
}

/** Whether `setup` returns a fact of this name on an ordinary Linux host. */
export function isSetupFact(name: string): boolean {
  return SUBSET_OF.has(name);
}

export function isPassingFact(name: string): boolean {
  return PASSING.has(name);
}

/** The subsets that a `gather_subset` gathers whole. One that names single collectors is taken for less than it is. */
export function gatheredSubsets(gatherSubset: Value | undefined): Subset[] {
  const words = wordsOf(gatherSubset);
  const excluded = words.flatMap((word) => (word.startsWith('!') ? [word.slice(1)] : []));
  const isAll = words.includes('all') && !excluded.includes('all');
  const isWhole = (word: string): boolean => /^(?:all|facter|ohai)$/.test(word) || Object.hasOwn(FACTS_BY_SUBSET, word);
  if (!excluded.every(isWhole)) return [];
  return SUBSETS.filter(
    (subset) => !excluded.includes(subset) && (isAll || subset === 'min' || words.includes(subset)),
  );
}

/** The subsets of which a `gather_subset` may gather any part. */
export function wantedSubsets(gatherSubset: Value | undefined): Subset[] {
  const words = wordsOf(gatherSubset);
  const isCoarse = words.every((word) => /^!?(?:all|min|hardware|network|virtual)$|^!(?:facter|ohai)$/.test(word));
  return isCoarse ? gatheredSubsets(gatherSubset) : SUBSETS;
}

/** A name that is not listed may be an interface's, or a fact of another platform. */
export function coversFact(subsets: readonly Subset[], name: string): boolean {
  const subset = SUBSET_OF.get(name);
  return subset ? subsets.includes(subset) : subsets.length === SUBSETS.length;
}

function wordsOf(gatherSubset: Value | undefined): string[] {
  const words = Array.isArray(gatherSubset) ? gatherSubset.map(toText) : toText(gatherSubset ?? 'all').split(',');
  return words.length > 0 ? words.map((word) => word.trim()) : ['all'];
}
