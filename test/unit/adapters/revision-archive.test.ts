import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import tar, { type Headers } from 'tar-stream';
import { describe, expect, it } from 'vitest';
import { decodePointer, packRevision, unpackRevision } from '../../../lib/adapters/s3/revision-archive.js';
import { DEFAULT_LIMITS, type Limits } from '../../../lib/diagnostics/limits.js';
import { textsOf } from '../../support/directories.js';
import { faultOf } from '../../support/projects.js';

const fixture = (name: string) => readFileSync(new URL(`../../fixtures/revision-v1/${name}`, import.meta.url));

function unpack(packed: Buffer, limits: Partial<Limits> = {}) {
  const revision = createHash('sha256').update(packed).digest('hex').slice(0, 32);
  return unpackRevision(gzipSync(packed), { revision, url: 'the archive' }, { ...DEFAULT_LIMITS, ...limits });
}

function tarOf(entries: Headers[], format = '1'): Promise<Buffer> {
  const pack = tar.pack();
  pack.entry({ name: '.varforge/format' }, format);
  for (const entry of entries) pack.entry(entry, '');
  pack.finalize();
  return buffer(pack);
}

describe('a revision of format 1', () => {
  const revision = decodePointer(fixture('current.json'), 'the pointer');

  it('still opens', async () => {
    const { files } = await unpackRevision(
      fixture(`revisions/${revision}.tar.gz`),
      { revision, url: '' },
      DEFAULT_LIMITS,
    );
    expect(textsOf(files)).toEqual({
      'café/all.yml': 'port: 80\n',
      'group_vars/all.yml': 'port: 80\n',
      'hosts.sh': '#!/bin/sh\n',
    });
    expect(files.isExecutable('/project/hosts.sh')).toBe(true);
  });

  it('still gets the same id', async () => {
    const packed = await packRevision(
      [
        { type: 'directory', path: 'café' },
        { type: 'file', path: 'café/all.yml', content: Buffer.from('port: 80\n'), executable: false },
        { type: 'link', path: 'group_vars', target: 'café' },
        { type: 'file', path: 'hosts.sh', content: Buffer.from('#!/bin/sh\n'), executable: true },
      ],
      DEFAULT_LIMITS,
    );
    expect(packed.revision).toBe(revision);
  });
});

describe('an archive', () => {
  it.each<Headers>([
    { name: '../outside' },
    { name: '/outside' },
    { name: 'a/../../outside' },
    { name: 'hard', type: 'link', linkname: '../outside' },
    { name: 'pipe', type: 'fifo' },
  ])('is refused for the entry $name', async (entry) => {
    await expect(unpack(await tarOf([entry]))).rejects.toThrow(`is damaged: its entry '${entry.name}'`);
  });

  it.each(['/outside', '../outside', 'self/../outside'])('leads nowhere through a link to %s', async (linkname) => {
    const self: Headers = { name: 'self', type: 'symlink', linkname: '.' };
    const { files } = await unpack(await tarOf([self, { name: 'link', type: 'symlink', linkname }]));
    expect(faultOf(() => files.read('/project/link'))?.code).toBe('forbidden');
  });

  it('is refused once it expands past the limits', async () => {
    await expect(unpack(Buffer.alloc(1e6), { projectBytes: 1e4 })).rejects.toMatchObject({ code: 'limit' });
    const deep = await tarOf([{ name: 'a/b/c/d' }]);
    await expect(unpack(deep, { projectFiles: 3 })).rejects.toMatchObject({ code: 'limit' });
  });

  it('is refused when it is cut short, is no tar, or is not what its id says', async () => {
    const whole = await tarOf([{ name: 'hosts' }]);
    await expect(unpack(whole.subarray(0, 1100))).rejects.toThrow('is damaged');
    await expect(unpack(Buffer.alloc(2048, 'x'))).rejects.toThrow('is damaged');
    const other = { revision: '0'.repeat(32), url: '' };
    await expect(unpackRevision(gzipSync(whole), other, DEFAULT_LIMITS)).rejects.toThrow('does not match its id');
  });

  it('of a later format is unsupported, as is its pointer', async () => {
    await expect(unpack(await tarOf([], '2'))).rejects.toMatchObject({ code: 'unsupported' });
    expect(faultOf(() => decodePointer(Buffer.from('{"format":2}'), ''))?.code).toBe('unsupported');
  });

  it.each(['', 'null', '{"format":1,"revision":"../../other"}'])('is not found through the pointer %j', (text) => {
    expect(faultOf(() => decodePointer(Buffer.from(text), 'it'))?.message).toContain('it is damaged');
  });
});
