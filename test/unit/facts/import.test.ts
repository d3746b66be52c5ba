import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeEach, describe, expect, it } from 'vitest';
import { importFacts } from '../../../lib/adapters/facts/import-directory.js';
import { DEFAULT_LIMITS } from '../../../lib/diagnostics/limits.js';
import { eraseFacts, updateFacts } from '../../../lib/facts/update.js';
import { cached, cachedHosts, cachedText, facts, HOUR, liveFactsOf, screen } from '../../support/facts.js';
import { MemoryFactCache } from '../../support/memory-cache.js';

// A copy, since facts last from when their file was written.
const FIXTURES = mkdtempSync(join(tmpdir(), 'varforge-fixtures-'));
cpSync(join(import.meta.dirname, '../../fixtures/facts'), FIXTURES, { recursive: true });
afterAll(() => rmSync(FIXTURES, { recursive: true }));

let directory: string;
let cache: MemoryFactCache;
beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), 'varforge fäcts-'));
  cache = new MemoryFactCache();
});
afterEach(() => rmSync(directory, { recursive: true }));

const write = (name: string, content: string | Buffer) => writeFileSync(join(directory, name), content);

describe('formats', () => {
  it('reads `setup --tree`, without ansible_env, and reports a host that was down', async () => {
    const report = await importFacts(join(FIXTURES, 'tree'), cache, { screen });
    expect(report).toMatchObject({ updated: 1, failed: 1, failures: [{ origin: 'down', error: { code: 'failed' } }] });
    expect(await cachedText(cache, 'web1.example.com')).toBe(
      '{"ansible_date_time": {"epoch": "1767139200"}, "ansible_distribution": "Debian", "ansible_loadavg": {"1m": 1.0}, "module_setup": true}',
    );
  });

  it('drops only the facts that it is told to', async () => {
    await importFacts(join(FIXTURES, 'tree'), cache, { screen, dropFacts: [] });
    expect(await cached(cache, 'web1.example.com')).toHaveProperty('ansible_env');
  });

  it('reads both jsonfile formats, without tags or vault values', async () => {
    const { warnings } = await importFacts(join(FIXTURES, 'jsonfile'), cache, { screen });
    expect(await cached(cache, 's1_flat')).toEqual({ ansible_distribution: 'Rocky', module_setup: true });
    expect(await cachedText(cache, 'web2')).toBe(
      '{"ansible_distribution": "Debian", "big": 123456789012345678901234567890, "day": "2024-01-02", "l": [1, "é"], ' +
        '"n": {"2": "a", "1": "b"}, "ratio": 1.0, "t": "{{ 1 + 1 }}", "ts": "2024-01-02T03:04:05+00:00", "tup": [1, 2]}',
    );
    expect(warnings).toEqual([
      { code: 'vault', message: "'sec' comes from vault, and is not stored", source: 's1_web2:1' },
    ]);
  });

  it("takes off the cache's prefix", async () => {
    write('prod_s1_web', readFileSync(join(FIXTURES, 'jsonfile/s1_web2')));
    await importFacts(directory, cache, { screen, prefix: 'prod_' });
    expect(await cachedHosts(cache)).toEqual(['web']);
  });
});

describe('untidy files', () => {
  it.each([
    ['a byte order mark', 'web', '\ufeff{"a": "日本"}\n', 'web'],
    ['CRLF and tabs', 'web', '{\r\n\t"a":\t"日本"\r\n}\r\n', 'web'],
    ['an extension', 'web.json', '{"a": "日本"}', 'web'],
    ['a space and a decomposed accent', 'cafe\u0301 1', '{"a": "日本"}', 'café 1'],
  ])('reads a file with %s', async (_what, name, content, host) => {
    write(name, content);
    await importFacts(directory, cache, { screen });
    expect(await cached(cache, host)).toEqual({ a: '日本' });
  });

  it.each([
    ['UTF-16', Buffer.from('\ufeff{"a": 1}', 'utf16le'), /UTF-16/, 1],
    ['half a file', '{\n"a": [1,\n', /invalid JSON/, 3],
    ['nothing', '', /invalid JSON/, 1],
    ['a list', '[1]', /must be a JSON object/, 1],
    ['no facts', '{"ansible_facts": {}}', /holds no facts/, 1],
    ["another module's result", '{"changed": false, "ping": "pong"}', /no 'ansible_facts'/, 1],
    ['a broken payload', '{"__payload__": "{"}', /invalid JSON/, 1],
    ['endless nesting', '['.repeat(100_000), /nesting/, 1],
  ])('names the cause for %s, and goes on', async (_what, content, cause, line) => {
    write('bad', content);
    write('good', '{"a": 1}');
    const { failures } = await importFacts(directory, cache, { screen });
    expect(failures).toMatchObject([
      { origin: 'bad', error: { message: expect.stringMatching(cause), source: `bad:${line}` } },
    ]);
    expect(await cachedHosts(cache)).toEqual(['good']);
  });

  it('passes over stray files, and reports a dead link and a file that is too large', async () => {
    for (const name of ['.DS_Store', 'web~', 'Thumbs.db']) write(name, '\0');
    mkdirSync(join(directory, 'old'));
    symlinkSync('nowhere', join(directory, 'dead'));
    write('large', '{"a": "0123456789"}');
    const { failures } = await importFacts(directory, cache, { screen, limits: { ...DEFAULT_LIMITS, fileBytes: 10 } });
    expect(failures.map(({ error }) => error.code)).toEqual(['not-found', 'limit']);
  });

  it.each(['.', 'missing'])('refuses a folder without files (%s)', async (name) => {
    await expect(importFacts(join(directory, name), cache, { screen })).rejects.toMatchObject({ code: 'not-found' });
  });
});

describe('age', () => {
  it("is the host's clock, so that a fresh copy of an old file undoes nothing", async () => {
    await updateFacts(cache, 'web', facts({ kernel: 'new' }), { observedAt: Date.now() - HOUR });
    write('web', '{"kernel": "old", "ansible_date_time": {"epoch": "1000000000"}}');
    await importFacts(directory, cache, { screen });
    expect(await cached(cache, 'web')).toMatchObject({ kernel: 'new' });
  });

  it('tells a file that is older than the cache from one that changes nothing', async () => {
    for (const host of ['old', 'same']) write(host, '{"kernel": 1}');
    await importFacts(directory, cache, { screen });
    await updateFacts(cache, 'old', facts({ kernel: 2 }));
    const report = await importFacts(directory, cache, { screen });
    expect(report).toMatchObject({ updated: 0, unchanged: 1, older: 1, olderOrigins: ['old'] });
  });

  it('is not renewed by importing an old file again', async () => {
    write('web', '{"a": 1}');
    utimesSync(join(directory, 'web'), 1e9, 1e9);
    expect(await importFacts(directory, cache, { screen })).toMatchObject({ expired: 1, expiredOrigins: ['web'] });
  });

  it('lets an import bring back what was deleted', async () => {
    write('web', '{"a": 1}');
    await importFacts(directory, cache, { screen });
    await eraseFacts(cache, 'web');
    await importFacts(directory, cache, { screen });
    expect(await cached(cache, 'web')).toEqual({ a: 1 });
  });

  it('is never in the future', async () => {
    write('web', '{"a": 1, "ansible_date_time": {"epoch": "9000000000"}}');
    utimesSync(join(directory, 'web'), 9e9, 9e9);
    await importFacts(directory, cache, { screen });
    expect((await liveFactsOf(cache, 'web')).get('a')?.observedAt).toBeLessThanOrEqual(Date.now());
  });
});
