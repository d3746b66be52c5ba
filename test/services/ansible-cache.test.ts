import { execFile } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { DynamoFactCache } from '../../lib/adapters/facts/dynamo-cache.js';
import { importFacts } from '../../lib/adapters/facts/import-directory.js';
import { updateFacts } from '../../lib/facts/update.js';
import { ask } from '../support/ask.js';
import { startDynamo, version1Item } from '../support/dynamo.js';
import { cached, cachedHosts, cachedText, facts, HOUR, liveFactsOf, screen, testClock } from '../support/facts.js';
import { type Fault, jsonError, loseReply, startFaultProxy } from '../support/fault-proxy.js';

const dynamo = await startDynamo();
const proxy = await startFaultProxy(dynamo.endpoint);
const directory = mkdtempSync(join(tmpdir(), 'varforge-ansible-'));
afterAll(async () => {
  await Promise.all([proxy.close(), dynamo.close()]);
  rmSync(directory, { recursive: true });
});

const project = 'shöp #1 100%';
let scope: string;
let cache: DynamoFactCache;
beforeEach(() => {
  proxy.reset();
  scope = randomUUID();
  cache = new DynamoFactCache({ ...dynamo, project, scope });
});

writeFileSync(join(directory, 'password'), 'vault password');
writeFileSync(
  join(directory, 'ansible.cfg'),
  `[defaults]
cache_plugins = ${join(import.meta.dirname, '../../infra/ansible/cache_plugins')}
fact_caching = varforge
vault_password_file = password
roles_path = roles
[varforge]
fact_table = ${dynamo.table}
`,
);

async function run(program: string, args: string[], settings = {}): Promise<string> {
  const own = { VARFORGE_FACT_PROJECT: project, VARFORGE_FACT_SCOPE: scope, ANSIBLE_NOCOLOR: '1', ...settings };
  const env = {
    ...process.env,
    AWS_PROFILE: undefined,
    AWS_DEFAULT_REGION: 'us-east-1',
    AWS_ENDPOINT_URL_DYNAMODB: proxy.endpoint,
    ...own,
  };
  const { stdout, stderr } = await promisify(execFile)(join(process.env.TEST_ANSIBLE_BIN ?? '', program), args, {
    cwd: directory,
    env,
  });
  return stdout + stderr;
}

/** The tasks are actions that run inside Ansible itself, so no host is contacted. */
function play(tasks: string[], settings = {}, inventory = 'web,'): Promise<string> {
  const body = tasks.map((task) => `    - ${task}\n`).join('');
  writeFileSync(join(directory, 'play.yml'), `- hosts: all\n  gather_facts: false\n  tasks:\n${body}`);
  return run('ansible-playbook', ['-i', inventory, '-c', 'local', 'play.yml'], settings);
}

const remember = (members: string) => `set_fact: {cacheable: true, ${members}}`;
const check = (...conditions: string[]) => `assert: ${JSON.stringify({ that: conditions })}`;
const VALUES = 'big: 123456789012345678901234567890, day: 2024-01-02, order: {b: é, a: [null]}, ratio: 1.0';
const STORED =
  '{"big": 123456789012345678901234567890, "day": "2024-01-02", "order": {"b": "é", "a": [null]}, "ratio": 1.0';

it('stores every update from Ansible where Varforge reads it', async () => {
  await play([remember(VALUES), remember('second: true')], { VARFORGE_FACT_TTL: '3600' });
  expect(await cachedText(cache, 'web')).toBe(`${STORED}, "second": true}`);
  expect(((await liveFactsOf(cache, 'web')).get('big').expiresAt - Date.now()) / HOUR).toBeCloseTo(1, 1);
  await updateFacts(cache, 'web', facts({ second: 'older' }), { observedAt: Date.now() - HOUR });
  const answer = await ask({ hosts: 'web' }, { op: 'vars', names: ['second'] }, { factCache: async () => cache });
  expect(answer.hosts.web.vars).toEqual({ second: true });
});

it("shows Varforge's facts to Ansible, as data", async () => {
  await updateFacts(cache, 'web', facts('{"ansible_distribution": "Débian", "ratio": 1.0, "text": "{{ 1 + 1 }}"}'));
  const conditions = [
    "ansible_facts.distribution == 'Débian'",
    'ansible_facts.ratio is float',
    'ansible_facts.text | length == 11',
  ];
  expect(await play([check(...conditions)])).toContain('All assertions passed');
});

it('hides expired facts from Ansible, and does not merge into them', async () => {
  const past = Object.assign(testClock(), { time: 0 });
  await updateFacts(new DynamoFactCache({ ...dynamo, project, scope, retention: past }), 'web', facts({ old: 1 }));
  await play([check('ansible_facts.old is undefined'), remember('fresh: 1')]);
  expect(await cached(cache, 'web')).toEqual({ fresh: 1 });
});

it('loses nothing to a racing writer or a lost reply', async () => {
  await updateFacts(cache, 'web', facts({ shared: 'old' }));
  const race: Fault = async (_seen, forward) => {
    await updateFacts(cache, 'web', facts({ shared: 'new', theirs: 1 }));
    return forward();
  };
  const on = ({ operation, body }) => operation === 'PutItem' && body.includes('revision');
  proxy.inject(race, { on, times: 1 });
  proxy.inject(loseReply, { on, times: 1 });
  await play([remember('first: 1'), remember('second: 2')]);
  expect(await cached(cache, 'web')).toEqual({ shared: 'new', theirs: 1, first: 1, second: 2 });
});

