import { describe, expect, it, vi } from 'vitest';
import { copyOfShop, SHOP, varforge } from '../support/cli.js';
import { temporaryDirectory, writeFiles } from '../support/directories.js';
import { jsonReply } from '../support/fault-proxy.js';
import { startStack } from '../support/stack.js';

const stack = await startStack();
const compile = await stack.startFunction('compile', { VARFORGE_VAULT_PATH: '/vault' });
stack.answers.set('GetParametersByPath', async () => jsonReply(200, { Parameters: [{ Value: 'example\n' }] }));
await Promise.all([stack.sync(SHOP, 'synced'), stack.publish(SHOP, 'published')]);

const FACTS = Object.fromEntries(['web1', 'web2', 'web3'].map((host) => [host, { ansible_processor_vcpus: 4 }]));

describe.each(['synced', 'published'])('a %s project', (project) => {
  it('is planned with the facts in the table, as on disk', async () => {
    const request = { op: 'plan', playbook: 'site.yml', results: [{ result: { changed: true } }] };
    expect((await compile.invoke({ ...request, project, results: [] })).complete).toBe(false);
    await compile.invoke({ op: 'facts.set', project, facts: FACTS });
    const input = JSON.stringify({ ...request, project: SHOP, facts: FACTS, vaultPasswords: ['example'] });
    const planned = await compile.invoke({ ...request, project });
    const onDisk = JSON.parse((await varforge('invoke', { input })).stdout);
    expect(planned).toEqual({ ...onDisk, revision: expect.any(String), oldestFact: expect.any(Object) });
    expect(planned.complete).toBe(true);
    expect(planned.payloads.map(({ content }) => content)).toContain(
      'listen = 8081\nworkers = 9\ndatabase = 10.0.2.11:5432\n',
    );
  });

  it('lies under /project', async () => {
    const { hosts } = await compile.invoke({ op: 'vars', project, hosts: 'db1', names: ['inventory_dir'] });
    expect(hosts.db1.vars).toEqual({ inventory_dir: '/project/inventory' });
  });
});

it('keeps floats, big integers and key order in the text form', async () => {
  const value = '{"2":1.0,"1":123456789012345678901234567890}';
  await compile.invoke({ json: `{"op":"facts.set","project":"published","facts":{"db1":{"x":${value}}}}` });
  const json = JSON.stringify({ op: 'render', project: 'published', hosts: 'db1', templates: ['{{ x }}'] });
  expect((await compile.invoke({ json })).json).toContain(`{"hosts":{"db1":[{"value":${value}}]}`);
});

it.runIf('rawJSON' in JSON)("keeps a big integer in the object form too, on Lambda's Node", async () => {
  const body = JSON.stringify({ op: 'render', project: 'published', hosts: 'db1', templates: ['{{ 2 ** 64 + 1 }}'] });
  expect(await (await fetch(compile.endpoint, { method: 'POST', body })).text()).toContain(':18446744073709551617}');
});

it('stores every update of a plan with saveFacts', async () => {
  const tasks = [1, 2, 3].map((n) => `    - set_fact: {cacheable: true, step${n}: ${n}}\n`).join('');
  const directory = temporaryDirectory({
    hosts: 'a\n',
    'site.yml': `- hosts: all\n  gather_facts: false\n  tasks:\n${tasks}`,
  });
  const project = await stack.publish(directory, 'saving');
  await compile.invoke({ op: 'plan', project, inventory: ['hosts'], playbook: 'site.yml', saveFacts: true });
  const { hosts } = await compile.invoke({ op: 'facts.get', project: 'saving', hostNames: ['a'] });
  expect(hosts.a.facts).toEqual({ step1: 1, step2: 2, step3: 3 });
});

it.each([SHOP, 's3://estate/projects/synced', '../projects/synced'])('refuses the project %s', async (project) => {
  expect(await compile.invoke({ op: 'inventory', project })).toMatchObject({ error: { code: 'bad-request' } });
});

