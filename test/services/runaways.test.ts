import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { afterAll, expect, it } from 'vitest';
import { CLI, cleanEnvironment, SHOP } from '../support/cli.js';
import { temporaryDirectory } from '../support/directories.js';
import { RUNAWAYS } from '../support/runaways.js';

const engine = spawn(process.execPath, ['--max-old-space-size=1024', CLI, 'invoke'], { env: cleanEnvironment() });
const answers = createInterface({ input: engine.stdout })[Symbol.asyncIterator]();
afterAll(() => engine.kill());

async function ask(request: object): Promise<string> {
  engine.stdin.write(`${JSON.stringify(request)}\n`);
  return (await answers.next()).value;
}

it.each(Object.entries(RUNAWAYS))(
  'under a 1 GB heap, one process refuses %s and goes on',
  async (_, [files, request]) => {
    const project = temporaryDirectory({ hosts: 'a\n', ...files });
    expect(await ask({ project, inventory: ['hosts'], ...request })).toContain('"code":"limit"');
    expect(await ask({ op: 'render', project: SHOP, hosts: 'db1', templates: ['{{ db_port + 1 }}'] })).toContain(
      '5433',
    );
  },
);
