const PLUGINS =
  'ssh|paramiko|paramiko_ssh|local|winrm|psrp|docker|podman|kubectl|lxd|lxc|chroot|aws_ssm|libssh|netconf|httpapi|' +
  'network_cli|become|sudo|su|doas|runas|pbrun|pfexec|dzdo|ksu|pmrun|sesu|machinectl|enable';

const GENERAL =
  'connection|connection_user|host|port|user|password|pass|timeout|pipelining|become|private_key|private_key_file|' +
  'private_key_passphrase|shell_type|shell_executable|module_compression|remote_tmp|async_dir|network_os|host_key_checking|' +
  'scp_extra_args|sftp_extra_args|scp_executable|sftp_executable|scp_if_ssh|control_path|control_path_dir|' +
  'command_timeout|connect_timeout|sshpass_prompt';

/** `ansible_ssh_host_key_rsa_public` and its kin are facts. */
const CONNECTION_VARIABLE = new RegExp(
  `^ansible_(?:${GENERAL}|(?!ssh_host_key_(?!checking))(?:${PLUGINS})_\\w+|\\w+_interpreter)$`,
);

/** Whether the variable says how to reach a host, become another user there, or run modules. */
export function isConnectionVariable(name: string): boolean {
  return name.startsWith('ansible_') && CONNECTION_VARIABLE.test(name);
}
