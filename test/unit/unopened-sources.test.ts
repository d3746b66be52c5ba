import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Varforge } from '../../lib/index.js';
import { ciphertextHash, vaultNamesText } from '../../lib/project/vault-names.js';
import { ask } from '../support/ask.js';
import { temporaryDirectory } from '../support/directories.js';
import { playOf } from '../support/plays.js';
import { VAULT_PASSWORD, vaultFile, vaultValue } from '../support/vault.js';

const VAULT = vaultFile('vault_token: MARKER\nport: 8443\n');
const LOCKED = {
  hosts: '[web]\nweb1 own=1\n[db]\ndb1\n',
  'group_vars/all.yml': "port: 80\nuser: app\ntoken: '{{ vault_token }}'\n",
  'group_vars/web.yml': VAULT,
};

const kinds = (needs = []) => [...new Set(needs.map(({ kind }) => kind))];
const plan = async (files, request = {}) =>
  (await ask({ hosts: 'web1\n', ...files }, { op: 'plan', playbook: 'site.yml', hosts: 'web1', ...request })).payloads;
const check = (files) => ask({ hosts: 'web1\n', ...files }, { op: 'check', playbook: 'site.yml', hosts: 'web1' });
const render = async (files, templates, request = {}) =>
  (await ask({ hosts: 'web1\n', ...files }, { op: 'render', templates, ...request })).hosts.web1;

