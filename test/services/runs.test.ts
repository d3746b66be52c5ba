import { execSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ansibleExecutor } from '../../examples/orchestrator/ansible-executor.js';
import { RunDriver } from '../../lib/adapters/runs/driver.js';
import { ROOT, run } from '../support/cli.js';
import { temporaryDirectory, writeFiles } from '../support/directories.js';
import { httpEvent, startStack } from '../support/stack.js';
import { VAULT_PASSWORD, vaultFile } from '../support/vault.js';

const stack = await startStack();

function filesIn(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((name) => {
      const stats = statSync(join(folder, name));
      return [
        name,
        (stats.mode & 0o777).toString(8),
        stats.isFile() ? readFileSync(join(folder, name), 'utf8') : undefined,
      ];
    });
}

function recapIn(output: string) {
  const counts = (line: string) =>
    Object.fromEntries([...line.matchAll(/(\w+)=(\d+)/g)].map(([, name, count]) => [name, Number(count)]));
  return Object.fromEntries(
    [...output.matchAll(/^(\S+)\s+: (ok=.*)$/gm)].map(([, host, line]) => [host, counts(line)]),
  );
}

it('leaves the files and the recap that ansible-playbook leaves, through HTTP and real modules', {
  timeout: 900_000,
}, async () => {
  const repo = temporaryDirectory();
  cpSync(join(ROOT, 'test/fixtures/runs/site'), repo, { recursive: true });
  writeFiles(repo, {
    'group_vars/all/vault.yml': vaultFile('vault_password: hunter2\n'),
    'group_vars/all/python.yml': `ansible_python_interpreter: ${execSync('command -v python3')}`,
    'roles/app/files/tls.key': vaultFile('a key\n'),
  });
  const [expected, actual, keys] = [
    temporaryDirectory(),
    temporaryDirectory(),
    temporaryDirectory({ password: VAULT_PASSWORD }),
  ];
  const args = ['site.yml', '-e', `scratch=${expected}`, '--vault-password-file', join(keys, 'password')];
  const reference = await run('ansible-playbook', args, { cwd: repo });

  await stack.publish(repo, 'site');
  // Two functions take the calls in turn, as two instances on Lambda would.
  const settings = { VARFORGE_ALLOW_RUN_REVEAL: 'true' };
  const functions = await Promise.all([stack.startFunction('http', settings), stack.startFunction('http', settings)]);
  const post = async (op, fields) => {
    const { statusCode, body } = await functions.reverse()[0].invoke(httpEvent(`/v1/${op}`, fields));
    expect(statusCode, body).toBe(200);
    return JSON.parse(body);
  };
  const request = {
    project: 'site',
    playbook: 'site.yml',
    extraVars: { scratch: actual },
    vaultPasswords: [VAULT_PASSWORD],
    reveal: true,
  };
  const answer = ({ args }) => String(execSync(args[0])).trimEnd();
  const { state, hosts } = await new RunDriver(post, request, ansibleExecutor, { answer }).drive();

  expect(filesIn(actual)).toEqual(filesIn(expected));
  expect(filesIn(actual).map(([name]) => name)).toEqual(
    expect.arrayContaining(['lb1.cfg', 'web1/etc/tls.key', 'web2/rolled-back']),
  );
  const counts = Object.entries(hosts).map(([host, { error: _error, ...line }]) => [host, line]);
  expect(Object.fromEntries(counts)).toEqual(recapIn(reference.stdout));
  expect([state, reference.status]).toEqual(['failed', 2]);
});
