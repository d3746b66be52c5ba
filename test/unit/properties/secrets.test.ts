import { describe, expect, it, vi } from 'vitest';
import { execute } from '../../../lib/service/execute.js';
import { ask, memoryBackend } from '../../support/ask.js';
import { playOf } from '../../support/plays.js';
import { localRun } from '../../support/runs.js';
import { MARKER, SECRET_SOURCES } from '../../support/secret-sources.js';
import { VAULT_PASSWORD, vaultFile } from '../../support/vault.js';

// Thousands of requests derive the same few vault keys, which is slow by design.
vi.mock('node:crypto', async (original) => {
  const crypto = await original();
  const keys = new Map();
  const pbkdf2Sync = (password, salt, ...rest) => {
    const id = `${password} ${salt}`;
    if (!keys.has(id)) keys.set(id, crypto.pbkdf2Sync(password, salt, ...rest));
    return keys.get(id);
  };
  return { ...crypto, pbkdf2Sync };
});

/** So that the repo does not hold the marker in clear. */
const COMPUTED = `{{ '${MARKER.slice(0, 3)}' ~ '${MARKER.slice(3)}' }}`;

const USES = [
  '{{ secret }}',
  'a {{ secret | upper }}',
  '{{ [secret] }}',
  '{{ {secret: 1} }}',
  '{{ {}[secret] }}',
  '{{ hostvars[secret] }}',
  '{{ hostvars.a.secret }}',
  '{{ hostvars.a | to_json }}',
  '{{ secret | int(base=99) + secret }}',
  '{{ secret | from_json }}',
  '{{ secret | to_datetime }}',
  '{{ undef(secret) }}',
  '{{ nothing | mandatory(secret) }}',
  '{{ [1] | map(secret) }}',
  "{{ 'a' | regex_search(secret ~ '(') }}",
  "{{ lookup('file', secret) }}",
  "{{ lookup('file', secret, errors='warn') }}",
  "{{ lookup('file', '/etc/' ~ secret) }}",
  "{{ lookup('dig', 'a', option=secret) }}",
  '{{ ansible_fqdn }} {{ secret }} {{ secret ~ ansible_fqdn }} {% if ansible_fqdn %}{{ secret }}{% endif %}',
  '{% set copy = secret %}{{ ansible_fqdn }}{{ copy }}{% for c in [secret] %}{{ c }}{{ ansible_fqdn }}{% endfor %}',
  "{{ lookup('vars', secret) }}",
  '{{ lookup(secret) }}',
  "{{ lookup('pipe', secret) }}",
  '{{ secret | other.collection.filter }}',
  "{{ lookup('template', 'secret.j2') }}",
  '{% include secret %}',
  '{% set l = [] %}{{ l.append(secret) }}{{ l }}',
];

const TASKS = [
  'command: run {{ secret }}',
  '{name: "{{ secret }}", command: a, environment: {A: "{{ secret }}"}}',
  '{command: "{{ item }}", loop: ["{{ secret }}"], register: looped}\n    - debug: var=looped',
  '{command: a, loop: "{{ secret }}"}',
  '{command: a, with_fileglob: "{{ secret }}"}',
  '{command: a, when: secret}',
  '{command: a, when: "{{ secret }}"}',
  '{command: a, delegate_to: "{{ secret }}"}',
  '{command: a, become: "{{ secret }}"}',
  '{command: a, become: true, become_user: "{{ secret }}", remote_user: "{{ secret }}"}',
  '{command: a, become: true, become_method: "{{ secret }}"}',
  '{command: a, connection: "{{ secret }}"}',
  '{command: a, notify: "{{ secret }}", changed_when: true}',
  '{command: a, args: "{{ secret }}"}',
  '{command: a, args: "{{ {secret: 1} }}"}',
  '{command: a, environment: "{{ {secret: 1} }}"}',
  '{command: a, tags: "{{ secret }}", timeout: "{{ secret }}"}',
  '{command: a, vars: {ansible_host: "{{ secret }}", ansible_ssh_common_args: "{{ secret }}"}}',
  '{command: a, timeout: "{{ 918273 if secret else 1 }}"}',
  'action: "{{ secret }} a=1"',
  `{command: "{{ item }}{{ lookup('pipe', 'a') }}", loop: ["{{ secret }}"], when: "lookup('pipe', secret) == 'b'"}`,
  'include_vars: {dir: "/etc/{{ secret }}"}',
  'template: src=/etc/{{ secret }} dest=/a',
  'template: src=secret.j2 dest=/a',
  'template: src={{ secret }} dest=/a',
  'set_fact: {copy: "{{ secret }}", cacheable: true}\n    - debug: msg={{ copy }}{{ ansible_facts }}',
  'set_fact: {"{{ secret }}": 1}',
  'set_fact: {"{{ secret }}-": 1}',
  'debug: var=secret',
  '{debug: {var: "{{ secret }}"}, register: shown}\n    - debug: msg={{ shown }}',
  'fail: msg={{ secret }}',
  'assert: {that: false, fail_msg: "{{ secret }}"}',
  'include_vars: "{{ secret }}"',
  'include_tasks: "{{ secret }}"',
  'include_role: {name: "{{ secret }}"}',
  'add_host: name={{ secret }}',
  'add_host: name=b x={{ secret }}\n    - debug: msg={{ hostvars.b.x }}',
  'group_by: key={{ secret }}',
  'validate_argument_spec: {argument_spec: {secret: {choices: [a]}}}',
  '{block: [{fail: {msg: "{{ secret }}"}}], rescue: [{debug: {msg: "{{ ansible_failed_result }}{{ ansible_failed_task }}"}}]}',
];