describe('a locked vault file', () => {
  it('makes provisional what it could override, and nothing else', async () => {
    const { web1, db1 } = (await ask(LOCKED, { op: 'vars', extraVars: { stage: 'prod' } })).hosts;
    expect(web1).toMatchObject({
      vars: { own: 1, stage: 'prod' },
      errors: {},
      previews: { port: 80, token: '{{ vault_token }}' },
    });
    expect(Object.keys(web1.deferred)).toEqual(['port', 'user', 'token']);
    expect(web1.unopened).toEqual([{ kind: 'vault', source: 'group_vars/web.yml:1' }]);
    expect(db1.vars).toEqual({ port: 80, user: 'app', stage: 'prod' });
  });

  it('hides only its own names where they are on record, and while the record fits', async () => {
    const names = (text) =>
      vaultNamesText(
        new Map([
          ['group_vars/web.yml', { sha256: ciphertextHash(Buffer.from(text)), names: ['vault_token', 'port'] }],
        ]),
      );
    const varsOf = async (text) =>
      (await ask({ ...LOCKED, '.varforge-vault-names.yml': names(text) }, { op: 'vars' })).hosts.web1.vars;
    expect(await varsOf(VAULT.replaceAll('\n', '\r\n'))).toEqual({ own: 1, user: 'app' });
    expect(await varsOf(vaultFile('older: 1'))).toEqual({ own: 1 });
  });

  it('reads a record of version 1', async () => {
    const stored = (name) => readFileSync(join(import.meta.dirname, '../fixtures/vault-names-v1', name), 'utf8');
    const files = {
      ...LOCKED,
      'group_vars/web.yml': stored('vault.yml'),
      '.varforge-vault-names.yml': stored('names.yml'),
    };
    expect((await ask(files, { op: 'vars' })).hosts.web1.vars).toEqual({ own: 1, user: 'app' });
  });

  it.each(['', '{{{', 'version: 2\nfiles: {}\n', 'version: 1\nfiles: {a: {names: 1}}\n'])(
    'goes on with a warning past the damaged record %j',
    async (text) => {
      const { hosts, warnings } = await ask({ ...LOCKED, '.varforge-vault-names.yml': text }, { op: 'vars' });
      expect(hosts.web1.vars).toEqual({ own: 1 });
      expect(warnings).toMatchObject([
        { source: '.varforge-vault-names.yml:1', hint: expect.stringContaining('vault-names') },
      ]);
    },
  );

  it('may override a variable that would fail', async () => {
    const files = { ...LOCKED, 'group_vars/all.yml': `port: "{{ undef(hint='set it') }}"\n` };
    expect((await check({ ...files, 'site.yml': playOf('command: a {{ port }}') })).findings).toEqual([]);
  });

  it.each([
    [
      'serial',
      `${playOf("debug: {msg: '{{ ansible_play_batch }}'}")}  vars_files: [group_vars/web.yml]\n  serial: '{{ port }}'\n`,
    ],
    ['end_host', playOf('{meta: end_host, when: port > 80}', "debug: {msg: '{{ ansible_play_hosts }}'}")],
  ])("makes the play's lists of hosts provisional through %s", async (_, site) => {
    const last = (await plan({ ...LOCKED, 'site.yml': site }, { hosts: 'all' })).at(-1);
    expect([last.host, last.args, last.preview.args]).toEqual(['db1', {}, { msg: ['web1', 'db1'] }]);
  });

  it.each([
    ['handlers: [import_tasks: roles/r/handlers/main.yml]', ['site.yml:4', 'site.yml:5']],
    ['roles: [r]', ['roles/r/tasks/main.yml:1', 'site.yml:4', 'site.yml:5']],
  ])('may hold any handler: %s', async (line, sources) => {
    const payloads = await plan({
      'site.yml': `${playOf('{command: a, changed_when: true, notify: reload}')}  ${line}\n`,
      'roles/r/tasks/main.yml': '- ping:\n',
      'roles/r/handlers/main.yml': vaultFile('- {name: reload, command: b}\n'),
    });
    expect(payloads.map(({ source }) => source)).toEqual(sources);
    expect(kinds(payloads.at(-1).needs)).toEqual(['vault']);
  });

  it('is previewed as if it overrode nothing, through conditions, loops and set_fact', async () => {
    const payloads = await plan({
      ...LOCKED,
      'site.yml': playOf(
        "set_fact: {next: '{{ port + 1 }}', sure: '{{ own }}'}",
        '{set_fact: {sure2: 2}, when: port > 100}',
        "{command: 'a {{ item }} {{ next }}', loop: ['{{ user }}']}",
        "debug: {msg: '{{ sure }}'}",
        "debug: {msg: '{{ own }} {{ sure2 | default(0) }}'}",
        'assert: {that: vault_token is defined}',
      ),
    });
    expect(payloads.map(({ status }) => status)).toEqual([
      'deferred',
      'deferred',
      'deferred',
      'ready',
      'deferred',
      'deferred',
    ]);
    expect(payloads[0].args).toEqual({ sure: 1 });
    expect(payloads[1].preview).toEqual({ skipped: true });
    expect([payloads[2].args, payloads[2].preview.args]).toEqual([{}, { _raw_params: 'a app 81' }]);
    expect(payloads[4].preview.args).toEqual({ msg: '1 0' });
  });

  it('may say how a host is reached', async () => {
    const [payload] = await plan({ ...LOCKED, 'site.yml': playOf('ping:') });
    expect([payload.status, payload.connection, payload.preview.connection.address]).toEqual([
      'deferred',
      undefined,
      'web1',
    ]);
  });

  it('gives no false finding, and hides no true one', async () => {
    const { findings } = await check({
      ...LOCKED,
      'site.yml': playOf(
        'command: a {{ token }}',
        'command: b {{ port | nosuch }}',
        "command: c {{ port }} {{ own + 'x' }}",
      ),
    });
    expect(findings.map(({ source }) => source)).toEqual(['site.yml:5', 'site.yml:6']);
  });

  it.each([
    ['include_vars', { 'site.yml': playOf('include_vars: v.yml', 'command: a {{ x | default(1) }}'), 'v.yml': VAULT }],
    [
      'vars_files',
      { 'site.yml': `${playOf('command: a {{ x | default(1) }}')}  vars_files: [v.yml]\n`, 'v.yml': VAULT },
    ],
    [
      "a role's vars",
      { 'site.yml': `${playOf('command: a {{ x | default(1) }}')}  roles: [r]\n`, 'roles/r/vars/main.yml': VAULT },
    ],
    [
      'a task file',
      { 'site.yml': playOf('import_tasks: t.yml', 'command: a {{ x | default(1) }}'), 't.yml': vaultFile('- ping:\n') },
    ],
  ])('stops nothing as %s', async (_, files) => {
    const last = (await plan(files)).at(-1);
    expect([last.args, last.preview.args, kinds(last.needs)]).toEqual([{}, { _raw_params: 'a 1' }, ['vault']]);
  });

  it('stops nothing as extra variables, and is outranked by later ones', async () => {
    const request = { extraVarsFiles: [{ name: 'e.yml', text: VAULT }], extraVars: { late: 1 } };
    expect(await render({}, ['{{ late }}', '{{ x | default(1) }}'], request)).toMatchObject([
      { value: 1 },
      { preview: 1 },
    ]);
  });

  it('is still an error where passwords are given and none fits', async () => {
    expect((await ask(LOCKED, { op: 'vars', vaultPasswords: ['wrong'] })).error.code).toBe('vault');
  });
});

