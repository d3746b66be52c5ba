import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { copyOfShop, pathWithCommand, ROOT, run } from '../support/cli.js';
import { commitAll } from '../support/directories.js';

const README = readFileSync(join(ROOT, 'README.md'), 'utf8');

/** A line of `…` stands for lines that the README leaves out. */
function patternOf(shown: string) {
  const parts = shown.split(/^…\n/m).map((part) => part.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  return new RegExp(`^${parts.join('(?:.*\n)+?')}$`);
}

it('shows what its commands print in the example repo, without a password or facts', async () => {
  const cwd = copyOfShop();
  const settings = join(cwd, 'ansible.cfg');
  writeFileSync(settings, readFileSync(settings, 'utf8').replace(/^vault_password_file.*\n/m, ''));
  for (const name of ['vault-password.txt', 'facts.yml']) rmSync(join(cwd, name));
  commitAll(cwd);
  const blocks = [...README.matchAll(/^```console\n((?:\$ .*\n)+)([^`]*(?:`[^`]+`[^`]*)*?)^```/gm)];
  expect(blocks).toHaveLength(4);
  for (const [, commands, shown] of blocks) {
    const script = commands.replace(/^\$ /gm, '');
    const { stdout } = await run('bash', ['-ec', script], { cwd, env: { PATH: pathWithCommand() } });
    expect(stdout).toMatch(patternOf(shown));
  }
});
