import type { ReturnKeys } from '../modules/description.js';

function keys(text: string): ReturnKeys {
  return Object.fromEntries(
    text
      .trim()
      .split(/\s+/)
      .map((word) => [word, {}]),
  );
}

const ROUTE = keys('address alias broadcast gateway interface macaddress mtu netmask network prefix scope type');

/** The keys of `ansible_facts` on Linux, the BSDs, macOS and Windows, and those that the usual fact modules add. */
export const FACT_KEYS: ReturnKeys = {
  ...keys(`
    all_ipv4_addresses all_ipv6_addresses apparmor architecture architecture2 bios_date bios_vendor bios_version
    board_asset_tag board_name board_serial board_vendor board_version chassis_asset_tag chassis_serial chassis_vendor
    chassis_version cmdline device_links devices distribution distribution_file_parsed distribution_file_path
    distribution_file_search_string distribution_file_variety distribution_major_version distribution_minor_version
    distribution_release distribution_version domain effective_group_id effective_user_id env fibre_channel_wwn fips
    flags form_factor fqdn hostname hostnqn interfaces ip_addresses is_chroot iscsi_iqn kernel kernel_version lastboot
    loadavg local locally_reachable_ips lvm machine machine_id memfree_mb memory_mb memtotal_mb model mounts
    netbios_name nodename os_family os_installation_type os_name os_product_type osrevision osversion owner_contact
    owner_name pkg_mgr powershell_version proc_cmdline processor processor_cores processor_count processor_nproc
    processor_threads_per_core processor_vcpus product_name product_serial product_uuid product_version python_version
    real_group_id real_user_id reboot_pending selinux_python_present service_mgr swapfree_mb swaptotal_mb system
    system_capabilities system_capabilities_enforced system_description system_vendor systemd uptime_seconds user_dir
    user_gecos user_gid user_id user_shell user_sid user_uid userspace_architecture userspace_bits virtualization_role
    virtualization_tech_guest virtualization_tech_host virtualization_type windows_domain windows_domain_member
    windows_domain_role packages services mount_points discovered_interpreter_python
  `),
  date_time: keys(`
    date day epoch epoch_int hour iso8601 iso8601_basic iso8601_basic_short iso8601_micro minute month second time tz
    tz_dst tz_offset weekday weekday_number weeknumber year
  `),
  default_ipv4: ROUTE,
  default_ipv6: ROUTE,
  dns: keys('domain nameservers options search sortlist'),
  lsb: keys('codename description id major_release release'),
  python: keys('executable has_sslcontext type version version_info'),
  selinux: keys('config_mode mode policyvers status type'),
};

/** The other variables that start with `ansible_` and that people write. */
export const ANSIBLE_VARIABLES: readonly string[] = Object.keys(
  keys(`
    become become_flags become_method become_pass become_password become_user check_mode connection diff_mode facts
    host limit managed password play_batch play_hosts play_hosts_all play_name playbook_python port python_interpreter
    role_name run_tags skip_tags ssh_common_args ssh_extra_args ssh_host ssh_pass ssh_port ssh_private_key_file
    ssh_user user verbosity version
  `),
).map((name) => `ansible_${name}`);
