// What compiling requests make of given and cached facts.
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { HostClasses } from '../../../lib/hosts/host-class.js';
import { execute } from '../../../lib/service/execute.js';
import { memoryBackend } from '../../support/ask.js';
import { HOUR, START, testClock } from '../../support/facts.js';
import { MemoryFactCache } from '../../support/memory-cache.js';
import { playOf } from '../../support/plays.js';
import { VAULT_PASSWORD, vaultValue } from '../../support/vault.js';

const SETUP = { module_setup: true, gather_subset: ['all'], ansible_memtotal_mb: 1024 };
const HEAP = 'command: heap {{ ansible_memtotal_mb | default(512) }}';
const ALL_SUCCEED = { result: {} };
const gathered = (facts) => [{ action: 'gather_facts', result: { ansible_facts: facts } }, ALL_SUCCEED];
const gathering = (...tasks) => playOf(...tasks).replace('gather_facts: false', 'gather_facts: true');

let clock: ReturnType<typeof testClock>;
let cache: MemoryFactCache;
let files: Record<string, string>;
beforeEach(() => {
  clock = testClock();
  cache = new MemoryFactCache(clock);
  files = { 'ansible.cfg': '[defaults]\ninventory = hosts\n', hosts: 'web1\n', 'site.yml': gathering(HEAP) };
});

async function ask(op: string, fields = {}, settings = {}) {
  const backend = memoryBackend({ shop: files }, { factCache: async () => cache, ...settings });
  return JSON.parse((await execute({ op, project: 'shop', ...fields }, backend)).text());
}

const store = (facts, fields = {}) => ask('facts.set', { facts: { web1: facts }, ...fields });
const stored = async (host = 'web1') => (await ask('facts.get', { hostNames: [host] })).hosts[host]?.facts;
const plan = (fields = {}) => ask('plan', { playbook: 'site.yml', ...fields });

/** Each command of the plan, or the status of one that is not ready. */
async function commands(fields = {}) {
  const payloads = (await plan(fields)).payloads.filter(({ action }) => action === 'command');
  return payloads.map(({ status, args }) => (status === 'ready' ? args._raw_params : status));
}

async function rendered(template: string, fields = {}, settings = {}) {
  const answer = await ask('render', { hosts: 'web1', templates: [`{{ ${template} }}`], ...fields }, settings);
  expect(answer.error).toBeUndefined();
  const [outcome] = answer.hosts.web1;
  return outcome.deferred ? 'deferred' : (outcome.error?.code ?? outcome.value);
}

describe('gathering', () => {
  it.each([{ deployed: '2.1' }, { discovered_interpreter_python: '/bin/python' }, { ansible_os_family: 'Debian' }])(
    'is not cancelled by %j',
    async (facts) => {
      expect(await commands({ facts: { web1: facts } })).toEqual(['deferred']);
      await store(facts);
      expect(await commands()).toEqual(['deferred']);
    },
  );

  it('leaves known the few facts that are given', async () => {
    files['site.yml'] = gathering('command: a {{ ansible_os_family }} {{ ansible_facts.os_family }}');
    expect(await commands({ facts: { web1: { ansible_os_family: 'Debian' } } })).toEqual(['a Debian Debian']);
  });

  it('gives way to the output of a whole `setup`', async () => {
    files['site.yml'] = gathering(HEAP, 'command: lsb {{ ansible_lsb | default("none") }}');
    await store(SETUP);
    expect((await plan()).payloads).toHaveLength(2);
    expect(await commands({ results: [ALL_SUCCEED] })).toEqual(['heap 1024', 'lsb none']);
  });

  it.each([
    [['min'], 'deferred'],
    [['!hardware'], 'deferred'],
    [['all', '!hardware'], 'deferred'],
    [['all', '!all'], 'deferred'],
    [['!all', 'hardware'], 'heap 512'],
    [['all', '!facter', '!ohai'], 'heap 512'],
  ])('is stood in for only as far as gather_subset %j reaches', async (gather_subset, command) => {
    await store({ module_setup: true, gather_subset });
    expect(await commands()).toEqual([command]);
  });

  it.each([{ action: 'gather_facts' }, { id: 'web1/0.facts.0' }])(
    'wins over the cache as the result %j',
    async (name) => {
      await store(SETUP);
      const results = [ALL_SUCCEED, { ...name, result: { ansible_facts: { ansible_memtotal_mb: 8192 } } }];
      expect(await commands({ results })).toEqual(['heap 8192']);
    },
  );

  it('is not answered by a result that only lets every task succeed', async () => {
    expect(await commands({ results: [ALL_SUCCEED] })).toEqual(['deferred']);
  });

  it('happens again for a play that wants more than the first one gathered', async () => {
    files['site.yml'] = `- {hosts: all, gather_subset: [min]}\n${gathering(HEAP)}`;
    const results = [{ id: 'web1/0.facts.0', result: { ansible_facts: { gather_subset: ['min'] } } }];
    expect(await commands({ results })).toEqual(['deferred']);
  });
});

