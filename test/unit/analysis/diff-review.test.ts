import { describe, expect, it } from 'vitest';
import { changeLines } from '../../../lib/cli/views/change-lines.js';
import { Dict } from '../../../lib/python/dict.js';
import { ask } from '../../support/ask.js';
import { playOf } from '../../support/plays.js';
import { VAULT_PASSWORD, vaultFile } from '../../support/vault.js';

const PROBE = '{command: probe, register: r}';
const SEND = 'template: {src: t.j2, dest: /t}';
const LOCKED = { 'group_vars/all/vault.yml': vaultFile('pw: hunter2') };

/** An edit is a file's new text, or a pair of what is in it and what takes its place. */
async function diff(before, edits, fields = {}) {
  const base = { hosts: 'a\nb\n', ...before };
  const edited = Object.entries(edits).map(([path, edit]) => [
    path,
    Array.isArray(edit) ? base[path].replace(...edit) : edit,
  ]);
  const files = Object.entries({ ...base, ...Object.fromEntries(edited) }).filter(([, text]) => text !== undefined);
  return ask(Object.fromEntries(files), { op: 'diff', base, playbook: 'site.yml', ...fields });
}

const withRole = (...tasks: string[]) => `${playOf(...tasks)}  roles: [app]\n`;

describe('previews', () => {
  it.each([
    ['a task that fails on both sides', playOf('command: "{{ nope }}"', 'fail: {}', SEND), ''],
    ['an unknown fact', playOf(SEND).replace('false', 'true'), '{{ ansible_fqdn }}'],
    ['a secret', playOf(SEND), '{{ pw }}'],
    ['a rescue', playOf(`{block: [command: a], rescue: [${SEND}]}`), ''],
    ['a handler', `${playOf('{command: a, notify: h}')}  handlers: [{name: h, ${SEND}}]\n`, ''],
  ])('show the edited line beside %s', async (_, site, other) => {
    const before = { ...LOCKED, 'site.yml': site, 'templates/t.j2': `${other}\nssl=on\n` };
    for (const vaultPasswords of [[], [VAULT_PASSWORD]]) {
      const answer = await diff(before, { 'templates/t.j2': ['=on', '=off'] }, { vaultPasswords });
      expect(answer).toMatchObject({
        changes: [{ diff: expect.stringContaining('-ssl=on\n+ssl=off') }],
        uncompared: [],
      });
      expect(JSON.stringify(answer)).not.toContain('hunter2');
    }
  });

  it('show a known value that goes into a hole, unless it is secret', async () => {
    const before = { 'site.yml': playOf(PROBE, 'command: "{{ r.rc * share }}"'), 'group_vars/all.yml': 'share: 5\n' };
    expect((await diff(before, { 'group_vars/all.yml': ['5', '9'] })).changes.at(-1)).toMatchObject({
      ...{ kind: 'payload', uncertain: true, operands: { before: { share: 5 }, after: { share: 9 } } },
      causes: [{ source: 'group_vars/all.yml:1' }],
    });
    const sealed = (share: number) => ({ 'group_vars/all.yml': vaultFile(`share: ${share}`) });
    const answer = await diff({ ...before, ...sealed(55555) }, sealed(99999), { vaultPasswords: [VAULT_PASSWORD] });
    expect(answer.changes.at(-1)).toMatchObject({ kind: 'payload', secret: true });
    expect(JSON.stringify(answer)).not.toMatch(/55555|99999/);
  });

  it('show only the new item of a loop that may run', async () => {
    const before = {
      'site.yml': `${playOf(PROBE, '{apt: {name: "{{ item }}"}, loop: "{{ all }}", when: r.rc == 0}')}  vars: {all: [a, b]}\n`,
    };
    expect((await diff(before, { 'site.yml': ['[a, b]', '[a, new, b]'] })).changes).toMatchObject([
      { after: { item: 'new' }, causes: [{ source: 'site.yml:6', variable: 'all' }] },
    ]);
  });

  it('see no change in tasks that a new vault file only makes provisional', async () => {
    const before = { 'site.yml': playOf('command: "{{ x }}"'), 'group_vars/all/a.yml': 'x: 1\n' };
    expect(await diff(before, LOCKED)).toMatchObject({
      changes: [],
      uncompared: [{ path: 'group_vars/all/vault.yml' }],
    });
  });

  it.each([
    ['a deferred set_fact', playOf(PROBE, '{set_fact: {port: 1}, when: r.rc == 0}', 'command: "{{ port }}"')],
    ['a role that is not installed', `${playOf('ping:')}  roles: [ns.absent.web]\n`],
    ['a condition on the result', playOf('{command: a, register: r, failed_when: r.rc > port}')],
  ])('show an edited variable that %s would hide', async (_, site) => {
    const before = { 'site.yml': `${site}  vars_files: [v.yml]\n`, 'v.yml': 'port: 80\n' };
    expect((await diff(before, { 'v.yml': ['80', '81'] })).changes).toMatchObject([
      { kind: 'var', name: 'port', hosts: ['a', 'b'], beforePreview: 80, afterPreview: 81, uncertain: true },
    ]);
  });

  it('show an edited assertion that only a run can judge', async () => {
    const before = { 'site.yml': playOf(PROBE, 'assert: {that: r.rc == 0}') };
    expect((await diff(before, { 'site.yml': ['== 0', '== 1'] })).changes).toMatchObject([
      { after: { written: { that: 'r.rc == 1' } } },
    ]);
  });

  it('keep the text of a sent file out under no_log', async () => {
    const before = { 'site.yml': playOf('{copy: {src: f, dest: /f}, no_log: true}'), 'files/f': 'hunter1' };
    const answer = await diff(before, { 'files/f': 'hunter2' });
    expect(answer.changes).toMatchObject([{ secret: true }]);
    expect(JSON.stringify(answer)).not.toContain('hunter');
  });
});