describe('a warm function', () => {
  it('makes one S3 call, reads only the index of facts, and sees a new revision at once', async () => {
    const directory = temporaryDirectory({ hosts: 'web[001:250] version=1\n' });
    const request = { op: 'vars', project: 'warm', inventory: ['hosts'] };
    await stack.publish(directory, 'warm');
    await compile.invoke(request);
    stack.s3.reset();
    stack.table.reset();
    expect((await compile.invoke(request)).hosts.web250.vars).toEqual({ version: 1 });
    expect(stack.s3.requests).toHaveLength(1);
    expect(stack.table.requests.map(({ operation }) => operation)).toEqual(['Query', 'Query']);
    writeFiles(directory, { hosts: 'web[001:250] version=2\n' });
    await stack.publish(directory, 'warm');
    expect((await compile.invoke(request)).hosts.web250.vars).toEqual({ version: 2 });
  });

  it('diffs two revisions', async () => {
    const directory = copyOfShop();
    const base = await stack.publish(directory, 'changing');
    writeFiles(directory, { 'inventory/group_vars/canary.yml': 'app_version: 2.5.0\n' });
    const project = await stack.publish(directory, 'changing');
    expect((await compile.invoke({ op: 'diff', project, base })).changes).toMatchObject([
      { kind: 'var', name: 'app_version', hosts: ['web3'], before: '2.5.0-rc1', after: '2.5.0' },
    ]);
  });
});

describe('an answer goes to S3', () => {
  const request = { op: 'render', project: 'published', hosts: 'db1' };

  it.each([
    ['when it is over 6 MB', { templates: ["{{ 'x' * 7000000 }}"] }, 7_000_000],
    ['when it is asked to', { templates: ["{{ 'x' * 7 }}"], resultUrl: true }, 7],
  ])('%s', async (_, fields, length) => {
    const { resultUrl } = await compile.invoke({ ...request, ...fields });
    expect(new URL(resultUrl).searchParams.get('X-Amz-Expires')).toBe('900');
    expect((await (await fetch(resultUrl)).json()).hosts.db1[0].value).toHaveLength(length);
  });
});

it('answers `limit` with advice near its deadline, and then the next request', async () => {
  const endless = '{% for a in range(2000) %}{% for b in range(1000) %}{% endfor %}{% endfor %}';
  const request = { op: 'render', project: 'published', templates: Array(2000).fill(endless) };
  expect(await compile.invoke(request, 4000)).toMatchObject({
    error: { code: 'limit', hint: expect.stringMatching(/hosts/) },
  });
  expect((await compile.invoke({ op: 'inventory', project: 'published' })).hosts).toHaveLength(5);
});

describe('secrets', () => {
  const request = { op: 'vars', project: 'published', hosts: 'web1', names: ['db_password'] };

  it('are masked, and neither revealed nor open to templates by default', async () => {
    expect((await compile.invoke(request)).hosts.web1.vars).toEqual({ db_password: '<secret>' });
    expect(await compile.invoke({ ...request, reveal: true })).toMatchObject({ error: { code: 'forbidden' } });
    const probing = { op: 'render', project: 'published', templates: ['{{ 1 / (db_password[0] == "s") }}'] };
    expect(await compile.invoke(probing)).toMatchObject({ error: { code: 'forbidden' } });
  });

  it('are revealed by a deployment that allows it, and no value is logged', async () => {
    const open = await stack.startFunction('compile', { VARFORGE_VAULT_PATH: '/vault', VARFORGE_ALLOW_REVEAL: 'true' });
    expect((await open.invoke({ ...request, reveal: true })).hosts.web1.vars).toEqual({ db_password: 's3cret-pw' });
    await vi.waitFor(() =>
      expect(JSON.parse(open.log())).toMatchObject({ op: 'vars', outcome: 'ok', ServiceFaults: 0 }),
    );
    expect(open.log()).not.toMatch(/s3cret|example|db_password/);
  });
});