describe('a missing fact', () => {
  it.each(['ansible_fqdn', 'ansible_facts.fqdn', 'hostvars.web1.ansible_fqdn'])('is unknown as %s', async (path) => {
    const answer = await ask('render', { templates: [`{{ ${path} | default('x') }}`] });
    expect(answer.hosts.web1[0].deferred).toEqual([{ kind: 'facts', host: 'web1', names: ['ansible_fqdn'] }]);
    expect(await rendered(`${path} | default('x')`, { env: { ANSIBLE_GATHERING: 'explicit' } })).toBe('x');
  });

  it('makes unknown a variable that it would override, and no other', async () => {
    files['group_vars/all.yml'] = 'ansible_hostname: guess\nansible_own: 1\npackages: []\n';
    const { vars, deferred } = (await ask('vars')).hosts.web1;
    expect([vars, Object.keys(deferred)]).toEqual([{ ansible_own: 1, packages: [] }, ['ansible_hostname']]);
    files['site.yml'] = playOf('command: a {{ packages }}', 'package_facts:', 'command: b {{ packages }}');
    expect(await commands()).toEqual(['a []', 'deferred']);
  });
});

describe('cached facts', () => {
  it.each(['ansible_env.HOME', 'ansible_facts.date_time.date', 'ansible_memfree_mb'])(
    'do not say what %s is',
    async (path) => {
      await store({ ...SETUP, ansible_env: { HOME: '/root' }, ansible_date_time: { date: '2020-01-01' } });
      expect(await rendered(`${path} | default('x')`)).toBe('deferred');
    },
  );

  it('say how much memory there is, but not how much is free', async () => {
    await store({ ...SETUP, ansible_memory_mb: { real: { total: 1024, free: 3 } } });
    expect([
      await rendered('ansible_memory_mb.real.total'),
      await rendered('ansible_facts.memory_mb.real.free'),
    ]).toEqual([1024, 'deferred']);
  });

  it('leave hosts in one host class, so that what is common is evaluated once', async () => {
    Object.assign(files, { hosts: 'web[1:9]\n', 'group_vars/all.yml': 'port: 80\n' });
    await store(SETUP);
    const classOf = vi.spyOn(HostClasses.prototype, 'of');
    await ask('vars');
    expect(new Set(classOf.mock.results.map(({ value }) => value)).size).toBe(1);
    classOf.mockRestore();
  });

  it('expire one by one, with a warning', async () => {
    await store(SETUP);
    clock.time += 23 * HOUR;
    await store({ release: 2 });
    clock.time += HOUR;
    expect([await commands(), await rendered('release')]).toEqual([['deferred'], 2]);
    expect((await plan()).warnings).toMatchObject([{ message: 'the cached facts of web1 have expired' }]);
  });

  it('say how old the oldest that was used is', async () => {
    await store({ ansible_kernel: '6' });
    clock.time += HOUR;
    await store({ release: 2 });
    const now = (START + 3 * HOUR) / 1000;
    const oldestFor = async (...names) => (await ask('vars', { names, now })).oldestFact?.ageSeconds;
    expect([await oldestFor('release'), await oldestFor('release', 'ansible_kernel')]).toEqual([7200, 10_800]);
    expect(await oldestFor('inventory_hostname')).toBeUndefined();
    expect((await ask('explain', { name: 'ansible_kernel', now })).hosts.web1.ageSeconds).toBe(10_800);
  });

  it('that are damaged spoil only their host, and can be deleted', async () => {
    files.hosts = 'web1\nweb2\n';
    await ask('facts.set', { facts: { web1: { x: 1 }, web2: { x: 2 } } });
    cache.entries.get('web2').current.facts.fill(0);
    const damaged = [{ message: 'the cached facts of web2 are damaged' }];
    expect(await ask('vars', { names: ['x'] })).toMatchObject({
      hosts: { web1: { vars: { x: 1 } } },
      warnings: damaged,
    });
    expect((await ask('facts.list')).warnings).toMatchObject(damaged);
    expect((await ask('facts.delete', { hostNames: ['web2'] })).hosts).toHaveProperty('web2');
    expect((await ask('facts.list')).warnings).toBeUndefined();
  });

  it.each(['with', 'without'])('of another host are read through `hostvars`, %s an index', async (mode) => {
    files.hosts = 'web1\ndb1\ndb2\n';
    await ask('facts.set', { facts: { db1: { ansible_fqdn: 'db1.example', standby: 'db2' }, db2: { port: 5433 } } });
    if (mode === 'without') vi.spyOn(cache.index, 'read').mockResolvedValue(undefined);
    expect(await rendered('hostvars.db1.ansible_fqdn')).toBe('db1.example');
    expect(await rendered('hostvars[hostvars.db1.standby].port | default(5432)')).toBe(5433);
  });

  it('are not read until a template needs one, and then in one batch', async () => {
    Object.assign(files, { hosts: 'web[1:3]\n', 'group_vars/all.yml': 'port: 80\nurl: "http://a:{{ port }}"\n' });
    await store({ ...SETUP, deployed: 2 });
    const get = vi.spyOn(cache, 'get');
    await ask('vars');
    expect(get).not.toHaveBeenCalled();
    await ask('vars', { names: ['deployed'] });
    expect(get.mock.calls).toEqual([[['web1', 'web2', 'web3']]]);
  });

  it('override a variable on their own host alone', async () => {
    Object.assign(files, { hosts: 'web[0:2]\n', 'group_vars/all.yml': 'level: 1\nnext: "{{ level + 1 }}"\n' });
    await store({ level: 5 });
    const usual = { level: 1, next: 2 };
    expect(Object.values((await ask('vars')).hosts).map(({ vars }) => vars)).toEqual([usual, { next: 6 }, usual]);
  });
});

