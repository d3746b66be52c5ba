// Generates playbooks of blocks, includes, roles, handlers and failures.
import type { Random } from 'random-js';
import { stringify } from 'yaml';

const HOSTS = ['h1', 'h2', 'h3'];
const HANDLERS = ['first', 'second', 'topic'];

/** Every module succeeds, but for `shell` on h1 and `ping` on h2. */
export const FLOW_RESULTS = [
  { host: 'h1', action: 'shell', result: { failed: true, rc: 1 } },
  { host: 'h2', action: 'ping', result: { unreachable: true } },
  { result: {} },
];

export function flowProject(random: Random) {
  const data = {};
  let count = 0;
  const maybe = (share: number, keywords: object) => random.bool(share) && keywords;
  const condition = () => `inventory_hostname ${random.pick(['==', '!=', '!='])} '${random.pick(HOSTS)}'`;
  const common = () => ({
    ...maybe(0.2, { when: condition() }),
    ...maybe(0.12, { tags: random.pick(['a', 'b', 'always', 'never']) }),
  });
  const command = () => ({
    command: `t${count++} {{ [ansible_play_hosts, ansible_play_batch, ansible_failed_hosts] }} {{ mark | default('-') }}`,
  });
  const tasks = (depth: number, roles: string[]) =>
    Array.from({ length: random.integer(1, 3) }, () => task(depth, roles));

  function task(depth: number, roles: string[]) {
    const inner = () => tasks(depth - 1, roles);
    const file = () => {
      const name = `f${count++}.yml`;
      data[name] = inner();
      return name;
    };
    const leaves = [
      () => ({ ...command(), ...maybe(0.15, { run_once: true }), ...maybe(0.1, { loop: [1, 2] }) }),
      () => ({ ...command(), notify: random.pick(HANDLERS), changed_when: random.pick([true, condition()]) }),
      () => ({ set_fact: { mark: `m${count++}{{ inventory_hostname }}` }, ...maybe(0.3, { run_once: true }) }),
      () => ({
        ...command(),
        failed_when: `inventory_hostname == '${random.pick(HOSTS)}'`,
        ...maybe(0.2, { ignore_errors: true }),
        ...maybe(0.12, { any_errors_fatal: true }),
        ...maybe(0.1, { run_once: true }),
      }),
      () =>
        random.pick([
          { shell: `s${count++}`, ...maybe(0.3, { retries: 1 }), ...maybe(0.2, { ignore_errors: true }) },
          { ping: null, ...maybe(0.4, { ignore_unreachable: true }), ...maybe(0.3, { loop: [1, 2] }) },
          { ...command(), register: 'last', until: 'last.attempts > 1' },
        ]),
      () =>
        random.bool(0.4)
          ? { meta: random.pick(['flush_handlers', 'flush_handlers', 'end_host', 'clear_host_errors']) }
          : command(),
    ];
    const branches = [
      () => ({
        block: inner(),
        ...(random.bool(0.6) && { rescue: inner() }),
        ...(random.bool(0.5) && { always: inner() }),
      }),
      () => ({ block: inner(), rescue: inner() }),
      () => ({ include_tasks: file(), ...maybe(0.2, { loop: [1, 2] }) }),
      () => ({ import_tasks: file() }),
      () =>
        roles.length > 0 ? { [random.pick(['include_role', 'import_role'])]: { name: random.pick(roles) } } : command(),
    ];
    return { ...random.pick(depth > 0 && random.bool(0.5) ? branches : leaves)(), ...common() };
  }

  const handlers = () =>
    HANDLERS.slice(0, 2).map((name) => ({ name, ...command(), ...maybe(0.5, { listen: 'topic' }) }));
  for (const [role, others] of Object.entries({ r1: ['r2'], r2: [] })) {
    data[`roles/${role}/tasks/main.yml`] = tasks(1, others);
    if (random.bool(0.3)) data[`roles/${role}/handlers/main.yml`] = handlers();
    data[`roles/${role}/meta/main.yml`] = {
      dependencies: others.filter(() => random.bool(0.4)),
      allow_duplicates: random.bool(0.2),
    };
  }
  const play = (depth: number) => ({
    ...{ hosts: 'all', gather_facts: false, ...maybe(0.15, { serial: 2 }), ...maybe(0.15, { force_handlers: true }) },
    ...maybe(0.25, { max_fail_percentage: random.pick([0, 40]) }),
    ...maybe(0.2, { order: 'reverse_sorted' }),
    roles: ['r1', 'r2'].filter(() => random.bool(0.3)).map((role) => ({ role, ...common() })),
    tasks: tasks(depth, ['r1', 'r2']),
    post_tasks: tasks(0, []),
    handlers: [...handlers(), { name: 'listener', listen: 'topic', ...command() }],
  });
  data['site.yml'] = [play(3), play(1)];
  const files = Object.entries(data).map(([path, content]) => [path, stringify(content)]);
  const selection = { ...maybe(0.15, { tags: ['a'] }), ...maybe(0.15, { skipTags: ['b'] }) };
  return { files: { hosts: HOSTS.join('\n'), ...Object.fromEntries(files) }, selection };
}