/** Tasks that are a source of secrets themselves. Every module answers with the marker. */
const SECRET_TASKS = [
  `{command: a, vars: {ansible_password: "${COMPUTED}"}}`,
  `set_fact: {ansible_become_password: "${COMPUTED}", cacheable: true}`,
  `{add_host: {name: b, ansible_ssh_pass: "${COMPUTED}"}, register: r}\n    - debug: msg={{ r }}{{ hostvars.b }}`,
  `{command: "${COMPUTED}", no_log: true}`,
  '{command: a, no_log: true, register: r}\n    - set_fact: {kept: "{{ r.stdout }}", cacheable: true}',
  '{command: a, no_log: true, loop: [1, 2], register: r}',
  `{debug: {msg: "${COMPUTED}"}, no_log: true, register: r}`,
  `{block: [{command: "${COMPUTED}", no_log: true, failed_when: true}], rescue: [{debug: {msg: "{{ ansible_failed_task }}"}}]}`,
  `{block: [{fail: {msg: "${COMPUTED}"}, loop: [1], no_log: true}], rescue: [{debug: {msg: "{{ ansible_failed_task }}"}}]}`,
  '{community.hashi_vault.vault_read: {path: a}, register: r}',
  'community.sops.load_vars: {file: a}',
];

/** Tasks that read a whole file that is secret. */
const FILE_TASKS = [
  'debug: msg={{ lookup("file", "sealed.txt") }}',
  'template: src=sealed.txt dest=/a',
  'copy: src=sealed.txt dest=/a',
  '{include_vars: sealed.yml, register: read}\n    - debug: msg={{ read }} {{ inner }} {{ text }}',
  'include_vars: needy.yml\n    - debug: msg={{ need }}\n    - debug: msg={{ deep.need }}\n    - debug: msg={{ deep.fault }}',
  'template: src=needy.yml dest=/a',
  'include_tasks: needy-tasks.yml',
  'include_vars: broken.yml',
  'include_tasks: sealed-tasks.yml',
];

function secretFiles(text: string, seal: (content: string) => string) {
  const need = `"${text} {{ lookup('pipe', '${text}') }}"`;
  return {
    'needy.yml': seal(`need: ${need}\ndeep: {need: ${need}, fault: "{{ {}['${text}'] }}"}\n`),
    'needy-tasks.yml': seal(`- {name: ${need}, command: ${need}, when: "lookup('pipe', '${text}') == 'a'"}\n`),
    'sealed.txt': seal(text),
    'sealed.yml': seal(`inner: {a: ${text}}\ntext: "${text} {{ 1 }}"\n`),
    'broken.yml': seal(`a: [${text}\n  b: : ${text}`),
    'sealed-tasks.yml': seal(`- {name: ${text}, command: ${text}}\n- command: "{{ ${text} }}"\n`),
  };
}

/** Asks about the repo that `source` makes of the marker, with another secret in the base of a diff. */
async function expectHidden(source, more: object, requests: object[]) {
  const filesOf = (text) => ({ hosts: 'a\n', 'secret.j2': 'line\n{{ secret }}\n', ...source(text).files, ...more });
  const backend = memoryBackend({ main: filesOf(MARKER), base: filesOf(`${MARKER}0`) });
  const shared = { inventory: ['hosts'], ...source(MARKER).request };
  const afterwards = [{ op: 'facts.get', hostNames: ['a'] }, { op: 'facts.list' }];
  const all = [...requests.map((request) => ({ ...shared, ...request })), ...afterwards];
  for (const request of all) {
    const base = request.op === 'diff' ? 'base' : undefined;
    const text = (await execute({ project: 'main', base, ...request }, backend)).text();
    const what = `${request.op} with ${JSON.stringify(more)}`;
    expect.soft(text, what).not.toMatch(new RegExp(`${MARKER}|918273`, 'i'));
    expect.soft(text, what).not.toMatch(/"internal"|"bad-request"/);
  }
}

