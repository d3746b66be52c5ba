// Compares playbooks that use every keyword, local action and setting, with a slip or an omit here and there.
import type { Random } from 'random-js';
import { stringify } from 'yaml';
import { compareAll, samplesOf } from './oracle.js';

const SETTINGS = [
  {},
  {},
  { 'ansible.cfg': '[defaults]\nremote_user=du\nremote_port=2200\nprivate_key_file=/keys/id\nforce_handlers=true\n' },
  { 'ansible.cfg': '[defaults]\nhash_behaviour=merge\nerror_on_missing_handler=false\n[diff]\nalways=true\n' },
  {
    'ansible.cfg':
      '[privilege_escalation]\nbecome=true\nbecome_user=pe\n[su_become_plugin]\nuser=oper\n' +
      '[paramiko_connection]\nremote_port=2022\nremote_user=pu\n',
  },
  { 'ansible.cfg': '[defaults]\nallow_embedded_templates=false\nprivate_role_vars=true\nany_errors_fatal=true\n' },
  {
    env: {
      ANSIBLE_REMOTE_USER: 'eu',
      ANSIBLE_BECOME_METHOD: 'su',
      ANSIBLE_INJECT_FACT_VARS: 'no',
      ANSIBLE_TIMEOUT: '7',
    },
  },
];

const FILES = {
  hosts: '[web]\nh1 flag=True who=ann count=1\nh2 flag=False who=bob count=2 ansible_port=22 ansible_ssh_timeout=3\n',
  'group_vars/all.yml':
    'environment: prod\nnames: [a, b]\ntable: {k: 1, j: {x: 2}}\ncondition: count > 1\nenv: {E: "{{ who }}"}\nnothing: null\n',
  'vars/good.yml': 'mark: included\ntable: {j: {y: 3}}\n',
  'vars/h1.yml': 'mark: own\n',
  'vars/broken.yml': 'mark: [\n',
  'templates/t.j2': '{{ who }} {{ environment }} {{ mark | default("-") }}\n{{ [names, names] | to_nice_yaml }}',
};

const FLAGS = [true, false, 'yes', '{{ flag }}', '{{ not flag }}'];
const NUMBERS = [1, '2', '{{ count }}'];
const CONDITIONS = [
  ...['flag', 'not flag', 'count > 1', "'{{ who }}' == 'ann'", ['true', 'flag'], '{{ flag }}', '{{ condition }}'],
  ...['mark is defined', true, "environment == 'prod'", '{{ count }} > 1', '{{ flag }} and {{ flag }}'],
];
const RESULT_CONDITIONS = [
  true,
  false,
  false,
  'flag',
  'r.changed',
  'r.failed',
  'r.attempts | default(0) > 1',
  'r.rc | default(0) > 0',
];

