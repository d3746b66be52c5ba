import { execFileSync } from 'node:child_process';
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { directoryFiles } from '../../../lib/adapters/files/directory-files.js';
import { DEFAULT_LIMITS } from '../../../lib/diagnostics/limits.js';
import { temporaryDirectory, textsOf, writeFiles } from '../../support/directories.js';
import { faultOf } from '../../support/projects.js';

function projectWithLinks(links: Record<string, string>) {
  const outer = temporaryDirectory({ 'repo/shared/all.yml': 'inside', 'repo-other/all.yml': 'outside' });
  const root = join(outer, 'repo');
  for (const [name, target] of Object.entries(links)) symlinkSync(target.replace('OUTER', outer), join(root, name));
  return directoryFiles(root, { portableRoot: true });
}

describe('a directory', () => {
  it('lists names by code point, whatever their script', () => {
    const root = temporaryDirectory({ b: '', B: '', '😀': '', '～': '', 'é x': '' });
    expect(directoryFiles(root).list(root)).toEqual(['B', 'b', 'é x', '～', '😀']);
  });

  it.each(['shared', 'OUTER/repo/shared', '../repo/shared/.'])('follows a link to %s', (target) => {
    const files = projectWithLinks({ link: target });
    expect(textsOf(files)).toEqual({ 'link/all.yml': 'inside', 'shared/all.yml': 'inside' });
    expect(files.realPath('/project/link/all.yml')).toBe('/project/shared/all.yml');
  });

  it.each(['../repo-other', 'OUTER/repo-other', 'shared/../../repo-other'])('sees nothing through %s', (target) => {
    const files = projectWithLinks({ link: target });
    expect(files.kind('/project/link')).toBeUndefined();
    expect(files.list('/project/link')).toEqual([]);
    expect(faultOf(() => files.read('/project/link/all.yml'))?.code).toBe('forbidden');
  });

  it('refuses a sibling whose name starts with its own', () => {
    const outer = temporaryDirectory({ 'repo/a': '', 'repo-other/a': '' });
    expect(faultOf(() => directoryFiles(`${outer}/repo`).read(`${outer}/repo-other/a`))?.code).toBe('forbidden');
  });

  it('treats dangling and looping links as missing', () => {
    const files = projectWithLinks({ gone: 'nowhere', ping: 'pong', pong: 'ping' });
    expect(textsOf(files)).toEqual({ 'shared/all.yml': 'inside' });
    expect(faultOf(() => files.read('/project/ping'))?.code).toBe('not-found');
  });

  it('never opens a pipe', () => {
    const root = temporaryDirectory({ hosts: 'web' });
    execFileSync('mkfifo', [join(root, 'pipe')]);
    symlinkSync('pipe', join(root, 'link'));
    expect(textsOf(directoryFiles(root))).toEqual({ hosts: 'web' });
  });

  it('refuses a large file only when it is read', () => {
    const root = temporaryDirectory({ 'big.iso': 'x'.repeat(11) });
    const files = directoryFiles(root, { limits: { ...DEFAULT_LIMITS, fileBytes: 10 } });
    expect(files.kind(`${root}/big.iso`)).toBe('file');
    expect(faultOf(() => files.read(`${root}/big.iso`))).toMatchObject({
      code: 'limit',
      message: expect.stringContaining('big.iso'),
    });
  });

  it('knows an executable file, and keeps what it has read', () => {
    const root = temporaryDirectory({ script: 'one', plain: '' });
    chmodSync(join(root, 'script'), 0o755);
    const files = directoryFiles(root);
    expect([files.isExecutable(`${root}/script`), files.isExecutable(`${root}/plain`)]).toEqual([true, false]);
    const first = textsOf(files);
    writeFiles(root, { script: 'two', added: '' });
    expect(textsOf(files)).toEqual(first);
  });
});
