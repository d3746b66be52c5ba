import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI, copyOfShop, ROOT, run } from '../support/cli.js';
import { temporaryDirectory } from '../support/directories.js';

/** A folder in which `varforge` is installed, as a package and as a command. */
function withPackage(): { cwd: string; env: object } {
  const cwd = temporaryDirectory({ 'package.json': '{"type": "module"}' });
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
  symlinkSync(ROOT, join(cwd, 'node_modules/varforge'));
  symlinkSync(CLI, join(cwd, 'node_modules/.bin/varforge'));
  return { cwd, env: { PATH: `${cwd}/node_modules/.bin:${process.env.PATH}` } };
}

it('runs the example to its end, and exits with 1 where a host fails', async () => {
  const place = withPackage();
  cpSync(copyOfShop(), join(place.cwd, 'shop'), { recursive: true });
  cpSync(join(ROOT, 'examples/orchestrator'), join(place.cwd, 'orchestrator'), { recursive: true });
  const example = (...args) => run(join(ROOT, 'node_modules/.bin/tsx'), ['orchestrator/main.ts', ...args], place);
  const [good, bad] = await Promise.all([example(), example('web1')]);
  expect(good.stdout).toContain('web2 -> lb1: Take the host out of the pool\n');
  expect(good).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/web3: Restart the shop\n(.*\n)+Run \S+: succeeded\n$/),
  });
  expect(bad).toMatchObject({ status: 1, stderr: expect.stringContaining('the disk is full') });
});

it('prints what the guide shows, for the commands of the guide', async () => {
  const guide = readFileSync(join(ROOT, 'docs/guides/deploy-from-an-orchestrator.md'), 'utf8');
  const blocks = (kind: string) =>
    Array.from(guide.matchAll(new RegExp(`^\`\`\`${kind}\n(.*?)^\`\`\``, 'gms')), ([, text]) => text);
  const { stdout, stderr, status } = await run('bash', ['-ec', blocks('sh').join('')], withPackage());
  expect([stderr, status]).toEqual(['', 0]);
  expect(stdout).toContain('"attempt":2,"delaySeconds":1');
  expect(stdout.replace(/ {2}revision \S+/, '').replace(/^\{.*\n/gm, '')).toBe(blocks('text').join(''));
});