describe('the course of a run', () => {
  const before = { 'site.yml': `${playOf('command: a', 'command: b', 'command: c', 'command: a')}  serial: 1\n` };

  it.each([
    ['a move', [/(.*: b\n)(.*: c\n)/, '$2$1'], { kind: 'order', source: 'site.yml:5', hosts: ['a', 'b'] }],
    ['a twin that is gone', ['    - command: a\n', ''], { kind: 'payload', source: 'site.yml:4' }],
    ['serial', ['serial: 1', 'serial: 2'], { kind: 'flow', name: 'serial', before: 1, after: 2 }],
    ['the tags of a play', ['serial', 'tags: db\n  serial'], { kind: 'flow', name: 'tags', after: ['db'] }],
    ['meta', ['command: b', 'command: b\n    - meta: flush_handlers'], { kind: 'flow', name: 'meta: flush_handlers' }],
    ['a fault that stops it', ['serial', 'serail'], { kind: 'flow', afterError: { code: 'syntax' } }],
  ])('has one change for %s', async (_, edit, change) => {
    expect((await diff(before, { 'site.yml': edit })).changes).toMatchObject([change]);
  });

  it('sees the order of batches, and of plays that share no host', async () => {
    expect((await diff(before, { hosts: 'b\na\n' })).changes).toMatchObject([{ kind: 'flow', after: ['b', 'a'] }]);
    const [one, other] = ['a', 'b'].map((host) => playOf('ping:').replace('all', host));
    expect((await diff({ 'site.yml': one + other }, { 'site.yml': other + one })).changes).toMatchObject([
      { kind: 'order' },
    ]);
  });

  it('sees ansible.cfg, but not its colours or its tokens', async () => {
    const config = (n: number) =>
      `[defaults]\nforks = ${n}\nnocows = ${n % 2}\n[galaxy_server.x]\ntoken = hunter${n}\n`;
    expect((await diff({ ...before, 'ansible.cfg': config(5) }, { 'ansible.cfg': config(6) })).changes).toMatchObject([
      { name: 'defaults.forks', before: '5', after: '6', source: 'ansible.cfg:2' },
      { name: 'galaxy_server.x.token', after: '<secret>' },
    ]);
  });

  it("reads a project's file of extra variables on each side", async () => {
    const files = { 'site.yml': playOf('command: "{{ x }}"'), 'e.yml': 'x: a\n' };
    const answer = await diff(files, { 'e.yml': 'x: b\n' }, { extraVarsFiles: [{ name: 'e.yml', text: 'x: b\n' }] });
    expect(answer.changes.at(-1)).toMatchObject({ after: { args: { _raw_params: 'b' } } });
  });
});