async function expectHiddenInPlays(source, tasks: string[], result: object = { changed: true }) {
  const playbook = 'site.yml';
  const results = [{ result }];
  for (const task of tasks) {
    await expectHidden(source, { [playbook]: playOf(task, 'debug: msg={{ vars }}') }, [
      ...['plan', 'check', 'diff'].map((op) => ({ op, playbook })),
      { op: 'plan', playbook, results, saveFacts: true },
      { op: 'explain', playbook, results, name: 'secret', task: 'site.yml:4' },
    ]);
  }
}

/** One source that is a variable and one that is a lookup meet every task. The others share them out, to save time. */
function tasksFor(name: string): string[] {
  if (name === 'a connection password' || name === 'the environment') return TASKS;
  const turn = Object.keys(SECRET_SOURCES).indexOf(name) % 6;
  return TASKS.filter((_, index) => index % 6 === turn);
}

describe.each(Object.entries(SECRET_SOURCES))('a marker from %s', (name, source) => {
  it('shows with `reveal`', async () => {
    const { files, request } = source(MARKER);
    const { hosts } = await ask({ hosts: 'a\n', ...files }, { op: 'vars', reveal: true, ...request });
    expect(hosts.a.vars.secret).toBe(MARKER);
  });

  it('is in no answer about variables', () => {
    const names = USES.map((_, index) => `used${index}`);
    const variables = JSON.stringify(Object.fromEntries(names.map((used, index) => [used, USES[index]])), null, 1);
    return expectHidden(source, { 'group_vars/all.yml': variables }, [
      ...['inventory', 'vars', 'check', 'diff'].map((op) => ({ op })),
      { op: 'render', templates: USES },
      ...USES.map((text) => ({ op: 'vars', names: ['secret'], delegateTo: text })),
      ...['secret', ...names].map((used) => ({ op: 'explain', name: used })),
    ]);
  });

  it('is in no answer about a playbook', () => expectHiddenInPlays(source, tasksFor(name)));

  it('is in no answer about a run', async () => {
    const { files, request: { vaultPasswords, env, ...request } = {} } = source(MARKER);
    const tasks = ['set_fact: {kept: "{{ secret }}", cacheable: true}', 'ping:', 'command: "{{ secret }}"'];
    const run = localRun({ ...files, 'site.yml': playOf(...tasks) });
    const opening = { vaultPasswords, env };
    const started = await run.start({ ...request, ...opening, saveFacts: true });
    const results = started.next.map(({ id }) => ({ id, result: {} }));
    const blocked = await run.ask('run.next', { results, ...opening });
    expect(blocked).toMatchObject({ state: 'blocked', needs: [{ kind: 'reveal' }] });
    const answers = [started, blocked, await run.ask('run.get', opening)];
    expect(JSON.stringify(answers)).not.toContain(MARKER);
  });
});

it('keeps the marker of a task that is secret itself out of every answer', () => {
  const result = { stdout: MARKER, ansible_facts: { found: MARKER } };
  const isOwnResult = (task: string) => /no_log|community/.test(task);
  const source = () => ({ files: {} });
  return Promise.all(SECRET_TASKS.map((task) => expectHiddenInPlays(source, [task], isOwnResult(task) ? result : {})));
});

it.each([
  ['encrypted', (text) => ({ files: secretFiles(text, vaultFile), request: { vaultPasswords: [VAULT_PASSWORD] } })],
  ['ignored', (text) => ({ files: { ...secretFiles(text, String), '.gitignore': 'sealed*\nneedy*\nbroken.yml\n' } })],
])('keeps the marker in a file that is %s out of every answer', (_, source) => expectHiddenInPlays(source, FILE_TASKS));

it.each([
  ['encrypted', { own: vaultFile(MARKER) }],
  ['ignored', { own: MARKER, '.gitignore': 'own\n' }],
])('sends a file that is %s from a run only with `reveal`', async (_, files) => {
  const run = localRun({ ...files, 'site.yml': playOf('copy: src=own dest=/a') }, { vaultPasswords: [VAULT_PASSWORD] });
  expect(await run.start()).toMatchObject({ state: 'blocked', needs: [{ kind: 'reveal' }] });
  expect(await run.ask('run.file', { path: 'own' })).toMatchObject({ error: { code: 'forbidden' } });
  expect(atob((await run.ask('run.file', { path: 'own', reveal: true })).base64)).toBe(MARKER);
});
