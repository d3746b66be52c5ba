import { VarforgeError } from '../diagnostics/errors.js';
import { didYouMean } from '../diagnostics/suggest.js';
import { lastPart } from '../formats/plugin-names.js';
import type { Plugins } from '../jinja/context.js';
import type { Plugin } from '../jinja/declare.js';
import { JINJA_FILTERS } from '../jinja/filters/index.js';
import { JINJA_GLOBALS } from '../jinja/globals.js';
import { JINJA_TESTS } from '../jinja/tests/index.js';
import { COLLECTION_PLUGINS } from '../plugins/collections/index.js';
import type { PluginContext } from '../plugins/context.js';
import type { AnsiblePlugin } from '../plugins/define.js';
import { ANSIBLE_FILTERS } from '../plugins/filters/index.js';
import { LOOKUPS } from '../plugins/lookups/index.js';
import { isInSecretStoreCollection } from '../plugins/lookups/secret-stores.js';
import { ANSIBLE_TESTS } from '../plugins/tests/index.js';
import { Dict } from '../python/dict.js';
import { keptObjects } from '../python/identity.js';
import { rest, restKeywords } from '../python/parameters.js';
import { isTruthy } from '../python/protocols.js';
import { toRepr } from '../python/text.js';
import type { Keywords, Value } from '../python/values.js';
import { ANSIBLE_GLOBALS } from './globals.js';
import { invokeWithPlainText } from './identities.js';

type Kind = 'filter' | 'test';

const JINJAS: readonly AnsiblePlugin[] = [...JINJA_FILTERS, ...JINJA_TESTS, ...JINJA_GLOBALS];
const ANSIBLES: readonly AnsiblePlugin[] = [...ANSIBLE_FILTERS, ...ANSIBLE_TESTS, ...LOOKUPS, ...ANSIBLE_GLOBALS];

const ANSIBLES_NAMES = new Set(ANSIBLES.map(({ kind, name }) => `${kind} ${name}`));

/** Every plugin that a template can reach. Where Ansible has its own version of one of Jinja's, that is the one. */
export const ALL_PLUGINS: readonly AnsiblePlugin[] = [
  ...JINJAS.filter(({ kind, name }) => !ANSIBLES_NAMES.has(`${kind} ${name}`)),
  ...ANSIBLES,
  ...COLLECTION_PLUGINS,
];

/** The filters of collections that ansible-core still finds by a short name. `ipaddr` and its kin no longer are. */
const REDIRECTS = new Map(
  [
    'community.general.json_query',
    'community.general.random_mac',
    'google.cloud.gcp_kms_encrypt',
    'google.cloud.gcp_kms_decrypt',
    'kubernetes.core.k8s_config_resource_name',
    'ansible.netcommon.parse_cli',
    'ansible.netcommon.parse_cli_textfsm',
    'ansible.netcommon.parse_xml',
    'ansible.netcommon.type5_pw',
    'ansible.netcommon.hash_salt',
    'ansible.netcommon.comp_type5',
    'ansible.netcommon.vlan_parser',
  ].map((name) => [lastPart(name), name]),
);

const CORE_PREFIX = /^ansible\.(?:builtin|legacy)\./;
const ANY_ARGUMENTS = { args: rest(), kwargs: restKeywords() };

function spellingsOf(plugin: AnsiblePlugin): string[] {
  const names = [plugin.name, ...plugin.aliases];
  if (plugin.collection) return names.map((name) => (name.includes('.') ? name : `${plugin.collection}.${name}`));
  const prefixes = JINJAS.includes(plugin) ? ['', 'ansible.builtin.'] : ['', 'ansible.builtin.', 'ansible.legacy.'];
  return prefixes.flatMap((prefix) => names.map((name) => prefix + name));
}

function byName(kind: Kind): ReadonlyMap<string, AnsiblePlugin> {
  const plugins = [...JINJAS, ...ANSIBLES, ...COLLECTION_PLUGINS].filter((plugin) => plugin.kind === kind);
  return new Map(plugins.flatMap((plugin) => spellingsOf(plugin).map((name) => [name, plugin] as const)));
}

const BUILT_IN = { filter: byName('filter'), test: byName('test') };

/** The name in a collection that this one stands for, if any. */
function collectionName(kind: Kind, written: string): string | undefined {
  const name = written.replace(CORE_PREFIX, '');
  if (name === written && /^\w+\.\w+\.\w/.test(name)) return name;
  return kind === 'filter' ? REDIRECTS.get(name) : undefined;
}