it('keeps ansible_env and vault values for the run only', async () => {
  const vaulted = await run('ansible-vault', ['encrypt_string', '--name', 'secret', 'hunter2']);
  writeFileSync(join(directory, 'secret.yml'), vaulted.replace('Encryption successful', ''));
  const output = await play(
    [
      'include_vars: secret.yml',
      remember('plain: 1, ansible_env: {A: b}, login: {password: "{{ secret }}"}'),
      remember('encoded: "{{ secret | b64encode }}", ansible_dsn: "db://{{ secret }}", size: "{{ secret | length }}"'),
      'set_fact: {version: "2.1"}',
      remember('release: "{{ version }}", named: "v{{ version }}"'),
      check("ansible_facts.env.A == 'b'", "ansible_facts.login.password == 'hunter2'"),
    ],
    { VARFORGE_KEEP_FACTS: 'named' },
  );
  expect(output).toContain("The fact 'login' comes from vault");
  expect(await cached(cache, 'web')).toEqual({ plain: 1, release: '2.1', named: 'v2.1' });
});

it('renews the facts that a run sets, and not those that it only reads', async () => {
  await updateFacts(cache, 'web', facts({ read: true, set: true }), { observedAt: 1000 });
  await play([remember('set: true')]);
  const stored = await liveFactsOf(cache, 'web');
  expect([stored.get('read').observedAt, stored.get('set').observedAt > 1000]).toEqual([1000, true]);
});

it('tells machines of one name apart as Varforge does', async () => {
  const files = {
    staging: `web ansible_host="10.0.{{ 0 }}.1" ansible_ssh_common_args='-J me@staging -i /key'\n`,
    prod: `web ansible_host=10.0.0.1 ansible_port=2222\n`,
    controller: 'web ansible_connection=ansible.builtin.local\n',
  };
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(directory, name), text);
    await play([check('ansible_facts.stage is undefined'), remember(`stage: ${name}`)], {}, name);
  }
  for (const [name, hosts] of Object.entries(files)) {
    const answer = await ask({ hosts }, { op: 'vars', names: ['stage'] }, { factCache: async () => cache });
    expect(answer.hosts.web.vars).toEqual({ stage: name });
  }
});

it('reads a record of version 1, and moves it', async () => {
  const space = { S: `shöp %231 100%25#${scope}` };
  const Item = {
    ...version1Item(),
    space,
    host: { S: 'web' },
    expiresAt: { N: String(Math.floor(Date.now() / 1000) + 3600) },
  };
  await dynamo.client.send(new PutItemCommand({ TableName: dynamo.table, Item }));
  await play([check("ansible_facts.distribution == 'Débian'"), remember('added: 1')]);
  expect(await cached(cache, 'web')).toMatchObject({ ansible_distribution: 'Débian', added: 1 });
  expect((await cache.all()).get('web').version1).toBeUndefined();
});

it('lets smart gathering skip a host, unless the project reads a fact that was dropped', async () => {
  const gather = (task: string) => {
    writeFileSync(join(directory, 'play.yml'), `- {hosts: all, gather_subset: [min], tasks: [${task}]}\n`);
    const local = ['-c', 'local', '-e', '{"ansible_python_interpreter": "{{ ansible_playbook_python }}"}'];
    return run('ansible-playbook', ['-i', 'web,', ...local, 'play.yml'], { ANSIBLE_GATHERING: 'smart' });
  };
  expect(await gather('meta: noop')).toContain('Gathering Facts');
  expect(await cached(cache, 'web')).toMatchObject({ module_setup: true, ansible_system: 'Linux' });
  expect(await gather('meta: noop')).not.toContain('Gathering Facts');
  expect(await gather(check('ansible_facts.env.PATH is defined'))).toContain('All assertions passed');
});

it('warns of facts that are too large, and keeps the old ones', async () => {
  await updateFacts(cache, 'web', facts({ old: 1 }));
  expect(await play([remember(`bulk: "${randomBytes(450_000).toString('base64')}"`)])).toContain('too large');
  expect(await cached(cache, 'web')).toEqual({ old: 1 });
});

it('clears the facts of the hosts in the play, and no others', async () => {
  for (const host of ['web', 'db']) await updateFacts(cache, host, facts({ a: 1 }));
  await play(['meta: clear_facts']);
  expect(await cachedHosts(cache)).toEqual(['db']);
});

it('stops the run if the table cannot be read', async () => {
  proxy.inject(jsonError(400, 'AccessDeniedException'));
  await expect(play([remember('a: 1')])).rejects.toThrow(/could not use the fact table/);
});

it("imports what Ansible's own jsonfile cache writes", async () => {
  const folder = join(directory, 'jsonfile');
  await play([remember(VALUES)], { ANSIBLE_CACHE_PLUGIN: 'jsonfile', ANSIBLE_CACHE_PLUGIN_CONNECTION: folder });
  await importFacts(folder, cache, { screen });
  // Before 2.19 that cache sorts the keys.
  expect(await cached(cache, 'web')).toEqual(JSON.parse(`${STORED}}`));
  expect(await cachedText(cache, 'web')).toMatch(/123456789012345678901234567890.*1\.0/);
});
