import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { seeded } from '../../support/seeds.js';
import { expectSameUnshared } from '../../support/unshared.js';
import { VAULT_PASSWORD, vaultValue } from '../../support/vault.js';

const HOSTS = Array.from({ length: 14 }, (_, index) => `h${index}`);

const COMMON = `
port: 80
mode: plain
rule: port > 0
things: [a, b]
label: "{{ mode }}-{{ port }}"
deep: "{{ label }}/x"
table: {inner: "{{ deep }}", port: "{{ port }}"}
late: "{{ port }} {{ hostvars.h13.mode }}"
note: "{{ lookup('file', 'note.txt') }}"
found: "{{ lookup('first_found', 'note.txt') }}"
own_facts: "{{ ansible_facts }}"
ansible_user: "{{ mode }}"
password: ${vaultValue('pw')}`;

/** Several of these are equal in JavaScript, or as text, and differ in Ansible. */
const ZEROS = ['0', '0.0', '-0.0', 'false', "'0'"].map((value) => `port: ${value}`);
const OWN_LINES = [
  ...['port: 81', 'port: "{{ nowhere }}"', 'port: "{{ omit }}"'],
  ...['mode: other', 'mode: plain', `mode: ${vaultValue('plain')}`, 'mode: "{{ inventory_hostname }}"'],
  ...['things: [b]', 'label: own', 'rule: !unsafe port > 0', 'extra: 1'],
  ...['ansible_host: 10.0.0.1', 'ansible_ssh_host: "{{ label }}"', 'ansible_port: 2222', 'ansible_become: true'],
  ...['ansible_connection: local', 'ansible_timeout: 5', `ansible_host: ${vaultValue('10.0.0.9')}`],
];

const VALUES = [
  ...['port', 'label', 'deep', 'table', 'table.inner', 'late', 'note', "extra | default('none')", "vars['label']"],
  ...['ansible_facts.size', 'ansible_facts.size * 2', 'own_facts.size', '[ansible_facts.size, mode]', 'ansible_size'],
  ...[
    "ansible_facts.other | default('-')",
    "'other' in ansible_facts",
    'ansible_host',
    'ansible_user',
    '9999 | random',
  ],
  ...["lookup('vars', 'deep')", "query('varnames', '^ex')", "lookup('template', 't.j2')", 'hostvars.h3.label'],
  ...["password if mode == 'other' else label", "password ~ extra | default('')", "last.rc | default('')"],
  ...['[table, table] | to_yaml', 'group_names', 'found', 'ansible_facts | length', "item | default('no item')"],
];

const CONDITIONS = ["mode == 'plain'", 'extra is defined', 'ansible_facts.size > 1', '{{ rule }}', "'b' in things"];

function taskOf(random) {
  const value = () => `{{ ${random.pick(VALUES)} }}`;
  const action = random.pick([
    { command: { argv: [value()], stdin: value() } },
    { command: { cmd: value() } },
    { command: { cmd: value() }, register: 'last' },
    { debug: { msg: value() } },
    { template: { src: 't.j2', dest: `/${value()}` } },
    { set_fact: { [random.pick(['mode', 'label', 'extra'])]: value() } },
    { set_fact: { rule: '{{ last.stdout | default("port > 0") }}' } },
    { include_vars: '{{ ansible_facts.size }}.yml' },
    { copy: { dest: 'note.txt', content: 'new' }, delegate_to: 'localhost', run_once: true },
    { group_by: { key: 'size{{ ansible_facts.size }}' } },
    { package_facts: {} },
  ]);
  const keywords = [
    { when: random.pick(CONDITIONS) },
    { loop: random.pick(['{{ things }}', [0, value()], ['same', 'same']]) },
    { environment: { E: value() } },
    { vars: { mode: 'of the task' } },
    { become: true, become_user: value() },
    { no_log: true },
    { delegate_to: 'h2' },
  ];
  return Object.assign(action, ...keywords.filter((_, index) => random.bool(index < 3 ? 0.35 : 0.1)));
}

function fleetOf(random) {
  const ownLines = random.bool(0.25) ? ZEROS : random.sample(OWN_LINES, 4);
  const own = HOSTS.filter(() => random.bool(0.5)).map((host) => [`host_vars/${host}.yml`, random.pick(ownLines)]);
  const tasks = Array.from({ length: 10 }, () => taskOf(random));
  const play = { hosts: 'all', gather_facts: false, ignore_errors: true, serial: random.pick([0, 0, 5]), tasks };
  const files = {
    hosts: `${HOSTS.join('\n')}\n[odd]\nh[9:12]\n`,
    'group_vars/all.yml': COMMON,
    'group_vars/odd.yml': 'mode: odd\n',
    'group_vars/size2.yml': 'port: 2\n',
    'vars/1.yml': 'label: small\n',
    'vars/2.yml': 'extra: large\n',
    'files/note.txt': 'of the play',
    'templates/t.j2': '{{ deep }} {{ note }} {{ found }} {{ ansible_facts.size }} {{ template_path }}',
    'templates/files/note.txt': 'of the template',
    'site.yml': stringify([play]),
    ...Object.fromEntries(own),
  };
  const factsOf = () => ({ ansible_size: random.integer(1, 2), ...(random.bool(0.2) && { ansible_other: 'o' }) });
  const facts = Object.fromEntries(HOSTS.filter(() => random.bool(0.9)).map((host) => [host, factsOf()]));
  const results = HOSTS.filter(() => random.bool()).map((host) => ({ host, result: { rc: 0, stdout: 'port > 0' } }));
  return { files, request: { facts, results, vaultPasswords: [VAULT_PASSWORD], reveal: random.bool(0.3) } };
}

it.each(seeded(Number(process.env.SHARING_SEEDS ?? 60)))(
  'hosts that differ a little are answered the same without sharing (seed $seed)',
  async ({ random }) => {
    const { files, request } = fleetOf(random);
    const { payloads } = await expectSameUnshared(files, { ...request, op: 'plan', playbook: 'site.yml' });
    expect(payloads.length).toBeGreaterThan(HOSTS.length);
    const { results, ...rest } = request;
    expect(await expectSameUnshared(files, { ...rest, op: 'vars' })).not.toHaveProperty('error');
  },
);
