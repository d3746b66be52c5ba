import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { commitAll, runGit, writeFiles } from '../../support/directories.js';
import { playOf } from '../../support/plays.js';
import { commandOf, FAILED, localRun } from '../../support/runs.js';
import { VAULT_PASSWORD, vaultFile, vaultValue } from '../../support/vault.js';

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const vaultPasswords = [VAULT_PASSWORD];

describe('secrets', () => {
  const files = {
    'group_vars/all.yml': `token: ${vaultValue('hunter2')}`,
    'site.yml': playOf(
      'command: first',
      '{block: [command: "use {{ token }}"], rescue: [command: roll back]}',
      'command: last',
    ),
  };

  it('blocks at a masked payload until a call asks to reveal it', async () => {
    const client = localRun(files, { vaultPasswords });
    expect(await client.drive()).toMatchObject({
      state: 'blocked',
      pages: [['a first']],
      next: [],
      needs: [{ kind: 'reveal' }],
    });
    expect((await client.ask('run.get', { reveal: true })).next.map(commandOf)).toEqual(['a use hunter2']);
    expect(JSON.stringify(await client.ask('run.get'))).not.toContain('hunter2');
  });

  it('decides nothing on a wrong or missing password, and goes on with the right one', async () => {
    const client = localRun(files, { vaultPasswords, reveal: true });
    const { next } = await client.send((await client.start()).next);
    expect((await client.ask('run.get', { vaultPasswords: ['wrong'] })).error.code).toBe('vault');
    const results = [{ id: next[0].id, result: {} }];
    expect((await client.ask('run.next', { vaultPasswords: [], results })).error.code).toBe('vault');
    expect((await client.send(next)).next.map(commandOf)).toEqual(['a last']);
    expect(await client.ask('run.get', { vaultPasswords: [] })).toMatchObject({
      state: 'blocked',
      next: [],
      needs: [{ kind: 'vault' }],
    });
  });

  it.each([
    ['a task', playOf('command: first', 'command: "{{ pattern }}"')],
    [
      'a host pattern',
      `${playOf('command: first')}- {hosts: "{{ pattern }}", vars_files: [v.yml], gather_facts: false, tasks: [ping: ]}`,
    ],
    [
      'a condition on a failure',
      playOf('{command: first, failed_when: true, ignore_errors: "{{ pattern == \'a\' }}"}', 'ping:'),
    ],
  ])('is blocked, and not failed, for a call without the password of %s', async (_, playbook) => {
    const vault = `pattern: ${vaultValue('a')}`;
    const client = localRun(
      { 'site.yml': playbook, 'v.yml': vault, 'group_vars/all.yml': vault },
      { vaultPasswords, reveal: true },
    );
    expect((await client.drive()).state).toBe('succeeded');
    expect(await client.ask('run.get', { vaultPasswords: [] })).toMatchObject({
      state: 'blocked',
      needs: [{ kind: 'vault' }],
    });
  });

  it('keeps a secret out of the fact cache', async () => {
    const client = localRun(
      { ...files, 'site.yml': playOf('set_fact: {plain: 1, hidden: "{{ token }}", cacheable: true}') },
      { vaultPasswords },
    );
    expect((await client.start({ saveFacts: true })).warnings).toMatchObject([{ code: 'vault' }]);
    const { hosts } = await client.ask('facts.get', { runId: undefined, vaultPasswords: undefined, hostNames: ['a'] });
    expect(hosts.a.facts).toEqual({ plain: 1 });
  });

  it('keeps the ids of included tasks when the list of passwords changes', async () => {
    const playbook = playOf('{include_tasks: t.yml, loop: [1, "{{ token }}"]}');
    const client = localRun({ ...files, 'site.yml': playbook, 't.yml': '- command: migrate' }, { vaultPasswords });
    const second = await client.send((await client.start()).next);
    expect((await client.ask('run.get', { vaultPasswords: ['other', VAULT_PASSWORD] })).next).toEqual(second.next);
  });

  it('stores no password and no secret of the project, and nothing that git picks up', async () => {
    const client = localRun(files, { vaultPasswords, reveal: true });
    commitAll(client.project);
    expect((await client.drive()).state).toBe('succeeded');
    const stored = readdirSync(join(client.project, '.varforge/runs'), { recursive: true, withFileTypes: true })
      .filter(({ name }) => name.endsWith('.gz'))
      .map(({ parentPath, name }) => gunzipSync(readFileSync(join(parentPath, name))));
    expect(stored).toHaveLength(5);
    expect(stored.join()).not.toMatch(/hunter2|sesame/);
    expect(runGit(client.project, 'status', '--porcelain')).toBe('');
  });

  it('keeps the message of a no_log task out of the recap', async () => {
    const run = await localRun({ 'site.yml': playOf('{command: x, no_log: true}') }, { reveal: true }).drive(
      () => FAILED,
    );
    expect(run.hosts.a.error.message).toBe('<secret>');
  });
});