it('takes a locked inline value as unknown, and the rest as certain', async () => {
  const { web1 } = (
    await ask({ hosts: 'web1\n', 'group_vars/all.yml': `user: app\ntoken: ${vaultValue('x')}` }, { op: 'vars' })
  ).hosts;
  expect(web1).toMatchObject({
    vars: { user: 'app' },
    deferred: { token: [{ kind: 'vault', source: 'group_vars/all.yml:2' }] },
  });
});

describe('a role that is not there', () => {
  const site = (role) =>
    `${playOf('command: after {{ inventory_hostname }} {{ x | default(1) }}')}  roles: [${role}]\n`;

  it.each([
    ['vendor.nginx', { 'requirements.yml': 'roles:\n  - name: vendor.nginx\n' }],
    ['ansible-ntp', { 'roles/requirements.yml': '- src: git+https://example.com/a/ansible-ntp.git,v1\n' }],
    ['acme.base.web', {}],
    ['ntp', { 'deploy/roles/base/meta/requirements.yml': '[ntp]' }],
    ['app', { '.gitmodules': '[submodule "app"]\n\tpath = roles/app\n' }],
  ])('is unknown where it is declared: %s', async (role, files) => {
    const [standIn, after] = await plan({ ...files, 'site.yml': site(role) });
    expect(standIn.needs).toEqual([{ kind: 'role', name: role }]);
    expect([after.args, after.preview.args, kinds(after.needs)]).toEqual([
      {},
      { _raw_params: 'after web1 1' },
      ['role'],
    ]);
  });

  it.each([
    ['{src: "https://example.com/a/ntp.git", scm: git}'],
    ['"git+https://example.com/a/b,v1,ntp"'],
    ['{role: ntp, version: 1}'],
  ])('is declared by the dependency %s', async (entry) => {
    const [standIn] = await plan({ 'roles/app/meta/main.yml': `dependencies: [${entry}]`, 'site.yml': site('app') });
    expect(standIn.needs).toEqual([{ kind: 'role', name: 'ntp' }]);
  });

  it.each([
    'import_tasks: roles/ntp/tasks/main.yml',
    'include_tasks: roles/ntp/tasks/main.yml',
    'include_vars: roles/ntp/defaults/main.yml',
    'template: {src: roles/ntp/templates/a.j2, dest: /a}',
  ])('may have the file of %s', async (task) => {
    const [{ needs }] = await plan({ 'requirements.yml': '[ntp]', 'site.yml': playOf(task) });
    expect(needs).toEqual([{ kind: 'role', name: 'ntp' }]);
  });

  it('is an error where nothing declares it', async () => {
    const files = { hosts: 'web1\n', 'site.yml': site('ngnix'), 'requirements.yml': '[{name: nginx}]' };
    expect((await ask(files, { op: 'plan', playbook: 'site.yml' })).error.code).toBe('not-found');
  });

  it('may have the handler and the variable that a task names', async () => {
    const tasks = playOf("{command: 'a {{ of_the_role }}', notify: restart nginx}");
    expect((await check({ 'requirements.yml': '[nginx]', 'site.yml': `${tasks}  roles: [nginx]\n` })).findings).toEqual(
      [],
    );
  });
});

