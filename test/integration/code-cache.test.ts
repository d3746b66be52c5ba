import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT, run, varforge } from '../support/cli.js';
import { temporaryDirectory } from '../support/directories.js';

const SPY = `const vm = require('node:vm');
vm.Script = class extends vm.Script {
  constructor(...args) {
    super(...args);
    if (args[1]?.filename?.endsWith('main.js')) console.error(this.cachedDataRejected === false ? 'cached' : 'compiled');
  }
};`;

/** A copy of the built command that a test may change. */
function installed() {
  const folder = temporaryDirectory({ 'package.json': '{"type": "module"}', 'spy.cjs': SPY });
  for (const name of ['cli', 'cli.js']) cpSync(join(ROOT, 'dist', name), join(folder, name), { recursive: true });
  return {
    node: (...args: string[]) => run(process.execPath, ['-r', './spy.cjs', ...args], { cwd: folder }),
    change(name: string, edit: (bytes: Buffer) => Buffer | string) {
      writeFileSync(join(folder, 'cli', name), edit(readFileSync(join(folder, 'cli', name))));
    },
  };
}

const compiledHelp = { stdout: expect.stringContaining('Exit codes'), stderr: 'compiled\n', status: 0 };

it('starts the command and a function from their caches', async () => {
  const { node } = installed();
  expect((await node('cli.js', '--help')).stderr).toBe('cached\n');
  expect((await node(join(ROOT, 'dist/functions/compile.mjs'))).stderr).toBe('cached\n');
});

it("reaches a late chunk's default export, such as the lock that writing facts takes", async () => {
  const input = JSON.stringify({ op: 'facts.set', project: temporaryDirectory(), facts: { a: { b: 1 } } });
  expect(JSON.parse((await varforge('invoke', { input })).stdout).error).toBeUndefined();
});

it('does without a cache that V8 refuses', async () => {
  expect(await installed().node('--no-opt', 'cli.js', '--help')).toEqual(compiledHelp);
});

it.each([
  ['damaged', (bytes: Buffer) => bytes.fill(7, 5000, 6000)],
  ['empty', () => ''],
])('does without a cache that is %s', async (_, edit) => {
  const { node, change } = installed();
  change('main.js.cache', edit);
  expect(await node('cli.js', '--help')).toEqual(compiledHelp);
});

it('runs a patched source of the same length, which V8 would take for the cached one', async () => {
  const { node, change } = installed();
  change('main.js', (bytes) => String(bytes).replace('Exit codes', 'EXIT CODES'));
  expect((await node('cli.js', '--help')).stdout).toContain('EXIT CODES');
});
