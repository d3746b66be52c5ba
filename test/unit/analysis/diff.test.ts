import { expect, it } from 'vitest';
import { ask } from '../../support/ask.js';
import { playOf } from '../../support/plays.js';
import { VAULT_PASSWORD, vaultValue } from '../../support/vault.js';

async function changes(before, edits, fields = {}) {
  const base = { hosts: 'a\nb\n', ...before };
  const playbook = base['site.yml'] && 'site.yml';
  return (await ask({ ...base, ...edits }, { op: 'diff', base, playbook, ...fields })).changes;
}

it('follows a change through templates and hostvars to its line', async () => {
  const before = { 'host_vars/a.yml': 'x: 0\nport: 1\n', 'group_vars/all.yml': 'peer: "{{ hostvars.a.port }}"\n' };
  const causes = [{ source: 'host_vars/a.yml:2', variable: 'port' }];
  expect(await changes(before, { 'host_vars/a.yml': 'x: 0\nport: 2\n' })).toMatchObject([
    { kind: 'var', name: 'peer', hosts: ['a', 'b'], before: 1, after: 2, causes },
    { kind: 'var', name: 'port', hosts: ['a'], causes },
  ]);
});

it('tells which hosts come and go', async () => {
  expect(await changes({}, { hosts: 'a\nc\n' })).toMatchObject([
    { kind: 'host', name: 'c', after: { groups: ['ungrouped'] } },
    { kind: 'host', name: 'b', before: { groups: ['ungrouped'] } },
  ]);
});

it('sees no change in a task that is only on another line, nor in the clock or chance', async () => {
  const tasks = [
    'command: "{{ 99999 | random }} {{ now() }}"',
    '{command: b, register: b}',
    'command: "{{ b.stdout }}"',
  ];
  const moved = `# A comment\n${playOf(...tasks)}`;
  expect(await changes({ 'site.yml': playOf(...tasks) }, { 'site.yml': moved })).toEqual([]);
});

it('gives a unified diff of a rendered file', async () => {
  const before = { 'site.yml': playOf('template: src=t.j2 dest=/t'), 't.j2': 'one\n{{ 2 }}\n' };
  expect(await changes(before, { 't.j2': 'one\n{{ 3 }}\n' })).toMatchObject([
    { kind: 'payload', hosts: ['a', 'b'], diff: '@@ -1,2 +1,2 @@\n one\n-2\n+3', causes: [{ source: 't.j2:2' }] },
  ]);
});

it('says that a secret changed, and not that one was only sealed again', async () => {
  const [vaultPasswords, file] = [[VAULT_PASSWORD], (text) => ({ 'group_vars/all.yml': `pw: ${vaultValue(text)}` })];
  expect(await changes(file('old'), file('new'), { vaultPasswords })).toMatchObject([
    { name: 'pw', before: '<secret>', after: '<secret>', secret: true },
  ]);
  expect(
    await changes(file('old'), { 'group_vars/all.yml': `\n${file('old')['group_vars/all.yml']}` }, { vaultPasswords }),
  ).toEqual([]);
});

it('shows a new failure with its cause, and not the tasks behind it', async () => {
  const before = { 'site.yml': playOf('command: "{{ x }}"', 'command: b'), 'group_vars/all.yml': 'x: a\n' };
  expect(await changes(before, { 'group_vars/all.yml': 'x: "{{ y }}"\n' })).toMatchObject([
    { kind: 'var', afterError: { code: 'undefined' } },
    { source: 'site.yml:4', after: { status: 'failed' }, causes: [{ source: 'group_vars/all.yml:1' }] },
  ]);
});

it('sees past an include whose name only a run can tell', async () => {
  const tasks = ['{command: a, register: os}', 'include_tasks: "os/{{ os.stdout }}.yml"', 'command: "{{ x }}"'];
  const before = { 'site.yml': playOf(...tasks), 'os/debian.yml': '- ping:\n', 'group_vars/all.yml': 'x: a\n' };
  expect((await changes(before, { 'group_vars/all.yml': 'x: b\n' })).at(-1)).toMatchObject({
    source: 'site.yml:6',
    after: { preview: { args: { _raw_params: 'b' } } },
  });
});

it.each([
  ['copy: src=a dest=/a', 'files/a', '@@ -1,1 +1,1 @@\n-1\n+2'],
  ['script: a --now', 'files/a', '@@ -1,1 +1,1 @@\n-1\n+2'],
  ['copy: src=tree/ dest=/a', 'files/tree/deep/a', expect.stringMatching(/\+deep\/a sha256:/)],
])('sees the file that %s sends', async (task, path, diff) => {
  expect(await changes({ 'site.yml': playOf(task), [path]: '1\n' }, { [path]: '2\n' })).toMatchObject([
    { hosts: ['a', 'b'], diff },
  ]);
});

it('shows a line of an included template beside a result', async () => {
  const before = {
    'site.yml': playOf('{command: a, register: r}', 'template: src=t.j2 dest=/t'),
    'templates/t.j2': '{{ r.stdout }}{% include "part.j2" %}',
    'templates/part.j2': '1',
  };
  expect(await changes(before, { 'templates/part.j2': '2' })).toMatchObject([
    { diff: expect.stringContaining('+{{ r.stdout }}2'), causes: [{ source: 'templates/part.j2:1' }] },
  ]);
});

it('shows an edit to what is only judged at run time, and traces a keyword of the play', async () => {
  const site = (rc) => playOf(`{command: a, register: r, failed_when: r.rc > ${rc}}`);
  expect(await changes({ 'site.yml': site(1) }, { 'site.yml': site(2) })).toMatchObject([
    { after: { written: { failed_when: 'r.rc > 2' } } },
  ]);
  expect(await changes({ 'site.yml': site(1) }, { 'site.yml': `${site(1)}  become: true\n` })).toMatchObject([
    { after: { become: { user: 'root' } }, causes: [{ source: 'site.yml:5' }] },
  ]);
});
