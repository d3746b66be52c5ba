import { execFile } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { DynamoFactCache } from '../../lib/adapters/facts/dynamo-cache.js';
import { importFacts } from '../../lib/adapters/facts/import-directory.js';
import { updateFacts } from '../../lib/facts/update.js';
import { startDynamo } from '../support/dynamo.js';
import { cached, cachedHosts, cachedText, facts, HOUR, screen, testClock } from '../support/facts.js';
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
  const { stdout, stderr } = await promisify(execFile)(program, args, { cwd: directory, env });
  return stdout + stderr;
}

/** The tasks are actions that run inside Ansible itself, so no host is contacted. */
function play(tasks: string[], settings = {}): Promise<string> {
  const body = tasks.map((task) => `    - ${task}\n`).join('');
  writeFileSync(join(directory, 'play.yml'), `- hosts: all\n  gather_facts: false\n  tasks:\n${body}`);
  return run('ansible-playbook', ['-i', 'web,', '-c', 'local', 'play.yml'], settings);
}

const remember = (members: string) => `set_fact: {cacheable: true, ${members}}`;
const check = (...conditions: string[]) => `assert: ${JSON.stringify({ that: conditions })}`;
const VALUES = 'big: 123456789012345678901234567890, day: 2024-01-02, order: {b: é, a: [null]}, ratio: 1.0';
const STORED =
  '{"big": 123456789012345678901234567890, "day": "2024-01-02", "order": {"b": "é", "a": [null]}, "ratio": 1.0';

it('stores every update from Ansible where Varforge reads it', async () => {
  await play([remember(VALUES), remember('second: true')], { VARFORGE_FACT_TTL: '3600' });
  expect(await cachedText(cache, 'web')).toBe(`${STORED}, "second": true}`);
  const record = (await cache.get(['web'])).records.get('web');
  expect(((record?.expiresAt ?? 0) - Date.now()) / HOUR).toBeCloseTo(1, 1);
  await updateFacts(cache, 'web', facts({ second: 'older' }), { observedAt: Date.now() - HOUR });
  expect(await cached(cache, 'web')).toMatchObject({ second: true });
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
  proxy.inject(race, { on: 'PutItem', times: 1 });
  proxy.inject(loseReply, { on: 'PutItem', times: 1 });
  await play([remember('first: 1'), remember('second: 2')]);
  expect(await cached(cache, 'web')).toEqual({ shared: 'new', theirs: 1, first: 1, second: 2 });
});

it('keeps ansible_env and vault values for the run only', async () => {
  const vaulted = await run('ansible-vault', ['encrypt_string', '--name', 'secret', 'hunter2']);
  writeFileSync(join(directory, 'secret.yml'), vaulted.replace('Encryption successful', ''));
  const output = await play([
    'include_vars: secret.yml',
    remember('plain: 1, ansible_env: {A: b}, login: {password: "{{ secret }}"}'),
    check("ansible_facts.env.A == 'b'", "ansible_facts.login.password == 'hunter2'"),
  ]);
  expect(output).toContain("The fact 'login' comes from vault");
  expect(await cached(cache, 'web')).toEqual({ plain: 1 });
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
  expect(await cachedText(cache, 'web')).toBe(`${STORED}}`);
});
