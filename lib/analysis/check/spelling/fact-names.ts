import { SETUP_FACTS } from '../../../hosts/setup-facts.js';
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
  ...keys(SETUP_FACTS.map((name) => name.replace('ansible_', '')).join(' ')),
  ...keys(`
    architecture2 distribution_file_search_string ip_addresses lastboot model netbios_name os_installation_type os_name
    os_product_type osrevision osversion owner_contact owner_name powershell_version reboot_pending system_description
    user_sid windows_domain windows_domain_member windows_domain_role packages services mount_points
    discovered_interpreter_python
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