describe('files', () => {
  it('names what each action sends, and serves those files alone', async () => {
    const client = localRun({
      'site.yml': playOf('import_role: {name: r}'),
      'roles/r/tasks/main.yml': [
        'copy: {src: conf/, dest: /x}',
        'script: go.sh now',
        'copy: {src: /tmp/built, dest: /x}',
        'unarchive: {src: go.sh, dest: /x, remote_src: true}',
      ]
        .map((task) => `- ${task}\n`)
        .join(''),
      'roles/r/files/conf/deep/a.conf': 'a\n',
      'roles/r/files/go.sh': 'go\n',
      'files/go.sh': 'other\n',
    });
    const folder = join(client.project, 'roles/r/files');
    chmodSync(join(folder, 'go.sh'), 0o750);
    chmodSync(join(folder, 'conf/deep/a.conf'), 0o600);
    mkdirSync(join(folder, 'conf/empty'));
    symlinkSync('deep/a.conf', join(folder, 'conf/link'));
    const { handed } = await client.drive();
    const conf = { arg: 'src', sha256: sha256('a\n'), mode: '0600' };
    expect(handed.map(({ files }) => files)).toEqual([
      [
        { ...conf, path: 'roles/r/files/conf/deep/a.conf' },
        { ...conf, path: 'roles/r/files/conf/link', link: 'deep/a.conf' },
      ],
      [{ arg: '_raw_params', path: 'roles/r/files/go.sh', sha256: sha256('go\n'), mode: '0750' }],
      undefined,
      undefined,
    ]);
    expect(handed[0].sends).toEqual({
      arg: 'src',
      path: 'roles/r/files/conf/',
      emptyFolders: ['roles/r/files/conf/empty'],
    });
    expect(await client.ask('run.file', { path: 'roles/r/files/go.sh' })).toEqual({ base64: btoa('go\n') });
    for (const path of ['files/go.sh', '../hosts'])
      expect((await client.ask('run.file', { path })).error.code).toBe('not-found');
  });

  it('decrypts a vault file only for a call that may see it', async () => {
    const sealed = vaultFile('key\n');
    const playbook = playOf('copy: {src: key, dest: /x, decrypt: false}', 'copy: {src: key, dest: /x}');
    const client = localRun({ 'site.yml': playbook, key: sealed }, { vaultPasswords });
    expect(await client.drive()).toMatchObject({
      needs: [{ kind: 'reveal' }],
      handed: [{ files: [{ sha256: sha256(sealed) }] }],
    });
    expect((await client.ask('run.file', { path: 'key' })).error.code).toBe('forbidden');
    expect((await client.ask('run.file', { path: 'key', reveal: true })).base64).toBe(btoa('key\n'));
    expect((await client.ask('run.file', { path: 'key', sha256: sha256(sealed) })).base64).toBe(btoa(sealed));
  });

  it('asks for a file again after a task on the controller, and says that a source may have been rewritten', async () => {
    const read = `command: "{{ lookup('file', 'state') }}"`;
    const write = '{shell: date > state, delegate_to: localhost}';
    const client = localRun({
      'site.yml': playOf(read, write, read, write, read, 'copy: {src: state, dest: /x}'),
      state: 'v0',
    });
    const versions = new Map();
    const answer = ({ key }) => versions.set(key, `v${versions.size + 1}`).get(key);
    const { handed } = await client.drive(undefined, { answer });
    expect(handed.map(commandOf).filter((each) => /v\d/.test(each))).toEqual(['a v0', 'a v1', 'a v2']);
    expect(handed.at(-1).sends).toEqual({ arg: 'src', path: 'state', mayBeRewritten: true });
  });

  it('stops, and rescues nothing, where a folder cannot be sent whole', async () => {
    const client = localRun({
      'site.yml': playOf('{block: [copy: {src: d, dest: /x}], rescue: [command: undo]}'),
      'd/a': '',
    });
    symlinkSync('nowhere', join(client.project, 'd/link'));
    expect(await client.drive()).toMatchObject({ state: 'failed', handed: [], cause: { code: 'unsupported' } });
  });
});

describe('a directory that changes during a run', () => {
  const files = {
    'site.yml': playOf('command: migrate', 'include_tasks: t.yml'),
    't.yml': '- command: "restart {{ x | default(0) }}"',
  };

  it.each([true, false])('is a conflict until the file is put back, and loses no result (warm: %s)', async (isWarm) => {
    const client = localRun(files, { isWarm });
    const { next } = await client.start();
    writeFiles(client.project, { 't.yml': '- command: other' });
    expect((await client.send(next)).error).toMatchObject({
      code: 'conflict',
      message: expect.stringContaining('t.yml'),
    });
    rmSync(join(client.project, 't.yml'));
    expect((await client.ask('run.get')).error.code).toBe('conflict');
    writeFiles(client.project, files);
    expect((await client.ask('run.get')).next.map(commandOf)).toEqual(['a restart 0']);
  });

  it('does not show its new files, or later facts', async () => {
    const client = localRun(files, { isWarm: false });
    const { next } = await client.start();
    writeFiles(client.project, { 'group_vars/all.yml': 'x: 1' });
    await client.ask('facts.set', { runId: undefined, facts: { a: { x: 2 } } });
    expect((await client.send(next)).next.map(commandOf)).toEqual(['a restart 0']);
  });

  it('leaves a run of a git revision at its commit', async () => {
    const client = localRun(files, { isWarm: false });
    commitAll(client.project);
    const { next } = await client.start({ project: `${client.project}@HEAD` });
    writeFiles(client.project, { 't.yml': '- command: other' });
    commitAll(client.project);
    expect((await client.send(next)).next.map(commandOf)).toEqual(['a restart 0']);
  });
});