/** For plays, roles, blocks and tasks. */
const INHERITED = {
  any_errors_fatal: FLAGS,
  become: FLAGS,
  become_exe: ['doit', '{{ who }}'],
  become_flags: ['-H', '{{ who }}'],
  become_method: ['su', 'sudo', 'ansible.builtin.su'],
  become_user: ['app', '{{ who }}'],
  check_mode: FLAGS,
  connection: ['local', 'ssh', 'paramiko_ssh', "{{ 'local' if flag else 'ssh' }}"],
  debugger: ['never'],
  diff: FLAGS,
  environment: [
    ...[{ A: 1 }, { A: '{{ who }}', B: '{{ omit }}' }, { PATH: '/opt:{{ ansible_env.PATH }}', C: 'c' }],
    ...['{{ env }}', '{{ [env] }}', [{ A: 2 }, '{{ env }}']],
  ],
  ignore_errors: FLAGS,
  ignore_unreachable: FLAGS,
  module_defaults: [
    { command: { chdir: '/{{ who }}' } },
    { 'ansible.builtin.debug': { verbosity: 0 } },
    { file: { mode: '{{ omit }}' } },
  ],
  no_log: [false, false, '{{ false }}', true],
  port: NUMBERS,
  remote_user: ['kw', '{{ who }}'],
  // Where it differs between hosts, so does the order in which their results arrive.
  run_once: [true, false, '{{ true }}'],
  throttle: NUMBERS,
  timeout: [100, '{{ 100 * count }}'],
  vars: [
    { who: 'cy' },
    { mark: '{{ count }}' },
    { table: { z: 1 } },
    { ansible_user: 'vu' },
    { ansible_become_user: '{{ who }}' },
  ],
};
const OF_ROLES = {
  ...INHERITED,
  delegate_facts: FLAGS,
  delegate_to: ['h2', 'localhost', '{{ who }}'],
  when: CONDITIONS,
};
const OF_BLOCKS = { ...OF_ROLES, notify: ['first', ['second', 'topic'], "{{ 'first' if flag else 'topic' }}"] };
const OF_TASKS = {
  ...OF_BLOCKS,
  async: [0, 100],
  changed_when: RESULT_CONDITIONS,
  failed_when: RESULT_CONDITIONS,
  name: ['plain', 'on {{ inventory_hostname }}'],
  poll: [0, 5],
  retries: [0, 1, 2, '{{ count }}'],
  until: RESULT_CONDITIONS,
};
const OF_INCLUDES = Object.fromEntries(
  ['debugger', 'ignore_errors', 'name', 'no_log', 'run_once', 'timeout', 'vars', 'when'].map((key) => [
    key,
    OF_TASKS[key],
  ]),
);
const OF_PLAYS = {
  ...INHERITED,
  force_handlers: [true, '{{ true }}'],
  gather_subset: [['min'], "{{ ['min'] }}"],
  gather_timeout: [5, '{{ 5 }}'],
  max_fail_percentage: [40, '60%', '{{ 10 }}'],
  name: ['play', '{{ 1 }}'],
  order: ['reverse_sorted', "{{ 'sorted' }}"],
  serial: [1, '50%', '{{ [1] }}'],
  strategy: ['linear'],
  vars_files: ['vars/good.yml', ['vars/{{ inventory_hostname }}.yml']],
};
const LOOP_CONTROL = {
  break_when: ['item == 1', 'flag', 'r is skipped', 'r is failed', 'mark is defined'],
  extended: FLAGS,
  index_var: ['at'],
  label: ['{{ item }}', '{{ item.key }}', '{{ mark }}', 'plain'],
  pause: [0, '{{ 0 }}'],
};
/** A slip in one of these stops the whole run, which hides all else, so it is made less often. */
const FATAL = /^(?:run_once|throttle|module_defaults|vars|order|serial|strategy|gather_|max_fail|force_|vars_files)/;

const LOOPS = [
  ...[
    { loop: [1, 1, 2] },
    { loop: '{{ names }}' },
    { loop: [] },
    { loop: '{{ ansible_search_path }}' },
    { loop: '{{ nope }}' },
  ],
  ...[
    { with_items: ' {{ names }} ' },
    { with_dict: '{{ table }}\n' },
    { with_sequence: ' end=2' },
    { with_nested: [[1], '{{ names }}'] },
  ],
];

const ITEM = "{{ item | default('-') }}";
const ACTIONS = [
  ...[
    { command: `run ${ITEM}` },
    { command: 'run {{ mark | default(who) }} {{ table }}' },
    { command: 'run {{ mark }}' },
  ],
  ...[{ 'ansible.builtin.shell': 'fails' }, { ping: null }, { raw: 'changes' }, { action: 'file path=/{{ who }}' }],
  ...[{ local_action: 'command here' }, { template: { src: 't.j2', dest: '/t' } }, { slurp: { src: '/unreachable' } }],
  ...[
    { debug: { msg: '{{ environment }}' } },
    { debug: { var: 'table' } },
    { debug: { var: 'table.{{ who }}' } },
    { debug: { msg: 'x', verbosity: 1 } },
  ],
  {
    debug: {
      msg: "{{ [ansible_user | default('-'), ansible_port | default('-'), ansible_timeout, ansible_private_key_file | default('-')] }}",
    },
  },
  ...[
    { set_fact: { mark: ITEM } },
    { set_fact: { table: { n: '{{ count }}' }, cacheable: true } },
    { set_fact: { '{{ who }}_x': '{{ omit }}', y: 1 } },
  ],
  ...[
    { include_vars: 'good.yml' },
    { include_vars: '{{ inventory_hostname }}.yml' },
    { include_vars: { file: 'broken.yml', name: 'mark' } },
  ],
  ...[{ add_host: { name: 'n{{ count }}', groups: 'added', v: ITEM } }, { add_host: { name: 'h2', mark: 'added' } }],
  ...[
    { group_by: { key: 'by_{{ who }}' } },
    { group_by: { key: 'web', parents: 'top' } },
    { debug: { msg: '{{ group_names }}' } },
  ],
  ...[
    { assert: { that: 'flag' } },
    { assert: { that: ['{{ condition }}'] } },
    { assert: { that: "who == '{{ who }}'" } },
    { fail: { msg: 'no' } },
  ],
  ...[{ set_stats: { data: { '{{ who }}': 1 } } }, { set_stats: { data: 1 } }],
];
const RESULTS = [
  { action: 'shell', result: { rc: 1 } },
  { action: 'raw', result: { changed: true } },
  { action: 'slurp', host: 'h2', result: { unreachable: true } },
  { result: {} },
];

