import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { temporaryDirectory } from '../support/directories.js';
import { playOf } from '../support/plays.js';
import { commandOf } from '../support/runs.js';
import { httpEvent, startStack } from '../support/stack.js';
import { VAULT_PASSWORD, vaultValue } from '../support/vault.js';

const stack = await startStack();
const http = await stack.startFunction('http', { VARFORGE_ALLOW_RUN_REVEAL: 'true' });
const repo = (files) =>
  temporaryDirectory({ hosts: 'a\n', 'ansible.cfg': '[defaults]\ninventory = hosts\n', ...files });

async function post(op: string, body: object) {
  const { statusCode, body: text } = await http.invoke(httpEvent(`/v1/${op}`, body));
  return { statusCode, ...JSON.parse(text) };
}

it('keeps a run on its revision through a publish, in a function that has never met it', async () => {
  const published = await stack.publish(repo({ 'site.yml': playOf('command: migrate', 'command: restart') }), 'moving');
  const { runId, revision, next } = await post('run.start', { project: 'moving', playbook: 'site.yml' });
  expect(`moving@${revision}`).toBe(published);
  await stack.publish(
    repo({ 'site.yml': playOf('command: backup', 'command: migrate', 'command: restart') }),
    'moving',
  );
  const direct = await stack.startFunction('compile');
  const status = await direct.invoke({
    op: 'run.next',
    project: 'moving',
    runId,
    results: [{ id: next[0].id, result: {} }],
  });
  expect(status.next.map(commandOf)).toEqual(['a restart']);
  expect(await post('run.get', { project: 'another', runId })).toMatchObject({ statusCode: 404 });
});

it('reveals secrets to runs and to nothing else, and keeps runs from a function without the table', async () => {
  const files = {
    'group_vars/all.yml': `token: ${vaultValue('hunter2')}`,
    'site.yml': playOf('command: "{{ token }}"'),
  };
  await stack.publish(repo(files), 'locked');
  const asking = { project: 'locked', vaultPasswords: [VAULT_PASSWORD], reveal: true };
  const { runId, next } = await post('run.start', { ...asking, playbook: 'site.yml' });
  expect(next.map(commandOf)).toEqual(['a hunter2']);
  expect(await post('plan', { ...asking, playbook: 'site.yml' })).toMatchObject({ statusCode: 403 });
  expect(await post('run.start', { ...asking, playbook: 'site.yml', saveFacts: true })).toMatchObject({
    statusCode: 403,
  });
  for (const settings of [{ VARFORGE_RUN_TABLE: '', VARFORGE_ALLOW_REVEAL: 'true' }, {}]) {
    const { invoke } = await stack.startFunction('compile', settings);
    expect((await invoke({ op: 'run.get', runId, ...asking })).error.code).toBe('forbidden');
  }
  expect(http.log()).not.toContain('hunter2');
});

it('fetches the files of a synced prefix as the run needs them, and links to a large one', async () => {
  const content = randomBytes(5_000_000);
  await stack.sync(
    repo({ 'site.yml': playOf('command: first', 'copy: {src: big.bin, dest: /x}'), 'files/big.bin': content }),
    'synced',
  );
  const { runId, next } = await post('run.start', { project: 'synced', playbook: 'site.yml' });
  const run = { project: 'synced', runId };
  const status = await post('run.next', { ...run, results: [{ id: next[0].id, result: {} }] });
  const { resultUrl, resultKey } = await post('run.file', { ...run, path: status.next[0].files[0].path });
  expect(resultKey).toMatch(/^run-results\//);
  expect(Buffer.from((await (await fetch(resultUrl)).json()).base64, 'base64').equals(content)).toBe(true);
});
