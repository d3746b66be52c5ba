import { describe, expect, it } from 'vitest';
import { ask } from '../../support/ask.js';
import { playOf } from '../../support/plays.js';
import { commandOf, FAILED, localRun } from '../../support/runs.js';

const NONE = { ok: 0, changed: 0, failed: 0, unreachable: 0, skipped: 0, rescued: 0, ignored: 0 };
const failing = (command: string) => (payload) => (commandOf(payload) === command ? FAILED : {});

// A process that resumes its walk and one that replays the journal must hand out the same.
describe.each([true, false])('warm: %s', (isWarm) => {
  const drive = (playbook: string, resultOf?, { files = {}, ...fields } = {}) =>
    localRun({ 'site.yml': playbook, ...files }, { isWarm }).drive(resultOf, fields);
  const twoHosts = { files: { hosts: 'a\nb\n' } };

  it('runs nothing more on a host that has failed, and says why', async () => {
    const run = await drive(playOf('command: backup', 'command: delete'), failing('a backup'), twoHosts);
    expect(run.pages).toEqual([['a backup', 'b backup'], ['b delete']]);
    expect(run).toMatchObject({ state: 'failed', next: [] });
    expect(run.hosts).toEqual({
      a: { ...NONE, failed: 1, error: { code: 'failed', message: 'no', source: 'site.yml:4' } },
      b: { ...NONE, ok: 2 },
    });
  });

  it('succeeds where a failure is rescued or ignored', async () => {
    const tasks = ['{block: [command: try], rescue: [command: mend]}', '{command: try, ignore_errors: true}'];
    const run = await drive(playOf(...tasks), failing('a try'));
    expect(run.pages.flat()).toEqual(['a try', 'a mend', 'a try']);
    expect(run).toMatchObject({ state: 'succeeded', hosts: { a: { ...NONE, ok: 2, rescued: 1, ignored: 1 } } });
  });

  it('neither rescues nor cleans up a host that is unreachable', async () => {
    const block = '{block: [command: try], rescue: [command: mend], always: [command: clean]}';
    const run = await drive(playOf(block), ({ host }) => (host === 'a' ? { unreachable: true } : {}), twoHosts);
    expect(run.pages).toEqual([['a try', 'b try'], ['b clean']]);
    expect(run).toMatchObject({ state: 'failed', hosts: { a: { ...NONE, unreachable: 1 } } });
  });

  it('runs the handlers of one batch before the next batch starts', async () => {
    const playbook = `${playOf('{command: write, notify: h}')}  serial: 1\n  handlers: [{name: h, command: restart}]\n`;
    const run = await drive(playbook, ({ host }) => ({ changed: host === 'a' }), twoHosts);
    expect(run.pages).toEqual([['a write'], ['a restart'], ['b write']]);
  });

  it('hands a task out again until it passes, and leaves the executor no retries of its own', async () => {
    const codes = [1, 1, 0];
    const health = '{command: health, register: r, until: r.rc == 0, retries: 5, delay: 7}';
    const run = await drive(playOf(health, 'command: took {{ r.attempts }}'), () => ({ rc: codes.shift() ?? 0 }));
    expect(run.handed.map((each) => [commandOf(each), each.attempt, each.delaySeconds, each.options])).toEqual([
      ['a health', undefined, undefined, undefined],
      ['a health', 2, 7, undefined],
      ['a health', 3, 7, undefined],
      ['a took 3', undefined, undefined, undefined],
    ]);
    expect(new Set(run.handed.map(({ id }) => id)).size).toBe(4);
  });

  it('fails an item once its retries are used up, before the next item starts', async () => {
    const run = await drive(playOf('{command: "try {{ item }}", loop: [1, 2], retries: 1}'), failing('a try 1'));
    expect(run.pages).toEqual([['a try 1'], ['a try 1'], ['a try 2']]);
    expect([run.state, run.handed[1].delaySeconds]).toEqual(['failed', 5]);
  });

  it('hands out a plain loop at once, and one that reads its results an item at a time', async () => {
    const run = await drive(
      playOf(
        '{command: "x{{ item }}", loop: [1, 2, 3], when: item != 2}',
        `{command: "y{{ item }}{{ r.stdout | default('') }}", loop: [1, 2], register: r}`,
        '{command: "z{{ item }}", loop: [1, 2, 3], register: s, loop_control: {break_when: s.stdout == "!"}}',
      ),
      () => ({ stdout: '!' }),
    );
    expect(run.pages).toEqual([['a x1', 'a x3'], ['a y1'], ['a y2!'], ['a z1']]);
  });

  it('pauses between items, also for one that is skipped', async () => {
    const run = await drive(playOf('{command: x, loop: [1, 2, 3, 4], when: item != 3, loop_control: {pause: 0.5}}'));
    expect(run.handed.map(({ delaySeconds }) => delaySeconds)).toEqual([undefined, 0.5, 1]);
  });

  it('keeps to a throttle', async () => {
    expect((await drive(playOf('{command: x, throttle: 1}'), undefined, twoHosts)).pages).toEqual([['a x'], ['b x']]);
  });

  it('has each connection reset, whatever the condition, and does not count it', async () => {
    const files = { hosts: 'a ansible_host=10.0.0.1\nb\n' };
    const run = await drive(playOf('{meta: reset_connection, when: false}', 'command: x'), undefined, { files });
    expect(run.pages[0]).toEqual(['a reset_connection', 'b reset_connection']);
    expect(run.handed[0]).toMatchObject({ action: 'meta', connection: { type: 'ssh', address: '10.0.0.1' } });
    expect(run.hosts.a).toEqual({ ...NONE, ok: 1 });
  });

  it('asks for a lookup again once a task has run, through hostvars too', async () => {
    const files = { 'group_vars/all.yml': `version: "{{ lookup('url', 'https://example.com/v') }}"` };
    const read = 'command: "{{ version }} {{ hostvars.a.version }}"';
    let asked = 0;
    const run = await drive(playOf(read, read), undefined, {
      files: { ...files, hosts: 'a\nb\n' },
      answer: () => ++asked,
    });
    expect(run.pages.flat()).toEqual(['a 1 1', 'b 1 1', 'a 2 2', 'b 2 2']);
  });

  it('asks for a command once for each call on each host', async () => {
    let asked = 0;
    const task = `command: "{{ lookup('pipe', 'uuidgen') }} {{ lookup('pipe', 'uuidgen') }}"`;
    const run = await drive(playOf(task), undefined, { ...twoHosts, answer: () => `u${++asked}` });
    expect(run.pages).toEqual([['a u1 u3', 'b u2 u4']]);
  });

  it('asks for a lookup in `until` after each attempt, and for one in the arguments once', async () => {
    const events = [];
    const task = `{command: "{{ lookup('pipe', 'name') }}", until: "lookup('pipe', 'state') == 'up'", delay: 3}`;
    const answer = ({ key }) => ['x', 'down', 'up'][events.push(key.split(' ')[0]) >> 1];
    const run = await drive(playOf(task), (payload) => ({ at: events.push(commandOf(payload)) }), { answer });
    expect(events).toEqual(['pipe:name', 'a x', 'pipe:state', 'a x', 'pipe:state']);
    expect([run.state, run.handed[1].delaySeconds]).toEqual(['succeeded', 3]);
  });

  it('waits before it asks again for the condition of a local task', async () => {
    const delays = [];
    const task = `{debug: {msg: x}, until: "lookup('pipe', 'state') == 'up'", delay: 3}`;
    const answer = ({ delaySeconds }) => (delays.push(delaySeconds) < 3 ? 'down' : 'up');
    const run = await drive(playOf(task, 'command: x'), undefined, { answer });
    expect([delays, run.handed[0].delaySeconds]).toEqual([[undefined, 3, 3], undefined]);
  });

  it('asks for a prompt, a host pattern, a loop and a meta condition', async () => {
    const playbook = `${playOf('command: first')}
- hosts: "{{ lookup('pipe', 'a') }}"
  gather_facts: false
  vars_prompt: [{name: who, private: false}]
  tasks:
    - {command: "{{ who }} {{ item }}", with_lines: l}
    - {meta: end_host, when: "lookup('pipe', 'e') == 'e'"}
    - command: never`;
    const run = await drive(playbook, undefined, { answer: ({ key }) => /:(\w+)/.exec(key)[1] });
    expect([run.state, run.pages.flat()]).toEqual(['succeeded', ['a first', 'a who l']]);
  });

  it.each([
    ['implicit', ['a gather_facts', 'a 2', 'a gather_facts', 'a 2']],
    ['smart', ['a 1', 'a 1']],
    ['explicit', ['a 1', 'a 1']],
  ])('gathers as Ansible does under gathering = %s', async (gathering, expected) => {
    const play = '- {hosts: all, tasks: [command: "{{ ansible_memtotal_mb }}"]}\n';
    const client = localRun(
      { 'site.yml': play + play, 'ansible.cfg': `[defaults]\ngathering = ${gathering}\n` },
      { isWarm },
    );
    await client.ask('facts.set', { runId: undefined, facts: { a: { module_setup: true, ansible_memtotal_mb: 1 } } });
    const run = await client.drive(({ action }) =>
      action === 'command' ? {} : { ansible_facts: { ansible_memtotal_mb: 2 } },
    );
    expect(run.pages.flat()).toEqual(expected);
  });

  it('fails with a cause where Ansible would stop in mid-run', async () => {
    const run = await drive(playOf('{command: x, notify: nobody}', 'command: y'), () => ({ changed: true }));
    expect(run).toMatchObject({
      state: 'failed',
      pages: [['a x']],
      cause: { code: 'not-found', source: 'site.yml:4' },
    });
  });
});

