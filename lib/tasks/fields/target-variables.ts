// Which connection variables Ansible evaluates for a task, whether or not it uses them (faults-in-connection-variables).
import { isPasswordVariable } from '../../project/secret-names.js';

const OF_EVERY_TASK = new RegExp(
  '^ansible_(?:(?:ssh_)?(?:user|host|port|private_key_file|timeout|pipelining)|password|ssh_pass|connection|' +
    'become(?:_(?:user|method|password|pass|flags|exe))?|shell_(?:type|executable)|network_os|module_compression|' +
    'docker_extra_args)$',
);
const OF_EVERY_CONNECTION = /^ansible_(?:pipelining|remote_tmp|async_dir|shell_type)$/;
const OF_BECOME = /^ansible_(?:become|sudo|su)_/;

/** Whether it is evaluated for any task that is not delegated, even an include. */
export function isAlwaysEvaluated(name: string): boolean {
  return OF_EVERY_TASK.test(name);
}

/** Whether a payload needs its value. */
export function isNeeded(name: string, type: string, becomes: boolean): boolean {
  if (OF_BECOME.test(name)) return becomes || isPasswordVariable(name);
  return name.startsWith(`ansible_${type}_`) || /^ansible_(?:password|private_key_file|timeout)$/.test(name);
}

/** Whether the task's connection or become plugin evaluates it. */
export function isReadByPlugin(name: string, type: string, becomes: boolean): boolean {
  if (OF_BECOME.test(name)) return becomes;
  if (OF_EVERY_CONNECTION.test(name)) return true;
  return (
    type !== 'local' && (isNeeded(name, type, becomes) || (type === 'ssh' && name === 'ansible_host_key_checking'))
  );
}
