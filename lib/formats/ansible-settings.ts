import { VarforgeError } from '../diagnostics/errors.js';
import { type PathBase, settingPath } from './setting-paths.js';

/** Turns a setting's text into its value. */
type Reader<T> = (text: string, base: PathBase) => T;

export interface Setting<T> {
  /** Where the file may set it. The last one present wins. */
  readonly places: readonly { section: string; key: string }[];
  readonly read: Reader<T>;
  readonly initial: T;
}

/** @param places `section.key`, with spaces between several. */
function setting<T>(places: string, read: Reader<T>, initial: NoInfer<T>): Setting<T> {
  const split = places.split(' ').map((place) => place.split('.') as [string, string]);
  return { places: split.map(([section, key]) => ({ section, key })), read, initial };
}

function optional<T>(places: string, read: Reader<T>): Setting<T | null> {
  return setting<T | null>(places, read, null);
}

function text(written: string): string {
  return written.replace(/^(["'])(.*)(?<!\\)\1$/s, '$2');
}

/** Any other word is false, and no error. */
function flag(written: string): boolean {
  return /^(?:y|yes|on|1|true|t)$/i.test(written);
}

function integer(written: string): number {
  const value = written === '' ? Number.NaN : Number(written);
  if (!Number.isSafeInteger(value)) throw new VarforgeError('syntax', `must be a whole number, not '${written}'`);
  return value;
}

function oneOf<const T extends string>(...choices: T[]): Reader<T> {
  return (written: string): T => {
    const choice = choices.find((candidate) => candidate === text(written));
    if (choice === undefined)
      throw new VarforgeError('syntax', `must be one of ${choices.join(', ')}, not '${written}'`);
    return choice;
  };
}

function list(written: string): readonly string[] {
  return written.split(',').map((member) => text(member.trim()));
}

function searchPath(written: string, base: PathBase): readonly string[] {
  return written.split(':').map((member) => settingPath(member, base));
}

function pathList(written: string, base: PathBase): readonly string[] {
  return written.split(',').map((member) => settingPath(member.trim(), base));
}

/** By the types of the options in `option-tables.ts`. */
export const READERS = { flag, float: Number, integer, list, path: settingPath, paths: searchPath, text } as const;

/** The settings that change answers or that templates commonly look up, by Ansible's names. */
export const SETTINGS = {
  ALLOW_BROKEN_CONDITIONALS: setting('defaults.allow_broken_conditionals', flag, false),
  ALLOW_EMBEDDED_TEMPLATES: setting('defaults.allow_embedded_templates', flag, true),
  ANSIBLE_HOME: setting('defaults.home', settingPath, '~/.ansible'),
  ANSIBLE_PIPELINING: setting('defaults.pipelining connection.pipelining', flag, false),
  ANY_ERRORS_FATAL: setting('defaults.any_errors_fatal', flag, false),
  CACHE_PLUGIN: setting('defaults.fact_caching', text, 'memory'),
  CACHE_PLUGIN_CONNECTION: optional('defaults.fact_caching_connection', text),
  CACHE_PLUGIN_TIMEOUT: setting('defaults.fact_caching_timeout', integer, 86400),
  CALLBACKS_ENABLED: setting('defaults.callbacks_enabled', list, []),
  COLLECTIONS_PATHS: setting('defaults.collections_path', searchPath, [
    '~/.ansible/collections',
    '/usr/share/ansible/collections',
  ]),
  DEFAULT_ACTION_PLUGIN_PATH: setting('defaults.action_plugins', searchPath, [
    '~/.ansible/plugins/action',
    '/usr/share/ansible/plugins/action',
  ]),
  DEFAULT_ASK_VAULT_PASS: setting('defaults.ask_vault_pass', flag, false),
  DEFAULT_BECOME: setting('privilege_escalation.become', flag, false),
  DEFAULT_BECOME_EXE: optional('privilege_escalation.become_exe', text),
  DEFAULT_BECOME_FLAGS: setting('privilege_escalation.become_flags', text, ''),
  DEFAULT_BECOME_METHOD: setting('privilege_escalation.become_method', text, 'sudo'),
  DEFAULT_BECOME_USER: setting('privilege_escalation.become_user', text, 'root'),
  DEFAULT_EXECUTABLE: setting('defaults.executable', text, '/bin/sh'),
  DEFAULT_FILTER_PLUGIN_PATH: setting('defaults.filter_plugins', searchPath, [
    '~/.ansible/plugins/filter',
    '/usr/share/ansible/plugins/filter',
  ]),
  DEFAULT_FORCE_HANDLERS: setting('defaults.force_handlers', flag, false),
  DEFAULT_FORKS: setting('defaults.forks', integer, 5),
  DEFAULT_GATHERING: setting('defaults.gathering', oneOf('explicit', 'implicit', 'smart'), 'implicit'),
  DEFAULT_HASH_BEHAVIOUR: setting('defaults.hash_behaviour', oneOf('merge', 'replace'), 'replace'),
  DEFAULT_HOST_LIST: setting('defaults.inventory', pathList, ['/etc/ansible/hosts']),
  DEFAULT_INVENTORY_PLUGIN_PATH: setting('defaults.inventory_plugins', searchPath, [
    '~/.ansible/plugins/inventory',
    '/usr/share/ansible/plugins/inventory',
  ]),
  DEFAULT_JINJA2_EXTENSIONS: setting('defaults.jinja2_extensions', list, []),
  DEFAULT_JINJA2_NATIVE: setting('defaults.jinja2_native', flag, true),
  DEFAULT_LOG_PATH: optional('defaults.log_path', settingPath),
  DEFAULT_LOOKUP_PLUGIN_PATH: setting('defaults.lookup_plugins', searchPath, [
    '~/.ansible/plugins/lookup',
    '/usr/share/ansible/plugins/lookup',
  ]),
  DEFAULT_MANAGED_STR: setting('defaults.ansible_managed', text, 'Ansible managed'),
  DEFAULT_MODULE_PATH: setting('defaults.library', searchPath, [
    '~/.ansible/plugins/modules',
    '/usr/share/ansible/plugins/modules',
  ]),
  DEFAULT_NO_LOG: setting('defaults.no_log', flag, false),
  DEFAULT_POLL_INTERVAL: setting('defaults.poll_interval', integer, 15),
  DEFAULT_PRIVATE_KEY_FILE: optional('defaults.private_key_file', settingPath),
  DEFAULT_PRIVATE_ROLE_VARS: setting('defaults.private_role_vars', flag, false),
  DEFAULT_REMOTE_PORT: optional('defaults.remote_port', integer),
  DEFAULT_REMOTE_USER: optional('defaults.remote_user', text),
  DEFAULT_ROLES_PATH: setting('defaults.roles_path', searchPath, [
    '~/.ansible/roles',
    '/usr/share/ansible/roles',
    '/etc/ansible/roles',
  ]),
  DEFAULT_STDOUT_CALLBACK: setting('defaults.stdout_callback', text, 'default'),
  DEFAULT_STRATEGY: setting('defaults.strategy', text, 'linear'),
  DEFAULT_TEST_PLUGIN_PATH: setting('defaults.test_plugins', searchPath, [
    '~/.ansible/plugins/test',
    '/usr/share/ansible/plugins/test',
  ]),
  DEFAULT_TIMEOUT: setting('defaults.timeout', integer, 10),
  DEFAULT_TRANSPORT: setting('defaults.transport', text, 'ssh'),
  DEFAULT_VARS_PLUGIN_PATH: setting('defaults.vars_plugins', searchPath, [
    '~/.ansible/plugins/vars',
    '/usr/share/ansible/plugins/vars',
  ]),
  DEFAULT_VAULT_IDENTITY_LIST: setting('defaults.vault_identity_list', list, []),
  DEFAULT_VAULT_PASSWORD_FILE: optional('defaults.vault_password_file', settingPath),
  DEFAULT_VERBOSITY: setting('defaults.verbosity', integer, 0),
  DIFF_ALWAYS: setting('diff.always', flag, false),
  DUPLICATE_YAML_DICT_KEY: setting('defaults.duplicate_dict_key', oneOf('error', 'ignore', 'warn'), 'warn'),
  ERROR_ON_MISSING_HANDLER: setting('defaults.error_on_missing_handler', flag, true),
  HOST_KEY_CHECKING: setting('defaults.host_key_checking', flag, true),
  HOST_PATTERN_MISMATCH: setting('inventory.host_pattern_mismatch', oneOf('error', 'ignore', 'warning'), 'warning'),
  INJECT_FACTS_AS_VARS: setting('defaults.inject_facts_as_vars', flag, true),
  INVALID_TASK_ATTRIBUTE_FAILED: setting('defaults.invalid_task_attribute_failed', flag, true),
  INVENTORY_ENABLED: setting('inventory.enable_plugins', list, ['host_list', 'script', 'auto', 'yaml', 'ini', 'toml']),
  INVENTORY_IGNORE_EXTS: setting('defaults.inventory_ignore_extensions inventory.ignore_extensions', list, [
    '.pyc',
    '.pyo',
    '.swp',
    '.bak',
    '~',
    '.rpm',
    '.md',
    '.txt',
    '.rst',
    '.orig',
    '.cfg',
    '.retry',
  ]),
  INVENTORY_IGNORE_PATTERNS: setting('defaults.inventory_ignore_patterns inventory.ignore_patterns', list, []),
  PLAYBOOK_VARS_ROOT: setting('defaults.playbook_vars_root', oneOf('all', 'bottom', 'top'), 'top'),
  RETRY_FILES_ENABLED: setting('defaults.retry_files_enabled', flag, false),
  TAGS_RUN: setting('tags.run', list, []),
  TAGS_SKIP: setting('tags.skip', list, []),
  TASK_TIMEOUT: setting('defaults.task_timeout', integer, 0),
  TRANSFORM_INVALID_GROUP_CHARS: setting(
    'defaults.force_valid_group_names',
    oneOf('always', 'ignore', 'never', 'silently'),
    'never',
  ),
  VARIABLE_PLUGINS_ENABLED: setting('defaults.vars_plugins_enabled', list, ['host_group_vars']),
  VARIABLE_PRECEDENCE: setting('defaults.precedence', list, [
    'all_inventory',
    'groups_inventory',
    'all_plugins_inventory',
    'all_plugins_play',
    'groups_plugins_inventory',
    'groups_plugins_play',
  ]),
  YAML_FILENAME_EXTENSIONS: setting('defaults.yaml_valid_extensions', list, ['.yml', '.yaml', '.json']),
} as const;

/** The environment variables whose names do not follow from their setting's. */
const IRREGULAR_VARIABLES: Readonly<Record<string, string | null>> = {
  COLLECTIONS_PATHS: 'ANSIBLE_COLLECTIONS_PATH',
  DEFAULT_ACTION_PLUGIN_PATH: 'ANSIBLE_ACTION_PLUGINS',
  DEFAULT_FILTER_PLUGIN_PATH: 'ANSIBLE_FILTER_PLUGINS',
  DEFAULT_HOST_LIST: 'ANSIBLE_INVENTORY',
  DEFAULT_INVENTORY_PLUGIN_PATH: 'ANSIBLE_INVENTORY_PLUGINS',
  DEFAULT_LOOKUP_PLUGIN_PATH: 'ANSIBLE_LOOKUP_PLUGINS',
  DEFAULT_MANAGED_STR: null,
  DEFAULT_MODULE_PATH: 'ANSIBLE_LIBRARY',
  DEFAULT_TEST_PLUGIN_PATH: 'ANSIBLE_TEST_PLUGINS',
  DEFAULT_VARS_PLUGIN_PATH: 'ANSIBLE_VARS_PLUGINS',
  INJECT_FACTS_AS_VARS: 'ANSIBLE_INJECT_FACT_VARS',
  INVENTORY_IGNORE_EXTS: 'ANSIBLE_INVENTORY_IGNORE',
  INVENTORY_IGNORE_PATTERNS: 'ANSIBLE_INVENTORY_IGNORE_REGEX',
  TAGS_RUN: 'ANSIBLE_RUN_TAGS',
  TAGS_SKIP: 'ANSIBLE_SKIP_TAGS',
  VARIABLE_PLUGINS_ENABLED: 'ANSIBLE_VARS_ENABLED',
  VARIABLE_PRECEDENCE: 'ANSIBLE_PRECEDENCE',
  YAML_FILENAME_EXTENSIONS: 'ANSIBLE_YAML_FILENAME_EXT',
};

/** The environment variable that overrides a setting; `null` if there is none. */
export function variableOf(name: string): string | null {
  const irregular = IRREGULAR_VARIABLES[name];
  return irregular === undefined ? `ANSIBLE_${name.replace(/^(?:DEFAULT|ANSIBLE)_/, '')}` : irregular;
}
