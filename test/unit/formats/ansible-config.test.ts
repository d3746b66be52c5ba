import fc from 'fast-check';
import { expect, it } from 'vitest';
import { AnsibleConfig, parseConfigFile } from '../../../lib/formats/ansible-config.js';
import { ask, memoryBackend } from '../../support/ask.js';
import { faultOf } from '../../support/projects.js';

const parse = (text: string, env = {}) =>
  new AnsibleConfig(parseConfigFile(text, '/repo/ansible.cfg', 'ansible.cfg'), '/repo', new Map(Object.entries(env)));

const FILE = `[DEFAULT]
forks = 7
[defaults]
# a comment
Remote_User: "deploy" ; another
transport = local # kept
force_handlers = maybe
inject_facts_as_vars = No
roles_path = roles:../common:{{CWD}}/more:~/roles
inventory = prod, stage
callbacks_enabled = 'a', b
ansible_managed = 50%
    of it

    ends
[varforge]
dialect = legacy
`;

it.each([
  ['a clean file', FILE],
  ['CRLF and a byte order mark', `\ufeff${FILE.replaceAll('\n', '\r\n')}`],
  ['tabs and no final line break', FILE.replaceAll(' = ', '\t=\t').trimEnd()],
])('reads settings from %s', (_, text) => {
  const config = parse(text);
  expect(config.get('DEFAULT_FORKS')).toBe(7);
  expect(config.get('DEFAULT_REMOTE_USER')).toBe('deploy');
  expect(config.get('DEFAULT_TRANSPORT')).toBe('local # kept');
  expect(config.get('DEFAULT_FORCE_HANDLERS')).toBe(false);
  expect(config.get('INJECT_FACTS_AS_VARS')).toBe(false);
  expect(config.get('DEFAULT_ROLES_PATH')).toEqual(['/repo/roles', '/common', '/repo/more', '~/roles']);
  expect(config.get('DEFAULT_HOST_LIST')).toEqual(['/repo/prod', '/repo/stage']);
  expect(config.get('CALLBACKS_ENABLED')).toEqual(['a', 'b']);
  expect(config.get('DEFAULT_MANAGED_STR')).toBe('50%\nof it\n\nends');
  expect(config.get('DEFAULT_HASH_BEHAVIOUR')).toBe('replace');
  expect(config.raw('varforge', 'dialect')).toBe('legacy');
});

it('puts the environment over the file', () => {
  const config = parse('[defaults]\nforks = many\ngathering = smart', { ANSIBLE_FORKS: '9', ANSIBLE_RUN_TAGS: 'a,b' });
  expect([config.get('DEFAULT_FORKS'), config.get('DEFAULT_GATHERING')]).toEqual([9, 'smart']);
  expect(config.get('TAGS_RUN')).toEqual(['a', 'b']);
  expect(faultOf(() => parse('', { ANSIBLE_FORKS: 'x' }))?.message).toBe(
    "ANSIBLE_FORKS must be a whole number, not 'x'",
  );
});

it('expands ~ and variables in paths, and takes the root for $PWD', () => {
  const env = { HOME: '/home/me', PWD: '/elsewhere', SUB: 'x' };
  const config = parse('[defaults]\nroles_path = $PWD/galaxy:~/r:a/$SUB:$UNSET/r', env);
  expect(config.get('DEFAULT_ROLES_PATH')).toEqual(['/repo/galaxy', '/home/me/r', '/repo/a/x', '$UNSET/r']);
  expect(config.get('COLLECTIONS_PATHS')[0]).toBe('/home/me/.ansible/collections');
  expect(parse('', { ANSIBLE_HOME: '/opt/a' }).get('DEFAULT_ROLES_PATH')[0]).toBe('/opt/a/roles');
});

it('keeps nothing from one request for another with other settings', async () => {
  const files = { hosts: '[a-b]\nn1', 'ci/ansible.cfg': '[defaults]\nforce_valid_group_names = silently' };
  const opened = await memoryBackend({ files }).openProject('files');
  const groups = async (env) =>
    Object.keys((await ask(files, { op: 'inventory', env }, { openProject: async () => opened })).groups);
  expect(await groups({})).toContain('a-b');
  expect(await groups({ ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS: 'silently' })).toContain('a_b');
  expect(await groups({ ANSIBLE_CONFIG: 'absent.cfg' })).toContain('a-b');
  expect(await groups({ ANSIBLE_CONFIG: 'ci' })).toContain('a_b');
});

it('looks up only what it can know', async () => {
  const templates = ['DEFAULT_TIMEOUT', 'constructor', 'DEFAULT_ROLES_PATH', 'DEFAULT_LOCAL_TMP'].map(
    (name) => `{{ lookup('config', '${name}') }}`,
  );
  const { hosts } = await ask({ hosts: 'web1' }, { op: 'render', inventory: ['hosts'], templates });
  expect(hosts.web1.map(({ value, error }) => value ?? error.code)).toEqual([
    10,
    'template',
    'unsupported',
    'unsupported',
  ]);
});

it.each([
  ['forks = 1', 1, 'before the first [section]'],
  ['[defaults]\nforks', 2, 'key = value'],
  ['[defaults]\nforks = many', 2, 'forks must be a whole number'],
  ['[defaults]\nhash_behaviour = deep', 2, 'merge, replace'],
  ['[defaults]\nforks = 1\nFORKS = 2', 3, 'twice'],
  ['[defaults]\n[defaults]', 2, 'twice'],
])('refuses %j', (text, line, cause) => {
  const expected = { code: 'syntax', source: `ansible.cfg:${line}`, message: expect.stringContaining(cause) };
  expect(faultOf(() => parse(text))).toMatchObject(expected);
});

it('gives settings or a syntax error for any text', () => {
  const piece = fc.oneof(
    fc.constantFrom('[defaults]\n', '\n', ' ', '=', ':', ';', 'forks', 'inventory', '['),
    fc.string(),
  );
  const property = fc.property(fc.array(piece), (parts) => {
    expect(faultOf(() => parse(parts.join('')))?.code ?? 'syntax').toBe('syntax');
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
