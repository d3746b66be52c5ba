import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { localBackend } from '../../../lib/adapters/local-backend.js';
import { execute } from '../../../lib/service/execute.js';
import { ask } from '../../support/ask.js';
import { temporaryDirectory } from '../../support/directories.js';
import { playOf } from '../../support/plays.js';

const check = (files) =>
  ask({ hosts: 'a\nb\n', ...files }, { op: 'check', ...(files['site.yml'] && { playbook: 'site.yml' }) });
const brief = (findings) => findings.map(({ code, source }) => `${code} ${source}`);

it("finds each kind of fault, and one does not hide a host's later ones", async () => {
  const tasks = [
    'debug: msg={{ nmae }}',
    'debug: {msg: "{{ 1 + }}"}',
    'debug: msg={{ 1 | frist }}',
    'template: src=none dest=/a',
    'include_role: name=none',
    "debug: msg={{ 1 + 'a' }}",
    'import_tasks: none.yml',
    'import_role: name=none',
    'debug: msg={{ last }}',
  ];
  const { findings } = await check({ 'site.yml': `${playOf(...tasks)}  roles: [none]\n` });
  const codes = 'undefined syntax template not-found not-found type not-found not-found undefined not-found'.split(' ');
  expect(brief(findings)).toEqual(codes.map((code, index) => `${code} site.yml:${index + 4}`));
});

it('groups over hosts, and gives the line, the chain and the nearest name', async () => {
  const { findings } = await check({
    'group_vars/all.yml': 'port: 1\nurl: "{{ address }}"\naddress: "x:{{ prot }}"\n',
    'site.yml': playOf('command: get {{ url }}'),
  });
  expect(findings).toMatchObject([
    {
      ...{ source: 'group_vars/all.yml:3', hosts: ['a', 'b'], task: 'site.yml:4', hint: "Did you mean 'port'?" },
      chain: [{ name: 'url' }, { name: 'address' }],
      excerpt: { column: 16, length: 4 },
    },
  ]);
});

it('counts what only a run can tell, and still finds a slip behind it', async () => {
  const { findings, summary } = await check({
    'site.yml': playOf(
      '{command: a, register: ran}',
      'command: "{{ ran.stdout }}"',
      'command: "{{ ran.stdout }} {{ rna }}"',
    ),
  });
  expect(brief(findings)).toEqual(['undefined site.yml:6']);
  expect(summary).toMatchObject({ checked: 6, deferred: 4, deferredBy: { result: 4 } });
});

it.each([
  ['{% set a %}{{ slip }}{% endset %}', 1],
  ['{% filter upper %}{{ slip }}{% endfilter %}', 1],
  ['{% with a = 1 %}{{ slip }}{% endwith %}', 1],
  ['{% set a = slip %}{{ a | default(1) }}', 0],
])('behind an unknown value, finds in %s %d slip', async (text, count) => {
  const { findings } = await check({
    'site.yml': playOf('{command: a, register: ran}', 'template: src=t.j2 dest=/t'),
    't.j2': `{{ ran.stdout }}${text}`,
  });
  expect(findings).toHaveLength(count);
});

it('blames neither the readers of a failed task, nor a failure that is rescued', async () => {
  const tasks = ['set_fact: a={{ none_such }}', 'debug: msg={{ a }}', '{block: [fail: ], rescue: [debug: ]}'];
  expect(brief((await check({ 'site.yml': playOf(...tasks) })).findings)).toEqual(['undefined site.yml:4']);
});

it('follows an unknown include into the task files that it may name, and into no playbook', async () => {
  const { findings } = await check({
    'site.yml': playOf('{command: a, register: os}', 'include_tasks: "{{ os.stdout }}.yml"'),
    'debian.yml': '- debug: msg={{ slip }}\n',
  });
  expect(findings).toMatchObject([{ source: 'debian.yml:1', conditional: true }]);
});

it('warns of vars files that match nothing or are hidden', async () => {
  const { warnings } = await check({
    'host_vars/c.yml': 'x: 1',
    'host_vars/a.yml': 'x: 1',
    'host_vars/a.yaml': 'x: 2',
  });
  expect(warnings.map(({ message }) => message)).toEqual([
    "'a.yaml' is never read, because 'a.yml' is found first",
    "'c.yml' matches no host",
  ]);
});