describe('another machine of the same name', () => {
  it.each([
    ['ansible_host=10.9.0.1', 'ansible_host=10.1.0.1', 'deferred'],
    ['ansible_port=2201', 'ansible_port=2202', 'deferred'],
    ['ansible_ssh_common_args="-J staging"', 'ansible_ssh_common_args="-J prod"', 'deferred'],
    ['ansible_connection=docker', '', 'deferred'],
    ['ansible_host=WEB1 ansible_port=22 ansible_user=me', '', 'heap 1024'],
  ])('is told by %s and %s', async (staging, prod, command) => {
    Object.assign(files, { staging: `web1 ${staging}\n`, prod: `web1 ${prod}\n` });
    await plan({ inventory: ['staging'], results: gathered(SETUP), saveFacts: true });
    expect(await commands({ inventory: ['staging'] })).toEqual(['heap 1024']);
    expect(await commands({ inventory: ['prod'] })).toEqual([command]);
  });

  it('does not get what was stored for the default inventory, or for a named one', async () => {
    files.prod = 'web1 ansible_host=10.1.0.1\n';
    await store(SETUP);
    const [warning] = (await plan({ inventory: ['prod'] })).warnings;
    expect(warning.message).toContain('belong to another machine');
    await store({ ...SETUP, ansible_memtotal_mb: 2 }, { inventory: ['prod'] });
    expect([await commands(), await commands({ inventory: ['prod'] })]).toEqual([['heap 1024'], ['heap 2']]);
    expect((await ask('facts.list')).hosts.web1.inventories).toEqual(['hosts', 'prod']);
    const own = await ask('facts.get', { hostNames: ['web1'], inventory: ['hosts'] });
    expect(own.hosts.web1.facts).toEqual(SETUP);
  });

  it('is told by the addresses in facts that name no machine', async () => {
    files = { 'site.yml': files['site.yml'], a: 'web1 ansible_host=10.9.0.1\n', b: 'web1 ansible_host=10.9.0.11\n' };
    await store({ ...SETUP, ansible_all_ipv4_addresses: ['10.9.0.11'] });
    expect([await commands({ inventory: ['a'] }), await commands({ inventory: ['b'] })]).toEqual([
      ['deferred'],
      ['heap 1024'],
    ]);
  });

  it('is told without the password of a secret address', async () => {
    Object.assign(files, { prod: 'web1\n', 'host_vars/web1.yml': `ansible_host: ${vaultValue('10.1.0.1')}` });
    await plan({ results: gathered(SETUP), saveFacts: true, vaultPasswords: [VAULT_PASSWORD] });
    expect(await rendered('ansible_memtotal_mb')).toBe(1024);
    expect(await rendered('ansible_memtotal_mb', { inventory: ['prod'] })).toBe('deferred');
    expect(await rendered('ansible_memtotal_mb', { vaultPasswords: [VAULT_PASSWORD] }, { allowsReveal: false })).toBe(
      1024,
    );
  });
});

