import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { baseReference, localBackend } from '../../../lib/adapters/local-backend.js';
import { parseProjectName, parseS3Url } from '../../../lib/adapters/s3/location.js';
import { execute } from '../../../lib/service/execute.js';
import { commitAll, runGit, temporaryDirectory, textsOf, writeFiles } from '../../support/directories.js';
import { faultOf } from '../../support/projects.js';

const backend = localBackend({});
const REVISION = 'ab'.repeat(16);
const read = async (reference: string) => (await backend.openProject(reference)).withFiles((files) => textsOf(files));

describe('a git revision', () => {
  it('is read from the history, for a project in a folder of its repository', async () => {
    const repository = temporaryDirectory({ 'ops@2/hosts': 'old', 'ops@2/é "x"/gone.yml': 'gone', 'app/main.c': '' });
    const project = join(repository, 'ops@2');
    symlinkSync('hosts', join(project, 'inside'));
    symlinkSync('../app/main.c', join(project, 'outside'));
    commitAll(repository);
    rmSync(join(project, 'é "x"'), { recursive: true });
    writeFiles(project, { hosts: 'new' });
    commitAll(repository);
    writeFiles(project, { untracked: '' });
    const before = { hosts: 'old', inside: 'old', 'é "x"/gone.yml': 'gone' };
    expect(await read(baseReference(project, 'HEAD~1'))).toEqual(before);
    expect(await read(baseReference(project, 'HEAD@{1}'))).toEqual(before);
  });

  it('has the ignored files of the work tree, as a checkout would', async () => {
    const project = temporaryDirectory({ '.gitignore': 'roles/galaxy.*\n', 'roles/own/main.yml': 'own' });
    commitAll(project);
    writeFiles(project, { 'roles/galaxy.ntp/tasks/main.yml': 'installed' });
    expect(await read(`${project}@HEAD`)).toMatchObject({
      'roles/own/main.yml': 'own',
      'roles/galaxy.ntp/tasks/main.yml': 'installed',
    });
  });

  it('has each submodule at the commit that it recorded', async () => {
    const project = temporaryDirectory({ 'roles/ntp/main.yml': 'old' });
    commitAll(join(project, 'roles/ntp'));
    commitAll(project);
    writeFiles(project, { 'roles/ntp/main.yml': 'new' });
    commitAll(join(project, 'roles/ntp'));
    expect(runGit(project, 'ls-tree', '-r', 'HEAD')).toMatch(/^160000/);
    expect(await read(`${project}@HEAD`)).toEqual({ 'roles/ntp/main.yml': 'old' });
  });

  it('has line endings and filters applied, whether or not the file has changed since', async () => {
    const repository = temporaryDirectory({
      '.gitattributes': 'ops/*.ps1 text eol=crlf\nops/*.up filter=upper\n',
      ...{ 'ops/same.ps1': 'a\r\n', 'ops/typed.ps1': 'a\n', 'ops/edited.ps1': 'old\r\n', 'ops/edited.up': 'OLD' },
    });
    runGit(repository, 'init', '--quiet');
    runGit(repository, 'config', 'filter.upper.clean', 'tr A-Z a-z');
    runGit(repository, 'config', 'filter.upper.smudge', 'tr a-z A-Z');
    commitAll(repository);
    writeFiles(repository, { 'ops/edited.ps1': 'new\r\n', 'ops/edited.up': 'NEW' });
    const expected = { 'same.ps1': 'a\r\n', 'typed.ps1': 'a\n', 'edited.ps1': 'old\r\n', 'edited.up': 'OLD' };
    expect(await read(`${repository}/ops@HEAD`)).toEqual(expected);
  });

  it("is read in a worktree's hook, where GIT_DIR is set", async () => {
    const repository = temporaryDirectory({ 'ops/hosts': 'old', 'app/main.c': '' });
    commitAll(repository);
    vi.stubEnv('GIT_DIR', join(repository, '.git'));
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await read(`${repository}/ops@HEAD`)).toEqual({ hosts: 'old' });
  });

  it.each(['origin/main', '--all', ''])("is not-found when it is '%s'", async (revision) => {
    const project = temporaryDirectory({ hosts: '' });
    commitAll(project);
    await expect(read(`${project}@${revision}`)).rejects.toMatchObject({ code: 'not-found' });
  });
});

describe('facts without a table', () => {
  it('make .varforge/ only when they are written, and belong to every revision', async () => {
    const project = temporaryDirectory({ hosts: '' });
    await execute({ op: 'facts.get', project, hostNames: ['web'] }, backend);
    expect(existsSync(join(project, '.varforge'))).toBe(false);
    await execute({ op: 'facts.set', project, facts: { web: { cores: 2 } } }, backend);
    const answer = await execute({ op: 'facts.get', project: `${project}@HEAD`, hostNames: ['web'] }, backend);
    expect(JSON.parse(answer.text()).hosts.web.facts).toEqual({ cores: 2 });
  });
});

describe('references', () => {
  it.each([
    ['s3://bucket', '', undefined],
    ['s3://bucket/', '', undefined],
    ['s3://bucket/a b/ü/', 'a b/ü/', undefined],
    ['s3://bucket/team@corp', 'team@corp/', undefined],
    [`s3://bucket/a@${REVISION}`, 'a/', REVISION],
    [`s3://bucket/a/@${REVISION}`, 'a/', REVISION],
  ])('reads %s', (url, prefix, revision) => {
    expect(parseS3Url(url)).toEqual({ bucket: 'bucket', prefix, revision });
  });

  it.each(['', '.', '..', '../shop', 'a/b', '/tmp', 's3://bucket/shop', 'shop@', 'shop@../x', 'shop\n', 'a%2Fb'])(
    'refuses %j as the name of a deployed project',
    (name) => {
      expect(faultOf(() => parseProjectName(name))?.code).toBe('bad-request');
    },
  );

  it('takes the base of a diff as a project if it is one, and otherwise as a revision', () => {
    const other = temporaryDirectory();
    expect(baseReference('.', other)).toBe(other);
    expect(baseReference('.', 's3://bucket/shop')).toBe('s3://bucket/shop');
    expect(baseReference(`shop@${'0'.repeat(32)}`, `shop@${REVISION}`)).toBe(`shop@${REVISION}`);
    expect(baseReference(`shop@${REVISION}`, 'shop')).toBe('shop');
    expect(baseReference('.', 'origin/main')).toBe('.@origin/main');
    expect(baseReference(`s3://bucket/shop@${'0'.repeat(32)}`, REVISION)).toBe(`s3://bucket/shop@${REVISION}`);
  });
});
