import { describe, expect, it } from 'vitest';
import { ask } from '../support/ask.js';
import { playOf } from '../support/plays.js';
import { VAULT_PASSWORD, vaultFile } from '../support/vault.js';

const UNKNOWN = `"{{ lookup('pipe', 'flag') }}"`;
const plan = (site, files = {}, request = {}) =>
  ask({ hosts: 'a\nb\n', 'site.yml': site, ...files }, { op: 'plan', playbook: 'site.yml', hosts: 'a', ...request });
const statuses = async (...given) => (await plan(...given)).payloads.map(({ status }) => status);

describe('a keyword that is not certain', () => {
  it('is left out of the options', async () => {
    const site = playOf('{ping: , become: true, become_flags: "{{ flags }}", timeout: "{{ wait }}", poll: 1}');
    const files = { 'group_vars/all.yml': 'wait: 5\nflags: -H\n', 'host_vars/a.yml': vaultFile('wait: 6\n') };
    expect((await plan(site, files)).payloads[0].options).toEqual({ poll: 1 });
  });

  it.each([
    ['ignore_errors', { failed: true }],
    ['ignore_unreachable', { unreachable: true }],
  ])('leaves open whether a host goes on after %s', async (keyword, result) => {
    const site = playOf(`{ping: , ${keyword}: ${UNKNOWN}}`, 'command: after');
    const results = [{ action: 'ping', result }];
    const { payloads, hosts } = await plan(site, {}, { results });
    expect(payloads[1]).toMatchObject({ status: 'deferred', needs: [{ key: 'pipe:flag' }] });
    expect(hosts).toEqual({});
    expect(await statuses(site, {}, { results, answers: { 'pipe:flag': false } })).toEqual(['ready']);
    expect(await statuses(site, {}, { results, answers: { 'pipe:flag': true } })).toEqual(['ready', 'ready']);
  });

  it('leaves open whether a rescue runs after ignore_errors', async () => {
    const site = playOf(`{block: [{fail: , ignore_errors: ${UNKNOWN}}, {ping: }], rescue: [{ping: }]}`, 'ping:');
    expect(await statuses(site)).toEqual(['failed', 'deferred', 'deferred', 'ready']);
  });

  it.each(['set_fact: {x: 1}', 'setup: '])(
    'leaves open who gets the facts of `%s` under delegate_facts',
    async (task) => {
      const reads = ['x', 'hostvars.b.x'].map((name) => `debug: {msg: "{{ ${name} | default(0) }}"}`);
      const site = playOf(`{${task}, delegate_to: b, delegate_facts: ${UNKNOWN}}`, ...reads);
      const results = [{ result: { ansible_facts: { x: 1, module_setup: true } } }];
      expect(await statuses(site, {}, { results })).toEqual(['ready', 'deferred', 'deferred']);
    },
  );
});

describe('refresh_inventory', () => {
  it('makes all that follows provisional, once a task may have written on the controller', async () => {
    const after = async (task) => (await statuses(playOf(task, 'meta: refresh_inventory', 'ping:'))).at(-1);
    expect(await after('local_action: command ./make-inventory')).toBe('deferred');
    expect(await after('command: ./make-inventory')).toBe('ready');
  });
});

describe('the name of a plugin', () => {
  const using = async (keywords, files = {}) =>
    (await statuses(playOf(`{ping: , become: true, ${keywords}}`), files))[0];
  const COLLECTION = 'collections/ansible_collections/acme/tools';

  it.each([
    ...['connection: community.docker.docker', 'connection: winrm', 'connection: docker', 'connection: mitogen_ssh'],
    ...['become_method: doas', 'become_method: community.general.run0'],
  ])('is taken to be installed in `%s`', async (keywords) => expect(await using(keywords)).toBe('ready'));

  it.each([
    ['own', { 'connection_plugins/own.py': '' }],
    ['own', { 'ansible.cfg': '[defaults]\nconnection_plugins=extra\n', 'extra/own.py': '' }],
    ['private', { 'ansible.cfg': '[defaults]\nconnection_plugins=/opt/plugins\n' }],
    ['acme.tools.own', { [`${COLLECTION}/plugins/connection/own.py`]: '' }],
    [
      'acme.tools.own',
      { [`${COLLECTION}/meta/runtime.yml`]: 'plugin_routing: {connection: {own: {redirect: a.b.c}}}' },
    ],
  ])('may be %s with %j', async (name, files) => expect(await using(`connection: ${name}`, files)).toBe('ready'));

  it.each([
    ['mitogen_linear', undefined],
    ['lineal', "Did you mean 'linear'?"],
  ])('is checked for the configured strategy %s', async (name, hint) => {
    const { error } = await plan(playOf('ping:'), { 'ansible.cfg': `[defaults]\nstrategy=${name}\n` });
    expect(error?.hint).toBe(hint);
  });
});

