import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI, copyOfShop, run, varforge } from '../support/cli.js';
import { commitAll, runGit, temporaryDirectory, writeFiles } from '../support/directories.js';

/** All that a user sees of one command. */
async function screen(args, options = {}) {
  const { stdout, stderr, status } = await varforge(args, options);
  return `${stdout}${stderr && `-- stderr\n${stderr}`}-- exit ${status}`;
}

function edit(directory: string, path: string, from: string, to: string) {
  writeFiles(directory, { [path]: readFileSync(join(directory, path), 'utf8').replace(from, to) });
}

it.each([
  'vars web3',
  'vars web3 http_prot',
  'vars wbe3',
  'vars web1 ansible_host --delegate-to db1',
  'render -l web1 {{groups.db|first}} {{db_prot}} {{omit}}',
  'inventory',
  'inventory --list -l db',
  'plan site.yml',
  'plan site.yml --facts facts.yml -l web1 -v',
  'plan stie.yml',
  'explain web3 health_url',
  'explain web3 db_address',
  'explain web1 db_password',
  'explain web3 app_workers -p site.yml --facts facts.yml',
  'explain web3 http_port -p site.yml --task roles/app/tasks/main.yml:7',
  'explain web3 http_port -p site.yml --task roles/app/tasks/main.yml:8',
  'check site.yml',
  'check site.yml --strict',
  'vars --limt web',
])('varforge %s', async (command) => {
  expect(await screen(command)).toMatchSnapshot();
});

describe('in a repo with mistakes', () => {
  function mistaken() {
    const cwd = copyOfShop();
    edit(cwd, 'roles/app/templates/shop.conf.j2', 'db_port', 'db_prot');
    edit(cwd, 'site.yml', '| first', '| frist');
    renameSync(join(cwd, 'inventory/group_vars/canary.yml'), join(cwd, 'inventory/group_vars/canery.yml'));
    return cwd;
  }

  it.each(['text', 'github', 'gitlab', 'sarif'])('check prints %s', async (format) => {
    expect(await screen(`check site.yml --facts facts.yml --format ${format}`, { cwd: mistaken() })).toMatchSnapshot();
  });
});

describe('after a change', () => {
  function changed() {
    const cwd = copyOfShop();
    commitAll(cwd);
    edit(cwd, 'inventory/group_vars/web/main.yml', '8080', '9090');
    edit(cwd, 'inventory/hosts.ini', '\n\n[db]', '\nweb4 ansible_host=10.0.1.14\n\n[db]');
    return cwd;
  }

  it.each(['text', 'markdown'])('diff prints %s', async (format) => {
    expect(
      await screen(`diff HEAD site.yml --facts facts.yml --format ${format}`, { cwd: changed() }),
    ).toMatchSnapshot();
  });
});

it('finds no change in an untouched checkout', async () => {
  const cwd = copyOfShop();
  commitAll(cwd);
  expect(await screen('diff HEAD site.yml', { cwd })).toBe('No changes.\n-- exit 0');
});

it('lists a submodule that points at another commit, and is not checked out', async () => {
  const cwd = temporaryDirectory({ hosts: 'a\n' });
  commitAll(cwd);
  const pointAt = (digit: string) =>
    runGit(cwd, 'update-index', '--add', '--cacheinfo', `160000,${digit.repeat(40)},roles/web`);
  pointAt('1');
  const tree = runGit(cwd, 'write-tree').trim();
  pointAt('2');
  expect(await screen(`diff ${tree} -i hosts`, { cwd })).toMatch(
    /roles\/web: the submodule points at another commit.*exit 1$/s,
  );
});

it('keeps facts in files, merges them, and shows their age', async () => {
  const cwd = copyOfShop();
  await varforge('facts set facts.yml', { cwd });
  await varforge('facts set - --host web1', { cwd, input: '{"ansible_facts": {"ansible_memtotal_mb": 2048}}' });
  expect(JSON.parse((await varforge('facts get web1 --json', { cwd })).stdout).hosts.web1.facts).toEqual({
    module_setup: true,
    ansible_processor_vcpus: 4,
    ansible_memtotal_mb: 2048,
  });
  expect(await screen('explain web1 app_workers -p site.yml', { cwd })).toMatch(/vcpus = 4 {2}facts, \d+ seconds? old/);
  await varforge('facts delete web2 web3', { cwd });
  expect(await screen('facts list', { cwd })).toMatch(
    /^HOST +NEWEST +OLDEST +EXPIRES +INVENTORY\nweb1( +\d+ seconds?){2} +20.* UTC +inventory\/\S+\n-- exit 0$/,
  );
});

it('applies -e in order, as Ansible does', async () => {
  const cwd = temporaryDirectory({ hosts: 'a\n', 'more.yml': 'y: 2\nz: 2\n' });
  const args = ['vars', '-i', 'hosts', '--json', '-e', 'x=1 y=1', '-e', '@more.yml', '-e', '{"z": 3}'];
  expect(JSON.parse((await varforge(args, { cwd })).stdout).hosts.a.vars).toEqual({ x: '1', y: 2, z: 3 });
});

it('answers every line of `invoke`, and goes on after a bad one', async () => {
  const input =
    '{"op": "inventory", "project": ".", "host": "db"}\nnonsense\n\n{"op": "inventory", "project": ".", "hosts": "db"}';
  const { stdout, status } = await varforge('invoke', { input });
  expect([
    status,
    ...stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ]).toMatchObject([
    0,
    { error: { code: 'bad-request', hint: "Did you mean 'hosts'?" } },
    { error: { code: 'bad-request' } },
    { hosts: ['db1'] },
  ]);
});

it("shows users' control characters and markup as text", async () => {
  const base = temporaryDirectory({ hosts: 'a\n' });
  const cwd = temporaryDirectory({ hosts: 'a\n', 'host_vars/a.yml': 'x: "\\e[2J\\n::error::```\\n@all"\n' });
  expect(await screen('vars -i hosts', { cwd })).toBe(
    'a\n  x:\n    │ \\u001b[2J\n    │ \\u003a:error::```\n    │ @all\n-- exit 0',
  );
  const { stdout } = await varforge(['diff', base, '-i', 'hosts', '--format', 'markdown'], { cwd });
  expect(stdout).toContain('````diff\n@@ -1,0 +1,3 @@\n+\\u001b[2J\n+::error::```\n+@all\n');
});

it('is quiet when its reader closes the pipe', async () => {
  const cwd = temporaryDirectory({ hosts: 'web[00001:20000] a=1\n' });
  const pipeline = await run('sh', ['-c', '"$0" "$1" vars -i hosts | head -n 1', process.execPath, CLI], { cwd });
  expect(pipeline).toEqual({ stdout: 'web00001\n', stderr: '', status: 0 });
});

it("takes the whole result of `setup` as a host's facts, and a bare revision as the base of a request", async () => {
  const cwd = temporaryDirectory({ hosts: 'a\n', 'facts.yml': 'a: {ansible_facts: {ansible_size: 1}}' });
  expect(await screen('vars a ansible_size -i hosts --facts facts.yml', { cwd })).toBe(
    'a\n  ansible_size: 1\n-- exit 0',
  );
  commitAll(cwd);
  const input = '{"op": "diff", "project": ".", "base": "HEAD", "inventory": ["hosts"]}';
  expect(JSON.parse((await varforge('invoke', { cwd, input })).stdout)).toMatchObject({
    changes: [],
    uncompared: [],
    regrouped: [],
  });
});
