import { chmodSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { localBackend } from '../../../lib/adapters/local-backend.js';
import { type PublishOptions, publish } from '../../../lib/adapters/publishing/publish.js';
import { commitAll, runGit, temporaryDirectory, textsOf, writeFiles } from '../../support/directories.js';
import { type S3Server, startS3 } from '../../support/s3-server.js';

let s3: S3Server;
let environment: Record<string, string>;

beforeAll(async () => {
  s3 = await startS3();
  environment = { AWS_ENDPOINT_URL_S3: s3.endpoint, VARFORGE_BUCKET: s3.bucket };
});
beforeEach(() => {
  s3.objects.clear();
  s3.requests.length = 0;
});
afterAll(() => s3.close());

const open = async (reference: string) =>
  (await localBackend(environment).openProject(reference)).withFiles((files) => files);

async function publishedPaths(directory: string, options?: PublishOptions, settings = {}) {
  await publish(directory, 'shop', { ...environment, ...settings }, options);
  return Object.keys(textsOf(await open('shop'))).sort();
}

describe('publish', () => {
  it('writes the archive before the pointer', async () => {
    const { revision, reference } = await publish(temporaryDirectory({ hosts: 'web' }), 'shop', environment);
    expect(reference).toBe(`shop@${revision}`);
    expect(s3.requests).toEqual([
      `PUT /varforge/projects/shop/.varforge/revisions/${revision}.tar.gz`,
      'PUT /varforge/projects/shop/.varforge/current.json',
    ]);
  });

  it('names a revision by its content alone', async () => {
    const revisionOf = async (directory: string) => (await publish(directory, 'shop', environment)).revision;
    const first = temporaryDirectory({ a: '1', 'b/c': '2' });
    const second = temporaryDirectory({ 'b/c': '2', a: '1' });
    utimesSync(join(second, 'a'), 0, 0);
    chmodSync(join(second, 'a'), 0o600);
    expect(await revisionOf(second)).toBe(await revisionOf(first));
    writeFiles(second, { a: '3' });
    expect(await revisionOf(second)).not.toBe(await revisionOf(first));
  });

  it('keeps long and unusual names, links and the executable bit', async () => {
    const long = `${'folder '.repeat(30)}x/${'é'.repeat(100)}.yml`;
    const directory = temporaryDirectory({ [long]: 'long', 'real/all.yml': 'vars', script: '', 'a\\b': 'backslash' });
    symlinkSync(join(directory, 'real'), join(directory, 'group_vars'));
    chmodSync(join(directory, 'script'), 0o700);
    const files = await open((await publish(directory, 's3://varforge/any/where/', environment)).reference);
    expect(textsOf(files)).toEqual({
      [long]: 'long',
      'real/all.yml': 'vars',
      'group_vars/all.yml': 'vars',
      script: '',
      'a\\b': 'backslash',
    });
    expect(files.isExecutable('/project/script')).toBe(true);
  });

  it('can upload a revision without making it current', async () => {
    await publish(temporaryDirectory({ hosts: 'main' }), 'shop', environment);
    const { reference } = await publish(temporaryDirectory({ hosts: 'branch' }), 'shop', environment, {
      makeCurrent: false,
    });
    expect([textsOf(await open('shop')), textsOf(await open(reference))]).toEqual([
      { hosts: 'main' },
      { hosts: 'branch' },
    ]);
  });

  it('replaces an archive only for a revision that becomes current', async () => {
    const directory = temporaryDirectory({ hosts: 'main' });
    const { revision } = await publish(directory, 'shop', environment, { makeCurrent: false });
    const key = `projects/shop/.varforge/revisions/${revision}.tar.gz`;
    s3.put(key, 'planted');
    await publish(directory, 'shop', environment, { makeCurrent: false });
    expect(String(s3.objects.get(key).body)).toBe('planted');
    await publish(directory, 'shop', environment);
    expect(textsOf(await open('shop'))).toEqual({ hosts: 'main' });
  });

  it('uploads nothing of an empty or an oversized project', async () => {
    await expect(publish(temporaryDirectory(), 'shop', environment)).rejects.toMatchObject({ code: 'not-found' });
    const small = { ...environment, VARFORGE_LIMIT_PROJECT_BYTES: '9000' };
    await expect(publish(temporaryDirectory({ 'big.iso': 'x'.repeat(9001) }), 'shop', small)).rejects.toThrow(
      'big.iso',
    );
    expect(s3.requests).toEqual([]);
  });
});

describe('what publish leaves out', () => {
  it('is what .gitignore names, even outside a repository, and .varforge', async () => {
    const directory = temporaryDirectory({
      '.gitignore': '*.key\nbuild/\n',
      '.varforge/facts/default/web': '',
      hosts: '',
      'build/out': '',
      'files/deep/tls.key': '',
      'files/.gitignore': '!public.key\n',
      'files/public.key': '',
    });
    expect(await publishedPaths(directory)).toEqual(['.gitignore', 'files/.gitignore', 'files/public.key', 'hosts']);
  });

  it("follows the whole repository's rules, and keeps what it tracks", async () => {
    const repository = temporaryDirectory({ '.gitignore': '*.key\n', 'ops/hosts': '', 'ops/tracked.key': '' });
    commitAll(repository);
    runGit(repository, 'add', '--force', 'ops/tracked.key');
    writeFiles(repository, {
      'ops/new/tls.key': '',
      'ops/new/vars.yml': '',
      'ops/clone/.gitignore': 'own\n',
      'ops/clone/own': '',
    });
    commitAll(join(repository, 'ops/clone'));
    runGit(repository, 'add', 'ops/clone');
    writeFiles(repository, { 'ops/clone/notes': '' });
    expect(await publishedPaths(join(repository, 'ops'))).toEqual(['clone/.gitignore', 'hosts', 'tracked.key']);
  });

  it('is all that git does not track, but installed roles and collections and what is asked for', async () => {
    const repository = temporaryDirectory({
      '.gitignore': 'roles/vendor.*\n.galaxy/\ncollections/\n.venv/\n',
      'ansible.cfg': '[defaults]\nroles_path = .galaxy/roles\n',
      'roles/own/tasks/main.yml': '',
    });
    commitAll(repository);
    const taken = [
      '.galaxy/roles/ntp/tasks/main.yml',
      'collections/ansible_collections/acme/tools/plugins/filter/a.py',
      'generated/hosts',
      'roles/fetched/meta/.galaxy_install_info',
      'roles/vendor.java/tasks/main.yml',
    ];
    const others = [
      ...['.env', '.galaxy/token', '.venv/lib/ansible_collections/a/b/c', 'generated/notes', 'id_rsa'],
      ...['roles/draft/tasks/main.yml', 'roles/own/files/tls.pem', 'roles/vendor.java/.env'],
    ];
    writeFiles(repository, Object.fromEntries([...taken, ...others].map((path) => [path, ''])));
    const { leftOut } = await publish(repository, 'shop', environment, { include: ['generated/hosts'] });
    expect(Object.keys(textsOf(await open('shop'))).sort()).toEqual(
      [...taken, '.gitignore', 'ansible.cfg', 'roles/own/tasks/main.yml'].sort(),
    );
    expect(leftOut.map(({ path, reason }) => `${path} ${reason}`)).toEqual([
      ...['.env password', '.galaxy/token ignored', '.venv ignored', 'generated/notes untracked', 'id_rsa password'],
      ...['roles/draft untracked', 'roles/own/files untracked', 'roles/vendor.java/.env password'],
    ]);
  });

  it('is everything when git does not trust the repository', async () => {
    const repository = temporaryDirectory({ '.gitignore': 'key\n', key: '', hosts: '' });
    commitAll(repository);
    vi.stubEnv('GIT_TEST_ASSUME_DIFFERENT_OWNER', '1');
    onTestFinished(() => vi.unstubAllEnvs());
    await expect(publish(repository, 'shop', environment)).rejects.toThrow('dubious ownership');
    expect(s3.requests).toEqual([]);
  });

  it('cannot be overridden by a path that does not exist', async () => {
    const publishing = publish(temporaryDirectory({ hosts: '' }), 'shop', environment, { include: ['host'] });
    await expect(publishing).rejects.toThrow("no 'host' to include");
  });

  it('is not the whole project when the repository around it ignores that', async () => {
    const repository = temporaryDirectory({ '.gitignore': 'out/\n', 'out/site/hosts': '' });
    commitAll(repository);
    expect(await publishedPaths(join(repository, 'out/site'))).toEqual(['hosts']);
  });

  it('spares ignored paths that are asked for, but never a password', async () => {
    const directory = temporaryDirectory({
      '.gitignore': 'vendor/\n',
      'vendor/roles/ntp/main.yml': '',
      'vendor/roles/.vault_pass': '',
      'vendor/cache': '',
    });
    expect(await publishedPaths(directory, { include: ['vendor/roles'] })).toEqual([
      '.gitignore',
      'vendor/roles/ntp/main.yml',
    ]);
  });

  it('is every password file, however it is named', async () => {
    const directory = temporaryDirectory({
      'ansible.cfg':
        '\ufeff[defaults]\r\nvault_password_file = ./link ; local\r\nvault_identity_list = dev@keys/dev, prod@keys/prod\r\n',
      'staging/ansible.cfg': '[defaults]\nvault_password_file=word\n',
      ...Object.fromEntries(
        [
          'keys/linked',
          'keys/dev',
          'keys/prod',
          'staging/word',
          'by-flag',
          'by-environment',
          '.vault_pass.txt',
          'vault-password',
        ].map((path) => [path, 'hunter2']),
      ),
      'group_vars/all/vault_pass': 'a: 1',
      'vault_passwords.yml': 'b: 2',
    });
    symlinkSync('keys/linked', join(directory, 'link'));
    const options = { vaultPasswordFiles: [join(directory, 'by-flag')] };
    expect(await publishedPaths(directory, options, { ANSIBLE_VAULT_PASSWORD_FILE: 'by-environment' })).toEqual([
      'ansible.cfg',
      'group_vars/all/vault_pass',
      'staging/ansible.cfg',
      'vault_passwords.yml',
    ]);
  });

  it('is reported, with the reason', async () => {
    const outer = temporaryDirectory({
      secret: '',
      'repo/.gitignore': '*.retry',
      'repo/site.retry': '',
      'repo/.vault_pass': '',
    });
    symlinkSync('../secret', join(outer, 'repo/link'));
    expect((await publish(join(outer, 'repo'), 'shop', environment)).leftOut).toEqual([
      { path: 'site.retry', reason: 'ignored' },
      { path: '.vault_pass', reason: 'password' },
      { path: 'link', reason: 'link leads outside' },
    ]);
  });
});