describe('saveFacts', () => {
  const REMEMBER = 'set_fact: {deployed: 2, cacheable: true}';

  it('waits for the results of the tasks ahead, host by host', async () => {
    Object.assign(files, { hosts: 'web1\nweb2\n', 'site.yml': playOf('command: deploy', REMEMBER) });
    expect((await plan({ saveFacts: true })).warnings[0].message).toContain("'deployed' is not saved");
    expect(await stored()).toBeUndefined();
    await plan({ saveFacts: true, results: [{ host: 'web1', result: {} }] });
    expect([await stored(), await stored('web2')]).toEqual([{ deployed: 2 }, undefined]);
  });

  it.each([
    ['run_once', playOf('{command: migrate, run_once: true}', REMEMBER)],
    ['another play', `- {hosts: web1, gather_facts: false, tasks: [command: migrate]}\n${playOf(REMEMBER)}`],
  ])('waits for a task that another host runs under %s', async (_how, playbook) => {
    Object.assign(files, { hosts: 'web1\nweb2\n', 'site.yml': playbook });
    await plan({ saveFacts: true });
    expect(await stored('web2')).toBeUndefined();
  });

  it("keeps a module's facts whatever is ahead, without the host's environment", async () => {
    files['site.yml'] = playOf('command: deploy', 'setup:');
    const ansible_facts = { ansible_kernel: '6', ansible_env: { TOKEN: 'hunter2' } };
    await plan({ saveFacts: true, results: [{ action: 'setup', result: { ansible_facts } }] });
    const { web1 } = (await ask('facts.get', { hostNames: ['web1'] })).hosts;
    expect([web1.facts, web1.withheld]).toEqual([{ ansible_kernel: '6' }, ['ansible_env']]);
  });

  it('leaves a fact unknown, and not at its old value, once it holds a secret', async () => {
    await store({ token: 'old' });
    files['group_vars/all.yml'] = `secret: ${vaultValue('hunter2')}`;
    files['site.yml'] = playOf('set_fact: {token: "a{{ secret }}", cacheable: true}');
    await plan({ saveFacts: true, vaultPasswords: [VAULT_PASSWORD] });
    expect([await stored(), await rendered("token | default('none')")]).toEqual([{}, 'deferred']);
  });
});