describe('a file that cannot be read here', () => {
  it('is unknown outside the project, and can be answered', async () => {
    const templates = [
      "{{ lookup('file', '~/.ssh/id.pub') }}",
      "{{ query('fileglob', '/etc/*.conf') }}",
      "{{ query('first_found', ['/etc/x'], skip=true) }}",
    ];
    const keys = (await render({}, templates)).map(({ deferred: [need] }) => `${need.kind} ${need.key}`);
    expect(keys).toEqual(['file file:~/.ssh/id.pub', 'file fileglob:/etc/*.conf', 'file file:/etc/x']);
    const answers = { 'file:~/.ssh/id.pub': 'key\n', 'fileglob:/etc/*.conf': ['/etc/a.conf'], 'file:/etc/x': null };
    expect(await render({}, templates, { answers })).toEqual([
      { value: 'key' },
      { value: ['/etc/a.conf'] },
      { value: [] },
    ]);
    expect(await render({}, ["{{ lookup('file', '/dev/null') }}"])).toEqual([{ value: '' }]);
  });

  it.each([
    ['group_vars/all.yml', 'file:group_vars/all.yml', []],
    ['vars/z.yml', 'file:vars/z.yml', ['include_vars: {dir: vars}']],
    ['inventory/z.yml', 'file:inventory/z.yml', []],
  ])('is unknown behind the link %s, which leads outside', async (link, key, tasks) => {
    const top = temporaryDirectory({
      'outside.yml': 'x: MARKER\n',
      'repo/inventory/hosts': 'web1\n',
      'repo/group_vars/.keep': '',
      'repo/vars/a.yml': 'x: 1\n',
      'repo/site.yml': playOf(...tasks, "debug: {msg: '{{ x | default(1) }}'}"),
    });
    symlinkSync('../../outside.yml', join(top, 'repo', link));
    const { payloads } = await new Varforge().plan({
      project: join(top, 'repo'),
      inventory: ['inventory'],
      playbook: 'site.yml',
    });
    expect(payloads.at(-1)).toMatchObject({ status: 'deferred', needs: [{ key }], preview: { args: { msg: 1 } } });
  });

  it.each([
    ['group_vars/all/private', '{{ x }}', ['hosts']],
    ['inventory', '{{ x }}', ['hosts', 'inventory']],
    ['files/site/theme', "{{ query('community.general.filetree', 'site') | length }}", ['hosts']],
  ])('is unknown in the empty submodule %s', async (path, template, inventory) => {
    const files = {
      '.gitmodules': `[submodule "s"]\n\tpath = ${path}\n`,
      'group_vars/all/main.yml': 'x: 1\n',
      'files/site/a': '',
    };
    const site = playOf(`debug: {msg: "${template}"}`);
    expect(kinds((await plan({ ...files, 'site.yml': site }, { inventory }))[0].needs)).toEqual(['file']);
  });

  it.each([
    'include_tasks: /etc/{{ token }}',
    "include_role: {name: 'acme.base.{{ token }}'}",
    `{debug: {msg: "{{ lookup('vars', 'ansible_' ~ token) }}"}}`,
    `{debug: , loop: ["{{ lookup('vars', 'ansible_' ~ token) }}"]}`,
  ])('does not show a secret in the name of what %s lacks', async (task) => {
    const site = `${playOf('setup:', task)}  vars_files: ['/etc/{{ token }}.yml']\n`;
    const payloads = await plan({ ...LOCKED, 'site.yml': site }, { vaultPasswords: [VAULT_PASSWORD] });
    expect(payloads.at(-1).status).toBe('deferred');
    expect(JSON.stringify(payloads)).not.toContain('MARKER');
  });

  it.each([
    '{copy: {content: a, dest: vars/new.yml}, delegate_to: localhost}',
    '{shell: ./generate > vars/new.yml, delegate_to: localhost}',
  ])('may be in a folder after %s', async (writer) => {
    const globs = [`query('fileglob', 'vars/*.yml')`, `'vars/*.yml' | fileglob`, `query('fileglob', 'vars/*.json')`];
    const reads = [...globs.map((glob) => `debug: {msg: "{{ ${glob} }}"}`), 'include_vars: {dir: vars}'];
    const payloads = await plan({ 'vars/old.yml': 'x: 1\n', 'site.yml': playOf(writer, ...reads) });
    expect(payloads.slice(1).map(({ status }) => status)).toEqual(['deferred', 'deferred', 'ready', 'deferred']);
  });

  it.each([
    '{file: {path: files, state: absent}, delegate_to: localhost}',
    '{copy: {src: /build/, dest: files}, delegate_to: localhost}',
  ])('is unknown anywhere below the folder of %s', async (writer) => {
    const payloads = await plan({
      'files/a': 'old',
      'site.yml': playOf(writer, `debug: {msg: "{{ lookup('file', 'a') }}"}`),
    });
    expect(payloads[1].needs).toMatchObject([{ key: 'file:files/a' }]);
  });

  it('starts no rescue', async () => {
    const payloads = await plan({
      'site.yml': playOf('{block: [include_vars: /etc/site.yml], rescue: [command: mend]}'),
    });
    expect(payloads.map(({ status, action }) => `${status} ${action}`)).toEqual(['deferred include_vars']);
  });

  it.each([
    ['{copy: {content: new, dest: made.txt}, delegate_to: localhost}', { 'made.txt': 'old' }],
    ['fetch: {src: /a, dest: made.txt, flat: true}', {}],
    ['{lineinfile: {name: made.txt, line: new}, delegate_to: localhost}', { 'made.txt': 'old' }],
    ['synchronize: {mode: pull, src: /a, dest: made.txt}', { 'made.txt': 'old' }],
    [`{copy: {content: new, dest: made.txt}, delegate_to: "{{ lookup('pipe', 'a') }}"}`, { 'made.txt': 'old' }],
    [`debug: {msg: "{{ lookup('password', 'made.txt length=9') }}"}`, {}],
    ['{command: ./generate, delegate_to: localhost}', {}],
  ])('is unknown after %s', async (writer, files) => {
    const read = `debug: {msg: "{{ lookup('file', 'made.txt') }} {{ lookup('file', 'other.txt') }}"}`;
    const payloads = await plan({ ...files, 'other.txt': 'same', 'site.yml': playOf(writer, read) });
    expect(payloads[1]).toMatchObject({
      needs: [{ key: 'file:made.txt' }],
      preview: { args: { msg: "{{ lookup('file', 'made.txt') }} same" } },
    });
  });
});

