import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { FileFactCache } from '../../../lib/adapters/facts/file-cache.js';
import { decodeEntry } from '../../../lib/facts/stored-record.js';
import { eraseFacts, updateFacts } from '../../../lib/facts/update.js';
import { cached, cachedHosts, facts } from '../../support/facts.js';

let root: string;
let directory: string;
let cache: FileFactCache;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'varforge-facts-'));
  directory = join(root, 'facts');
  cache = new FileFactCache({ directory, scope: 'default' });
});
afterEach(() => rmSync(root, { recursive: true }));

async function storedFile(): Promise<string> {
  await updateFacts(cache, 'web', facts({ a: 1 }));
  const names = readdirSync(directory, { recursive: true, encoding: 'utf8' });
  return join(directory, names.find((name) => name.endsWith('.json')) as string);
}

it('writes nothing until there are facts', async () => {
  await Promise.all([cache.get(['web']), cache.all(), cache.index.read(), eraseFacts(cache, 'web')]);
  expect(existsSync(directory)).toBe(false);
});

it('outlives a writer that died with the lock and half a file', async () => {
  const path = await storedFile();
  mkdirSync(`${path}.lock`);
  utimesSync(`${path}.lock`, 0, 0);
  writeFileSync(`${path}.new`, '{"vers');
  await updateFacts(cache, 'web', facts({ b: 2 }));
  expect(await cached(cache, 'web')).toEqual({ a: 1, b: 2 });
  expect(await cachedHosts(cache)).toEqual(['web']);
});

it.each(['', '{}', '[1'])('lists and deletes a file that holds %j', async (text) => {
  writeFileSync(await storedFile(), text);
  expect(decodeEntry((await cache.all()).get('web'))).toBe('damaged');
  await eraseFacts(cache, 'web');
  expect(await cachedHosts(cache)).toEqual([]);
});

it('does not rely on an index that was lost', async () => {
  rmSync(join(await storedFile(), '../names'));
  cache = new FileFactCache({ directory, scope: 'default' });
  await updateFacts(cache, 'db', facts({ b: 1 }));
  expect(await cache.index.read()).toBeUndefined();
});

it('names a folder that cannot be made', async () => {
  writeFileSync(directory, '');
  await expect(updateFacts(cache, 'web', facts({ a: 1 }))).rejects.toMatchObject({
    message: expect.stringContaining(directory),
  });
});

it('loses no key among 30 writers in 5 processes', async () => {
  const writer = join(import.meta.dirname, 'file-writer.ts');
  const run = (name: string) => promisify(execFile)(process.execPath, ['--import', 'tsx', writer, root, name]);
  await Promise.all([...'abcde'].map(run));
  expect(Object.keys(await cached(cache, 'web'))).toHaveLength(30 * 10);
});
