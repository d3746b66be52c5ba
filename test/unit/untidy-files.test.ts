import { describe, expect, it } from 'vitest';
import { execute } from '../../lib/service/execute.js';
import { ask, memoryBackend } from '../support/ask.js';
import { playOf } from '../support/plays.js';
import { VAULT_PASSWORD, vaultFile, vaultValue } from '../support/vault.js';

const CLEAN = {
  'ansible.cfg': '[defaults]\ninventory = inventory\nremote_user = zoë\nroles_path = my rôles\n',
  'inventory/a hosts.ini': '[web]\nweb1 city=東京 port=80\n\n[web:vars]\nregion=süd\n',
  'inventory/b.yml': 'db:\n  hosts:\n    db1:\n      port: 5432\n',
  'inventory/c.json': '{"cache": {\n  "hosts": {"cache1": {"port": 1.0}}\n}}\n',
  'inventory/d.toml': '[queue.hosts]\nqueue1 = {port = 5672}\n',
  'inventory/group_vars/all/plain file.yml': `motd: |\n  Grüße\n  {{ inventory_hostname }}\ninline: ${vaultValue('é')}last: 1\n`,
  'inventory/group_vars/all/sealed.yml': `${vaultFile('sealed: ü\n').trimEnd()}\n`,
  'site.yml': `${playOf('include_vars: año/más.json', 'debug: msg={{ [motd, inline, sealed, more, port, city | d, region | d] }}')}  roles: [café]\n`,
  'año/más.json': '{"more": "ñ"}\n',
  'my rôles/café/tasks/main.yml': '- command: echo {{ drink }}\n',
  'my rôles/café/defaults/main.yml': 'drink: crème\n',
};

const plan = (files) =>
  ask(files, { op: 'plan', inventory: [], playbook: 'site.yml', vaultPasswords: [VAULT_PASSWORD], reveal: true });
const clean = await plan(CLEAN);

it('plans a repo with spaces, accents and other scripts', () => {
  expect(clean.payloads.map(({ status }) => status)).toEqual(Array(12).fill('ready'));
  expect(clean.payloads[0]).toMatchObject({ args: { _raw_params: 'echo crème' }, connection: { user: 'zoë' } });
  expect(clean.payloads[8].args.msg).toEqual(['Grüße\nweb1\n', 'é', 'ü', 'ñ', 80, '東京', 'süd']);
});

describe.each(Object.keys(CLEAN))('%s', (path) => {
  it.each([
    ['a byte order mark', (text) => `\ufeff${text}`],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['both', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['no final newline', (text) => text.trimEnd()],
    ['blank lines at its end', (text) => `${text}\n \n`],
  ])('gives the same with %s', async (_, change) => {
    expect(await plan({ ...CLEAN, [path]: change(CLEAN[path]) })).toEqual(clean);
  });

  it.each([
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ...(/[äéüëñè]/.test(CLEAN[path]) ? [['Latin-1', (text) => Buffer.from(text.replace('東京', 'é'), 'latin1')]] : []),
  ])('is named, with the cause, when it is saved as %s', async (_, change) => {
    const { error, payloads } = await plan({ ...CLEAN, [path]: change(CLEAN[path]) });
    expect(error ?? payloads.find((payload) => payload.error)?.error).toMatchObject({
      message: expect.stringContaining('not UTF-8'),
      source: expect.stringContaining(`${path}:`),
    });
  });
});

it('takes tabs for spaces in INI files, and names them in YAML', async () => {
  const tabbed = (path) => ({ ...CLEAN, [path]: CLEAN[path].replace(/(?<!my) +/g, '\t') });
  for (const path of ['ansible.cfg', 'inventory/a hosts.ini', 'inventory/c.json'])
    expect(await plan(tabbed(path))).toEqual(clean);
  expect((await plan(tabbed('inventory/b.yml'))).error).toMatchObject({
    message: expect.stringContaining('tab'),
    source: 'inventory/b.yml:2',
  });
});

it('is not hindered by stray and binary files', async () => {
  const folders = [
    '',
    'inventory/',
    'inventory/group_vars/',
    'inventory/group_vars/all/',
    'my rôles/',
    'my rôles/café/tasks/',
  ];
  const strays = folders.flatMap((folder) =>
    ['.DS_Store', '.main.yml.swp', 'main.yml~', 'old.orig'].map((name) => folder + name),
  );
  const binary = Uint8Array.of(0xff, 0, 0xfe, 1);
  const files = {
    ...CLEAN,
    ...Object.fromEntries([...strays, 'logo.png', 'tool', 'junk.yml'].map((path) => [path, binary])),
  };
  expect(await plan(files)).toEqual(clean);
  const checked = await ask(files, {
    op: 'check',
    inventory: [],
    playbook: 'site.yml',
    vaultPasswords: [VAULT_PASSWORD],
  });
  expect(checked.findings).toEqual([]);
});

it('shows nothing of one request in the next, although the parses are kept', async () => {
  const tasks = [
    'add_host: name=added',
    'group_by: key=made',
    'set_fact: left={{ list.append(1) }}',
    'debug: msg={{ sealed }}',
  ];
  const backend = memoryBackend({
    main: { hosts: 'a list=[]\n', 'host_vars/a': vaultFile('sealed: 1'), 'site.yml': playOf(...tasks) },
  });
  const opened = await backend.openProject('main');
  const warm = async (request) =>
    JSON.parse(
      (
        await execute(
          { project: 'main', inventory: ['hosts'], ...request },
          { ...backend, openProject: async () => opened },
        )
      ).text(),
    );
  const unlocked = { vaultPasswords: [VAULT_PASSWORD] };
  const look = {
    op: 'render',
    templates: ["{{ [groups, list, left | d, extra | d, fact | d, lookup('env', 'A')] }}"],
    ...unlocked,
  };
  const before = await warm(look);
  const request = {
    op: 'plan',
    playbook: 'site.yml',
    extraVars: { extra: 1 },
    facts: { a: { fact: 1 } },
    env: { A: '1' },
  };
  expect(await warm({ ...request, ...unlocked })).toMatchObject({ complete: true });
  expect(await warm(look)).toEqual(before);
  expect((await warm({ op: 'vars' })).hosts.a).toMatchObject({ vars: {}, unopened: [{ kind: 'vault' }] });
});

it.each([
  ['inventory/b.yml', 'db:\n  hosts:\xa0x\n  vars: {}\n', /no-break space/],
  ['inventory/b.yml', '```yaml\ndb:\n```\n', /code fence/],
  ['ansible.cfg', '[defaults]\ninventory = inventory  # ours\n', /comment after a value/],
])('names what was pasted or typed into %s', async (path, text, cause) => {
  expect(JSON.stringify((await plan({ ...CLEAN, [path]: text })).error)).toMatch(cause);
});

it('warns of a key that is given twice, or refuses it where ansible.cfg says so', async () => {
  const files = { hosts: 'a\n', 'host_vars/a.yml': 'x: 1\nx: 2\n' };
  const twice = { source: 'host_vars/a.yml:2', message: expect.stringContaining("'x' is given twice") };
  expect(await ask(files, { op: 'vars' })).toMatchObject({ hosts: { a: { vars: { x: 2 } } }, warnings: [twice] });
  const strict = { ...files, 'ansible.cfg': '[defaults]\nduplicate_dict_key = error\n' };
  expect(await ask(strict, { op: 'vars' })).toMatchObject({ error: twice });
});