describe('a plugin that is not run', () => {
  it('may set any variable, if it is a vars plugin', async () => {
    const files = {
      hosts: 'web1\n',
      'vars_plugins/store.py': 'class VarsModule: ...\n',
      'group_vars/all.yml': "url: 'db://{{ secret }}'\n",
    };
    const { errors, deferred } = (await ask(files, { op: 'vars' })).hosts.web1;
    expect([errors, kinds(deferred.url)]).toEqual([{}, ['plugin']]);
  });

  it("sets only a sops file's names", async () => {
    const files = {
      hosts: 'web1\n',
      'ansible.cfg': '[defaults]\nvars_plugins_enabled = host_group_vars,community.sops.sops\n',
      'group_vars/all.yml': 'user: app\nport: 80\n',
      'group_vars/all.sops.yml': 'port: ENC[AES256_GCM,data:x]\nsops: {mac: x}\n',
    };
    const { vars, deferred } = (await ask(files, { op: 'vars' })).hosts.web1;
    expect([vars, Object.keys(deferred)]).toEqual([{ user: 'app' }, ['port']]);
  });

  it('lets a sops file outrank the plain files of its folder and of later groups', async () => {
    const files = {
      hosts: '[a]\nweb1\n[b]\nweb1\n',
      'ansible.cfg': '[defaults]\nvars_plugins_enabled = host_group_vars,community.sops.sops\n',
      'group_vars/a/keys.sops.yml': 'port: ENC[AES256_GCM,data:x]\nsops: {mac: x}\n',
      'group_vars/a/main.yml': 'port: 80\n',
      'group_vars/b.yml': 'port: 81\n',
    };
    expect(Object.keys((await ask(files, { op: 'vars' })).hosts.web1.deferred)).toEqual(['port']);
  });

  it('may have any filter, if its file does not list them', async () => {
    const plugin = 'class FilterModule:\n    def filters(self):\n        return table()\n';
    const [{ deferred }] = await render({ 'filter_plugins/own.py': plugin }, ['{{ 1 | only_enabled }}']);
    expect(deferred).toMatchObject([{ kind: 'plugin', name: 'only_enabled', args: [1] }]);
  });
});