/** The name under which the project's own Python would answer to this one. */
function projectName(written: string): string | undefined {
  return written.startsWith('ansible.builtin.') ? undefined : written.replace(CORE_PREFIX, '');
}

function isProjects(kind: Kind, name: string | undefined, context: PluginContext): name is string {
  if (name === undefined) return false;
  if (context.hasPythonPlugin(kind, name)) return true;
  const isNowhere = !BUILT_IN[kind].has(name) && collectionName(kind, name) === undefined;
  return isNowhere && context.mayHavePythonPlugin(kind, () => unknownPlugin(kind, name).hint !== undefined);
}

function unknownPlugin(kind: Kind, name: string): VarforgeError {
  const names = [...BUILT_IN[kind].keys()];
  const qualified = names.find((other) => !CORE_PREFIX.test(other) && lastPart(other) === lastPart(name));
  return new VarforgeError('template', `there is no ${kind} named '${name}'`, {
    subject: name,
    hint: qualified ? `Did you mean '${qualified}'?` : didYouMean(name, names),
  });
}

export function isBuiltIn(kind: Kind, name: string): boolean {
  return BUILT_IN[kind].has(name);
}

export function pluginFault(kind: Kind, name: string, context: PluginContext): VarforgeError | undefined {
  const exists = BUILT_IN[kind].has(name) || collectionName(kind, name) || isProjects(kind, projectName(name), context);
  return exists || context.ansibleHas(kind, name) ? undefined : unknownPlugin(kind, name);
}

/** The key is the call as Python would write it, such as `shout('web1', times=2)`. */
function askCaller(
  kind: Kind,
  name: string,
  args: readonly Value[],
  keywords: Keywords | undefined,
  context: PluginContext,
): Value {
  const answer = context.callPython({ kind, name, args, keywords: keywords ?? new Map() }, () => {
    const named = [...(keywords ?? [])].map(([keyword, value]) => `${keyword}=${toRepr(value)}`).sort();
    return {
      kind: 'plugin',
      name,
      key: `${name}(${[...args.map(toRepr), ...named].join(', ')})`,
      args,
      options: new Dict(keywords),
      secret: isInSecretStoreCollection(name) || undefined,
    };
  });
  context.markData();
  if (isInSecretStoreCollection(name)) context.markSecret();
  return answer;
}

/** Which plugin answers to a name depends on the project, so that is settled at each call. */
function dispatcher(kind: Kind, name: string): Plugin {
  const inProject = projectName(name);
  const inCollection = collectionName(kind, name);
  const builtIn = BUILT_IN[kind].get(inCollection ?? name);
  const plugin: AnsiblePlugin = {
    ...(builtIn ?? { kind, name, aliases: [], collection: undefined, summary: '', params: ANY_ARGUMENTS }),
    invoke(args, keywords, context): Value {
      if (builtIn && keptObjects() && !isProjects(kind, inProject, context))
        return invokeWithPlainText(builtIn.name, args, keywords, (plain, named) =>
          builtIn.invoke(plain, named, context),
        );
      if (isProjects(kind, inProject, context) && !builtIn?.collection)
        return askCaller(kind, inProject, args, keywords, context);
      if (builtIn) return builtIn.invoke(args, keywords, context);
      if (inCollection) return askCaller(kind, inCollection, args, keywords, context);
      if (context.ansibleHas(kind, name)) return askCaller(kind, name, args, keywords, context);
      throw unknownPlugin(kind, name);
    },
  };
  // Jinja hands a plugin the context that the templar gave it, which is always a `PluginContext`.
  return plugin as Plugin;
}

function finder(kind: Kind): (name: string) => Plugin {
  const known = new Map<string, Plugin>();
  return (name) => {
    const plugin = known.get(name) ?? dispatcher(kind, name);
    if (BUILT_IN[kind].has(name)) known.set(name, plugin);
    return plugin;
  };
}

export const PLUGINS: Plugins = {
  filter: finder('filter'),
  test: finder('test'),
  has(kind: Kind, name: string, context: PluginContext): boolean {
    const inCollection = collectionName(kind, name);
    if (BUILT_IN[kind].has(inCollection ?? name) || isProjects(kind, projectName(name), context)) return true;
    if (context.ansibleHas(kind, name)) return true;
    // Only the caller knows which other collections are installed.
    return (
      inCollection !== undefined &&
      isTruthy(context.answer({ kind: 'plugin', name, key: `${toRepr(name)} is ${kind}` }))
    );
  },
};