it('hands out nothing where a later play lacks its role', async () => {
  const playbook = `${playOf('command: first')}- {hosts: all, roles: [acme.web]}\n`;
  const run = await localRun({ 'site.yml': playbook, 'requirements.yml': '- src: acme.web' }).drive();
  expect(run).toMatchObject({ state: 'blocked', handed: [], needs: [{ kind: 'role', name: 'acme.web' }] });
});

it('ends, and is not blocked for good, where it cannot tell what Ansible would run', async () => {
  const playbook = playOf('{block: [{block: [command: x]}]}', 'command: y', 'meta: clear_host_errors', 'command: z');
  const run = await localRun({ hosts: 'a\nb\n', 'site.yml': playbook }).drive(failing('a x'));
  expect(run).toMatchObject({ state: 'failed', cause: { code: 'unsupported', source: 'site.yml:6' } });
});

it('passes on the flags and the program of become', async () => {
  const files = {
    hosts: 'a\nb ansible_become_flags=-H\n',
    'site.yml': playOf('{ping: , become: true, become_flags: -i, become_exe: doas}', '{ping: , become_flags: -i}'),
  };
  const { payloads } = await ask(files, { op: 'plan', playbook: 'site.yml' });
  expect(payloads.map(({ options }) => options)).toEqual([
    { become_flags: '-i', become_exe: 'doas' },
    { become_flags: '-H', become_exe: 'doas' },
    undefined,
    undefined,
  ]);
});

it('gives a plan the recap and the revision of the run that it previews', async () => {
  const client = localRun({
    'site.yml': playOf('{include_tasks: t.yml, loop: [1, 2]}', '{ping: , when: false}', 'command: x'),
    't.yml': '- ping:',
  });
  const run = await client.drive(failing('a x'));
  const results = [{ action: 'command', result: FAILED }, { result: {} }];
  const plan = await client.ask('plan', { runId: undefined, inventory: ['hosts'], playbook: 'site.yml', results });
  expect(plan.hosts).toMatchObject({ a: { ...NONE, ok: 4, skipped: 1, failed: 1 } });
  expect([plan.hosts, plan.revision]).toEqual([run.hosts, run.revision]);
});