/** Messages are left out, since their wording is our own. */
const summary = (result: string) =>
  `[${['failed', 'changed', 'skipped', 'attempts', 'unreachable'].map((key) => `${result}.${key} | default('-')`)}]`;
const report = (msg: string) => ({ debug: { msg }, ignore_errors: true, run_once: false });
const REPORT = report(
  `{{ ${summary('r')} if r is defined else 'none' }}{% for each in r.results | default([]) %}{{ ${summary('each')} }}{% endfor %}`,
);
const RESCUE = report(
  '{{ ansible_failed_task.action | default("-") }} {{ ansible_failed_task.register | default("-") }} {{ ansible_play_hosts }}',
);

function keywordProject(random: Random) {
  const data = {};
  const keywords = (table: object, most: number) =>
    Object.fromEntries(
      random.sample(Object.keys(table), random.integer(0, most)).map((key) => {
        const slips = random.bool(FATAL.test(key) || table === OF_PLAYS ? 0.02 : 0.12);
        return [key, random.pick(slips ? ['{{ nope }}', '{{ omit }}', '{{ nope | default(omit) }}'] : table[key])];
      }),
    );
  const loop = () =>
    random.bool(0.3) && { ...random.pick(LOOPS), ...(random.bool(0.6) && { loop_control: keywords(LOOP_CONTROL, 2) }) };
  const tasks = (depth: number) => Array.from({ length: random.integer(1, 3) }, () => task(depth)).flat();

  function file(depth: number) {
    const content = tasks(depth);
    const name = `f${Object.keys(data).length}.yml`;
    data[name] = content;
    return name;
  }

  function task(depth: number) {
    if (depth === 0 || random.bool(0.6)) {
      const own = { ...(random.bool(0.7) && { ignore_errors: true }), ...keywords(OF_TASKS, 4), ...loop() };
      return [{ ...random.pick(ACTIONS), register: 'r', delay: 0, ...own }, REPORT];
    }
    return random.pick([
      () => ({ block: tasks(depth - 1), ...keywords(OF_BLOCKS, 2) }),
      () => ({ block: [{ block: tasks(depth - 1), ...keywords(OF_BLOCKS, 2) }], rescue: [RESCUE] }),
      () => ({ import_tasks: file(depth - 1), ...keywords(OF_BLOCKS, 2) }),
      () => ({
        include_tasks: { file: file(0), apply: keywords(OF_BLOCKS, 1) },
        ...keywords(OF_INCLUDES, 2),
        ...loop(),
      }),
      () => ({ include_role: { name: 'web', public: random.bool() }, ...keywords(OF_INCLUDES, 2) }),
    ])();
  }

  data['roles/web/tasks/main.yml'] = [
    ...tasks(0),
    { raw: 'changes', notify: random.pick(['web : topic', 'web : own', 'own']) },
  ];
  data['roles/web/vars/main.yml'] = { mark: 'of the role' };
  data['roles/web/handlers/main.yml'] = [{ name: 'own', command: 'own', listen: 'topic' }];
  data['site.yml'] = [
    {
      ...{ hosts: 'web', gather_facts: false, ...keywords(OF_PLAYS, 3) },
      roles: random.bool(0.3) ? [{ role: 'web', ...keywords(OF_ROLES, 2) }] : [],
      tasks: [...tasks(2), ...tasks(1)],
      handlers: ['first', 'second'].map((name) => ({
        ...keywords(INHERITED, 1),
        name,
        command: name,
        listen: 'topic',
      })),
    },
    { hosts: 'all', gather_facts: false, tasks: [{ command: "last {{ mark | default('-') }} {{ group_names }}" }] },
  ];
  const { env, ...config } = random.pick(SETTINGS);
  const written = Object.entries(data).map(([path, content]) => [
    path,
    stringify(content, { aliasDuplicateObjects: false, version: '1.1' }),
  ]);
  return {
    files: { ...FILES, ...config, ...Object.fromEntries(written) },
    request: { op: 'plan', inventory: ['hosts'], playbook: 'site.yml', results: RESULTS, reveal: true, env },
  };
}

await compareAll(samplesOf(100, keywordProject));
