import type { AnsibleConfig } from '../../formats/ansible-config.js';
import { configuredOption, findOption } from '../../formats/options.js';
import type { Value } from '../../python/values.js';

/** Looked up once, since every payload asks. */
export function perPlugin(find: (plugin: string, config: AnsibleConfig) => Value | undefined): typeof find {
  const known = new WeakMap<AnsibleConfig, Map<string, Value | undefined>>();
  return (plugin, config) => {
    const byPlugin = known.get(config) ?? new Map<string, Value | undefined>();
    if (!byPlugin.has(plugin)) known.set(config, byPlugin.set(plugin, find(plugin, config)));
    return byPlugin.get(plugin);
  };
}

/** For a host and a task that name none. The plugin's own section beats the general one (plugin-sections-in-config). */
export const configuredPort = perPlugin((type, config) => {
  if (type === 'winrm' || type === 'psrp') return type === 'winrm' ? 5986n : undefined;
  if (type === 'paramiko_ssh') return configuredOption(config, 'connection paramiko_ssh', 'port') ?? 22n;
  const port = config.get('DEFAULT_REMOTE_PORT');
  return port === null ? undefined : BigInt(port);
});

/** A delegate that has no port variable gets this one, which beats the task's keyword (port-of-a-delegate). */
export function delegatePort(connection: Value | undefined, config: AnsibleConfig): Value | undefined {
  return configuredPort(connection === 'winrm' ? 'winrm' : 'ssh', config);
}

export const configuredUser = perPlugin(
  (type, config) => config.get('DEFAULT_REMOTE_USER') ?? configuredOption(config, `connection ${type}`, 'remote_user'),
);

export const configuredBecomeUser = perPlugin((method, config) => {
  const section = method === 'sudosu' ? 'sudo' : method;
  const places = `privilege_escalation.become_user ${section}_become_plugin.user $ANSIBLE_BECOME_USER $ANSIBLE_${section.toUpperCase()}_USER`;
  return (
    findOption(['text', method === 'runas' || method === 'ksu' ? null : 'root', places], config).value ?? undefined
  );
});