describe('a condition whose text may have been made by a template', () => {
  it.each(['rule | from_yaml', 'rules[0]'])('is unsupported in %s', async (text) => {
    const gather = '{set_fact: {rules: "{{ rules | default([]) + [item] }}"}, loop: [1 > 0]}';
    const { payloads } = await plan(playOf(gather, `{ping: , vars: {rule: 1 > 0}, when: "{{ ${text} }}"}`));
    expect(payloads[1].error.code).toBe('unsupported');
  });
});

describe('what must stay hidden', () => {
  const vars = {
    extraVarsFiles: [{ name: 'vault.yml', text: vaultFile('token: MARKER\n') }],
    vaultPasswords: [VAULT_PASSWORD],
  };

  it.each([
    playOf('import_tasks: /etc/{{ token }}'),
    playOf('import_tasks: "{{ token }}.yml"'),
    playOf('import_role: {name: "acme.base.{{ token }}"}'),
    playOf('import_role: {name: "{{ token }}"}'),
    '- {hosts: all, roles: ["acme.base.{{ token }}"]}',
    '- {hosts: all, roles: ["{{ token }}"]}',
    '- import_playbook: acme.base.{{ token }}',
    '- import_playbook: /etc/{{ token }}.yml',
    '- import_playbook: "{{ token }}.yml"',
  ])('is not shown as the name of what is absent in %j', async (site) => {
    const shown = async (reveal) => JSON.stringify(await plan(site, {}, { ...vars, reveal }));
    expect(await shown(false)).not.toContain('MARKER');
    expect(await shown(true)).toContain('MARKER');
  });

  it.each([
    `set_fact: {x: "{{ lookup('pipe', word) }}"}`,
    `set_fact: {x: 1}, when: "lookup('pipe', word) == 'a'"`,
    `ping: , register: x, loop: "{{ query('pipe', word) }}"`,
  ])('is not shown in the needs of the no_log task `%s`, which can still be answered', async (task) => {
    const site = playOf(`{${task}, no_log: true}`, 'debug: {msg: "{{ x is defined }}"}');
    const files = { 'group_vars/all.yml': 'word: MARKER\n' };
    const { payloads } = await plan(site, files);
    expect(JSON.stringify(payloads)).not.toContain('MARKER');
    const answers = { [payloads[0].needs[0].key]: 'a' };
    expect((await statuses(site, files, { answers }))[0]).toBe('ready');
  });
});

describe('a failure in a rescue that takes another host into that rescue', () => {
  it('makes the rest provisional, with a warning', async () => {
    const site = playOf(
      `{block: [{fail: , when: "inventory_hostname == 'a'"}], rescue: [{ping: }, {fail: , any_errors_fatal: true}]}`,
    );
    const { payloads, warnings } = await plan(site, {}, { hosts: 'all' });
    expect(payloads.find(({ host, action }) => host === 'b' && action === 'ping').status).toBe('deferred');
    expect(warnings).toMatchObject([{ code: 'unsupported' }]);
  });
});

it("does not guess how often an include repeats the play's entries in the variable `environment`", async () => {
  const site = playOf('include_tasks: inner.yml').replace('  tasks:', '  environment: [{A: 1}, {B: 2}]\n  tasks:');
  const { payloads } = await plan(site, { 'inner.yml': '- debug: {msg: "{{ environment }}"}\n' });
  expect(payloads[0].error.code).toBe('unsupported');
});

describe('an add_host that is not certain', () => {
  const HOLE = "{{ lookup('pipe', 'x') }}";

  it.each([`{name: "a:${HOLE}"}`, `{name: "${HOLE}:2222"}`, `{name: "a:2222"}, when: ${UNKNOWN}`])(
    'may change the port of a known host: %s',
    async (task) => expect(await statuses(playOf(`{add_host: ${task}}`, 'ping:'))).toEqual(['deferred', 'deferred']),
  );

  it.each([
    [`"tag_${HOLE}"`, 'deferred'],
    [`["tag_${HOLE}"]`, 'ready'],
  ])('may name any group after a comma, unless it has a list: %s', async (groups, status) => {
    const site = playOf(`add_host: {name: b, groups: ${groups}}`, 'debug: {msg: "{{ groups.db }}"}');
    expect(await statuses(site, { hosts: 'a\nb\n[db]\n' })).toEqual(['deferred', status]);
  });
});
