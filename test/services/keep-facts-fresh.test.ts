import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI, ROOT, run } from '../support/cli.js';
import { temporaryDirectory, writeFiles } from '../support/directories.js';
import { startStack } from '../support/stack.js';

const stack = await startStack();

it('runs the commands of the guide as they are written', { timeout: 240_000 }, async () => {
  const home = temporaryDirectory();
  const [repo, prefix] = [join(home, 'repo'), join(home, 'npm')];
  writeFiles(repo, {
    'inventory/hosts': 'web1 ansible_connection=local ansible_python_interpreter="{{ ansible_playbook_python }}"\n',
  });
  mkdirSync(join(prefix, 'lib/node_modules'), { recursive: true });
  symlinkSync(ROOT, join(prefix, 'lib/node_modules/varforge'));

  const guide = readFileSync(join(ROOT, 'docs/guides/keep-facts-fresh.md'), 'utf8');
  const blocks = Array.from(guide.matchAll(/^```sh\n(.*?)^```/gms), ([, commands]) => commands);
  const deployment = Object.entries(stack.env).map(([name, value]) => `export ${name}=${value}`);
  const script = [
    `set -e; varforge() { node '${CLI}' "$@"; }; git init -q; git add .`,
    ...blocks.map((block, index) => `${index === 2 ? deployment.join('\n') : ''}\n${block}echo ---`),
  ];
  const env = { npm_config_prefix: prefix, AWS_PROFILE: undefined, AWS_DEFAULT_REGION: 'us-east-1', HOME: home };
  const { status, stdout, stderr } = await run('bash', ['-c', script.join('\n')], { cwd: repo, env });
  expect(status, stderr).toBe(0);

  const [imported, explained, , gathered, uploaded, deleted] = stdout.split('---\n');
  expect(imported).toMatch(/1 updated.*\nweb1 .* inventory\/hosts/s);
  expect(explained).toContain('ansible_system = "Linux"');
  expect(gathered).toMatch(/\nweb1 .* inventory\/hosts/);
  expect(uploaded).toContain('drop: 1 updated');
  expect(deleted).toMatch(/Deleted the facts of 1 host.*0 updated, 0 unchanged, 1 older/s);
});
