const RESERVED =
  'connection|connection_user|host|port|user|password|timeout|pipelining|become|become_.*|private_key_file|' +
  'shell_type|shell_executable|module_compression|network_os|scp_extra_args|sftp_extra_args|docker_extra_args|' +
  'rsync_path|playbook_python|.*_interpreter';

const OF_A_CORE_CONNECTION = '(?!ssh_host_key_|.*_(?:gw)?bridge$)(?:ssh|paramiko_ssh|local|winrm|psrp)_.*';

const NEVER_INJECTED = new RegExp(`^(?:ansible_(?:${RESERVED}|${OF_A_CORE_CONNECTION})|add_host|add_group)$`);

/** These are connection plugins, and they also name network interfaces, such as `docker_gwbridge` and `lxd_br0`. */
const OF_A_CONTAINER_RUNTIME = /^ansible_(?:docker|podman|lxd|lxc)_/;

const OPTION_ENDING =
  /_(?:args|cert|certs|detection|dir|directory|env|errors|escalation|executable|host|hostname|key|path|privileged|project|remote|timeout|tls|user|version)$/;

/** Whether a fact of this name is a variable too. A host cannot say how it is to be reached (facts-that-are-no-variables). */
export function isInjectable(name: string): boolean {
  return !NEVER_INJECTED.test(name);
}

/** Whether a name that starts like a connection plugin's variable could be the fact of a network interface. */
export function mayNameInterface(name: string): boolean {
  return name.endsWith('bridge') || (OF_A_CONTAINER_RUNTIME.test(name) && !OPTION_ENDING.test(name));
}
