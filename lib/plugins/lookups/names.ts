import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { lastPart } from '../../formats/plugin-names.js';
import { COLLECTION_PLUGINS } from '../collections/index.js';
import type { PluginContext } from '../context.js';
import type { AnsiblePlugin } from '../define.js';
import { answeredLookup } from './answered.js';
import { LOOKUPS } from './index.js';
import { isSecretStoreLookup, isSecretStoreShortName } from './secret-stores.js';

/** Lookups of collections that ansible-core still finds by a short name, and that ask a service. */
const SERVICES = new Set(
  `avi aws_account_attribute aws_service_ip_ranges chef_databag consul_kv cpm_metering cpm_status dig dnstxt
  etcd gcp_storage_file grafana_dashboard hiera k8s lmdb_kv mongodb nios nios_next_ip nios_next_network
  openshift rabbitmq redis shelvefile skydive`.split(/\s+/),
);

function namesOf({ name, aliases, collection }: AnsiblePlugin): string[] {
  return [collection ? `${collection}.${name}` : name, ...aliases];
}

const BUILT_IN: ReadonlyMap<string, AnsiblePlugin> = new Map(
  [...LOOKUPS, ...COLLECTION_PLUGINS]
    .filter((plugin) => plugin.kind === 'lookup')
    .flatMap((plugin) => namesOf(plugin).map((name) => [name, plugin] as const)),
);

function deferred(kind: 'lookup' | 'plugin', name: string): AnsiblePlugin {
  return answeredLookup({
    kind,
    name,
    isPython: true,
    isSecret: () => isSecretStoreLookup(name),
    summary: 'Exists only as Python.',
  });
}

export function resolveLookup(written: string, context: PluginContext): AnsiblePlugin {
  const plain = written.includes('.') ? undefined : BUILT_IN.get(written);
  if (plain && !context.hasPythonPlugin('lookup', written)) return plain;
  const name = written.replace(/^ansible\.(?:builtin|legacy)\./, '');
  const isQualified = /^\w+\.\w+\.\w/.test(name);
  // The project's own `lookup_plugins` hide the built-in lookup of the same name.
  const mayBeTheProjects = !isQualified && !written.startsWith('ansible.builtin.');
  if (mayBeTheProjects && context.hasPythonPlugin('lookup', name)) return deferred('plugin', name);
  const builtIn = BUILT_IN.get(name);
  if (builtIn) return builtIn;
  const shortName = isQualified ? lastPart(name) : name;
  if (isSecretStoreShortName(shortName) || SERVICES.has(shortName)) return deferred('lookup', name);
  if (isQualified) return deferred(isSecretStoreLookup(name) ? 'lookup' : 'plugin', name);
  if (context.ansibleHas('lookup', written)) return deferred('plugin', name);
  const qualified = [...BUILT_IN.keys()].find((known) => known.endsWith(`.${name}`));
  const isNearMiss = (): boolean => (qualified ?? didYouMean(name, BUILT_IN.keys())) !== undefined;
  if (mayBeTheProjects && context.mayHavePythonPlugin('lookup', isNearMiss)) return deferred('plugin', name);
  throw new VarforgeError('template', `there is no lookup named '${written}'`, {
    subject: written,
    hint: qualified ? `Did you mean '${qualified}'?` : didYouMean(name, [...BUILT_IN.keys(), ...SERVICES]),
  });
}