it.each([
  ['{command: a, notify: none}', 'not-found'],
  ['{command: a, register: r, failed_when: r.rc = 0}', 'syntax'],
  ['{command: a, register: r, until: r.stdout | trimm}', 'template'],
  ['{command: a, register: result, changed_when: reslt.rc == 0}', 'undefined'],
  ['{command: a, when: ran.stdout == slip}', 'undefined'],
  ['{command: a, loop: "{{ ran.stdout_lines + slip }}"}', 'undefined'],
  ['{command: a, environment: {A: "{{ ran.stdout }}{{ slip }}"}}', 'undefined'],
  ['assert: {that: [ran.rc == slip]}', 'undefined'],
  ['{command: "{{ ran.stdout }} {{ own }}", vars: {own: "{{ slip }}"}}', 'undefined'],
  ['{command: "{{ ran.stdout }} {{ app.prot }}", vars: {app: {port: 1}}}', 'undefined'],
  ['command: "{{ ran.stdout | replace(1, slip) }}"', 'undefined'],
  ['{block: [command: a], rescue: [debug: "msg={{ slip }}"]}', 'undefined'],
  ['copy: src=none dest=/a', 'not-found'],
  ['script: none.sh --now', 'not-found'],
  ['{package_facts: , failed_when: "\'a\' not in ansible_facts.packages"}', 'undefined'],
])('finds the slip in %s', async (task, code) => {
  const { findings } = await check({ 'site.yml': playOf('{command: a, register: ran}', task) });
  expect(brief(findings)).toEqual([`${code} site.yml:5`]);
});

it.each([
  ["debug: msg={{ lookup('file', '~/.ssh/key.pub') }}"],
  ['deploy_helper: path=/a', 'debug: msg={{ deploy_helper.new_release }}'],
  ['copy: src=there dest=/a remote_src=true'],
  ['{package_facts: , failed_when: "\'a\' not in packages"}'],
])('finds nothing in %s', async (...tasks) => {
  expect((await check({ 'site.yml': playOf(...tasks) })).findings).toEqual([]);
});

it.each([
  '{user: {name: "{{ item.name }}", shell: "{{ item.shell }}"}, loop: "{{ userz }}"}',
  '{user: {name: "{{ u }}{{ i }}"}, with_items: "{{ userz }}", loop_control: {loop_var: u, index_var: i}}',
])('blames the loop, and not each use of its item, in %s', async (task) => {
  const { findings, warnings } = await check({ 'site.yml': playOf(task) });
  expect([...findings, ...warnings].map(({ subject }) => subject)).toEqual(['userz']);
});

it('names the path that git tracks, and not a link to it', async () => {
  const project = temporaryDirectory({
    'playbooks/site.yml': '- {hosts: localhost, roles: [r]}\n',
    'roles/r/tasks/main.yml': '- command: a {{ nope }}\n',
  });
  symlinkSync('../roles', join(project, 'playbooks/roles'));
  const { findings } = JSON.parse((await execute({ op: 'check', project, all: true }, localBackend({}))).text());
  expect(findings).toMatchObject([{ source: 'roles/r/tasks/main.yml:1', task: 'roles/r/tasks/main.yml:1' }]);
});

it('finds a missing file although the login is unknown', async () => {
  const tasks = ['{command: a, register: r}', 'set_fact: {ansible_user: "{{ r.stdout }}"}', 'copy: src=none dest=/a'];
  expect(brief((await check({ 'site.yml': playOf(...tasks) })).findings)).toEqual(['not-found site.yml:6']);
});

it('does not blame a file that includes itself until a result is right', async () => {
  const retry = '- {command: a, register: r}\n- {include_tasks: retry.yml, when: r.rc != 0}\n';
  expect((await check({ 'site.yml': playOf('include_tasks: retry.yml'), 'retry.yml': retry })).findings).toEqual([]);
});

it('finds a slip after an include_vars whose file only a result names', async () => {
  const tasks = ['{command: a, register: r}', 'include_vars: "{{ r.stdout }}"', 'command: a {{ invented }}'];
  expect(brief((await check({ 'site.yml': playOf(...tasks) })).findings)).toEqual(['undefined site.yml:6']);
});