describe('what is not compared', () => {
  const filter = (name: string) => `class FilterModule:\n    def filters(self):\n        return {'${name}': str}\n`;
  const before = {
    ...LOCKED,
    'group_vars/all/plain.yml': 'is_on: false\n',
    'site.yml': withRole(
      ...[PROBE, `mine: {a: "{{ 1 | shout }}"}`, 'copy: {src: "{{ r.stdout }}.conf", dest: /c}'],
      ...[`{${SEND}, when: is_on}`, '{command: wipe, tags: never}', '{include_role: {name: later}, when: is_on}'],
      '{command: bin/make.sh, delegate_to: localhost}',
    ),
    ...{ 'roles/app/tasks/main.yml': '- ping:\n', 'roles/other/tasks/main.yml': '- ping:\n' },
    ...{ 'roles/later/meta/main.yml': 'dependencies:\n  - deep\n', 'roles/deep/tasks/main.yml': '- ping:\n' },
    ...{ 'library/mine.py': 'a = 1\n', 'library/unused.py': 'a = 1\n', 'roles/other/library/mine.py': 'a = 1\n' },
    ...{ 'filter_plugins/f.py': filter('shout'), 'filter_plugins/unused.py': filter('whisper') },
    ...{
      'files/x.conf': '1\n',
      'files/x.txt': '1\n',
      'templates/t.j2': '1\n',
      'bin/make.sh': '1\n',
      'README.md': '1\n',
    },
    'requirements.yml': '[{name: app, version: "1"}, {name: other, version: "7"}]\n',
  };

  it.each([
    ['library/mine.py', ['1', '2'], 'a module'],
    ['filter_plugins/f.py', ['str', 'repr'], 'a filter plugin'],
    ['group_vars/all/vault.yml', vaultFile('pw: other'), 'no password'],
    ['requirements.yml', ['"1"', '"2"'], 'role app goes from version 1 to 2'],
    ['files/x.conf', '2\n', 'site.yml:6'],
    ['templates/t.j2', '2\n', 'skipped only if'],
    ['site.yml', ['dest: /t', 'dest: /u'], 'skipped only if'],
    ['site.yml', ['wipe', 'wipe all'], 'tags'],
    ['roles/deep/tasks/main.yml', '- command: a\n', 'site.yml:9'],
    ['bin/make.sh', '2\n', 'on the controller'],
  ])('lists %s', async (path, edit, reason) => {
    expect(await diff(before, { [path]: edit })).toMatchObject({
      changes: [],
      uncompared: [{ path, reason: expect.stringContaining(reason) }],
    });
  });

  it('lists an edit that shows only if the vault says otherwise', async () => {
    const files = {
      ...LOCKED,
      'site.yml': playOf(SEND, 'command: a {{ pin | default(1) }}'),
      't.j2': '{% if tls | default(0) %}on{% endif %}',
    };
    const { uncompared } = await diff(files, { 't.j2': ['on', 'off'], 'site.yml': ['pin', 'pan'] });
    expect(uncompared).toMatchObject([{ path: 't.j2' }, { path: 'site.yml' }]);
  });

  it('lists content that a role which is not installed may read', async () => {
    const files = { 'site.yml': `${playOf('ping:')}  roles: [ns.absent.web]\n` };
    const { uncompared } = await diff(files, { 'services/a.env': '1', 'docs/a.txt': '1', Makefile: '1' });
    expect(uncompared).toMatchObject([{ path: 'services/a.env', hosts: ['a', 'b'] }]);
  });

  it('lists a new version of a role that only an earlier batch includes', async () => {
    const site = `${playOf(`{include_role: {name: app}, when: "inventory_hostname == 'a'"}`)}  serial: 1\n`;
    const files = {
      'site.yml': site,
      'roles/app/defaults/main.yml': 'v: 1\n',
      'requirements.yml': before['requirements.yml'],
    };
    const { uncompared } = await diff(files, { 'requirements.yml': ['"1"', '"2"'] });
    expect(uncompared).toMatchObject([{ path: 'requirements.yml', reason: expect.stringContaining('role app') }]);
  });

  it('is silent on what reaches no host', async () => {
    // The include that is not walked could use any module.
    const site = before['site.yml'].replace(/.*include_role.*\n/, '');
    const untouched = ['library/unused.py', 'roles/other/library/mine.py', 'filter_plugins/unused.py', 'README.md'];
    const edits = {
      ...Object.fromEntries(untouched.map((path) => [path, `${before[path]}# edited\n`])),
      ...{ 'site.yml': `# note\n${site}`, 'roles/other/tasks/main.yml': '- command: a\n' },
      'requirements.yml': ['"7"', '"8"'],
    };
    expect(await diff({ ...before, 'site.yml': site }, edits)).toMatchObject({ changes: [], uncompared: [] });
  });

  it.each([
    ['no playbook', {}, { playbook: undefined }],
    ['cannot be walked', { 'site.yml': withRole('ping:').replace('all', '"{{ target }}"') }, {}],
    ['inventory is empty', { hosts: '' }, {}],
  ])('lists an edited role where %s', async (reason, files, fields) => {
    const { uncompared } = await diff(
      { ...before, ...files },
      { 'roles/app/tasks/main.yml': '- command: a\n' },
      fields,
    );
    expect(uncompared).toMatchObject([{ path: 'roles/app/tasks/main.yml', reason: expect.stringContaining(reason) }]);
  });
});

it('compares the playbooks that a change can reach, and those that it deletes', async () => {
  const before = { 'a.yml': withRole('ping:'), 'b.yml': playOf('ping:'), 'roles/app/tasks/main.yml': '- command: a\n' };
  const all = { playbook: undefined, all: true };
  expect(await diff(before, { 'roles/app/tasks/main.yml': '- command: b\n' }, all)).toMatchObject({
    changes: [{ playbook: 'a.yml' }],
    summary: { compared: [{ playbook: 'a.yml' }], unreached: [{ playbook: 'b.yml' }] },
  });
  expect((await diff(before, { 'b.yml': undefined }, all)).changes).toMatchObject([
    { playbook: 'b.yml', before: { action: 'ping' } },
  ]);
});

it('shows a list by the members that come, go or change', () => {
  const user = (name: string, shell = 'sh') => Dict.of({ name, shell });
  const [before, after] = [
    [user('a'), user('b'), user('c')],
    [user('b'), user('c', 'zsh')],
  ];
  expect(changeLines({ kind: 'var', name: 'users', hosts: [], causes: [], before, after })).toEqual([
    '- []: {name: "a", shell: "sh"}',
    '- [1].shell: "sh"',
    '+ [1].shell: "zsh"',
  ]);
});
