// Which connection, become and strategy plugins Ansible would find (plugin-names-are-checked).
import { posix } from 'node:path';
import { VarforgeError } from '../diagnostics/errors.js';
import { didYouMean } from '../diagnostics/suggest.js';
import { type Option, SHOWN_SETTINGS } from '../formats/option-tables.js';
import { findOption } from '../formats/options.js';
import { Dict } from '../python/dict.js';
import { toRepr } from '../python/text.js';
import type { Value } from '../python/values.js';
import { findCollection, splitQualifiedName } from './collections.js';
import type { Project } from './project.js';
import type { PythonPlugins } from './python-plugins.js';

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** `names` has those of ansible-core, and the short ones that it redirects to a collection. */
const KINDS = {
  connection: {
    setting: 'DEFAULT_CONNECTION_PLUGIN_PATH',
    names:
      words(`ssh local paramiko_ssh paramiko psrp winrm aws_ssm buildah chroot docker funcd httpapi iocage jail kubectl
      libvirt_lxc lxc lxd napalm netconf network_cli oc persistent podman qubes saltstack vmware_tools zone`),
  },
  become: {
    setting: 'BECOME_PLUGIN_PATH',
    names: words('sudo su runas doas dzdo enable ksu machinectl pbrun pfexec pmrun sesu'),
  },
  strategy: { setting: 'DEFAULT_STRATEGY_PLUGIN_PATH', names: words('linear free host_pinned debug') },
};

type RunPluginKind = keyof typeof KINDS;

/** Mitogen is installed with pip, and brings plugins of its own. */
const OF_MITOGEN = /^mitogen(?:_\w+)?$/;

interface Search {
  readonly project: Project;
  readonly plugins: PythonPlugins;
}

/** A collection that is not here is taken to be installed, and to have the plugin. */
function mayBeInCollection(kind: RunPluginKind, collection: string, name: string, search: Search): boolean {
  const { project, plugins } = search;
  const folder = findCollection(project, collection, [plugins.folders.playbook]);
  if (!folder || project.files.kind(posix.join(folder, 'plugins', kind, `${name.replaceAll('.', '/')}.py`)))
    return true;
  const path = posix.join(folder, 'meta/runtime.yml');
  const routing = ['plugin_routing', kind, name].reduce<Value | undefined>(
    (outer, key) => (outer instanceof Dict ? outer.get(key) : undefined),
    project.files.kind(path) ? project.loadData(path).value : undefined,
  );
  return routing !== undefined;
}

function mayExist(kind: RunPluginKind, written: string, search: Search): boolean {
  const { names, setting } = KINDS[kind];
  const { collection, name } = splitQualifiedName(written) ?? { collection: 'ansible.legacy', name: written };
  if (collection === 'ansible.builtin') return names.has(name);
  if (collection !== 'ansible.legacy') return mayBeInCollection(kind, collection, name, search);
  if (names.has(name) || OF_MITOGEN.test(name)) return true;
  const configured = findOption(SHOWN_SETTINGS[setting] as Option, search.project.config).value as string[];
  return search.plugins.mayHaveFile(kind, name, configured, didYouMean(name, names) !== undefined);
}

/** What was found stays found. What was not may yet come with a role. */
const found = new WeakMap<PythonPlugins, Set<string>>();

/** Gives the name, unless Ansible would surely find no such plugin. */
export function existingPlugin(kind: RunPluginKind, name: Value, search: Search): string {
  const { names } = KINDS[kind];
  if (names.has(name as string)) return name as string;
  if (typeof name === 'string' && /^[\w.-]+$/.test(name)) {
    const known = found.get(search.plugins) ?? new Set();
    const key = `${kind} ${name}`;
    if (known.has(key) || mayExist(kind, name, search)) {
      found.set(search.plugins, known.add(key));
      return name;
    }
  }
  const hint =
    (typeof name === 'string' ? didYouMean(name, names) : undefined) ??
    `Name it with its collection, or put it in ${kind}_plugins. For one that is installed elsewhere, add --trust.`;
  throw new VarforgeError('not-found', `there is no ${kind} plugin ${toRepr(name)}`, { hint });
}
