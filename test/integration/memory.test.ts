import { expect, it } from 'vitest';
import { CLI, run, SHOP } from '../support/cli.js';
import { temporaryDirectory } from '../support/directories.js';
import { playOf } from '../support/plays.js';

const many = (count: number, member: string) => `[${Array(count).fill(member)}]`;
const render = { op: 'render', templates: ['{{ v | length }}'] };

/** Each is within every other limit. */
const LARGE = {
  'a YAML file': [{ 'group_vars/all.yml': `v: ${many(900_000, 'a')}` }, render],
  'a JSON file': [{ 'group_vars/all.json': `{"v": ${many(900_000, '{"a":[]}')}}` }, render],
  'an inventory': [{ hosts: 'web[1:290000] a=1 b=2\n' }, { op: 'inventory' }],
  'a playbook': [
    {
      'site.yml': playOf(...Array(500).fill('import_tasks: a.yml')),
      'a.yml': '- ping:\n'.repeat(500),
    },
    { op: 'plan', playbook: 'site.yml' },
  ],
  'a request': [{}, { ...render, extraVars: { v: 'x'.repeat(40_000_000) } }],
  'facts that tasks set': [
    { hosts: 'web[1:500]\n', 'site.yml': playOf('set_fact: {v: "{{ (inventory_hostname * 100000) | upper }}"}') },
    { op: 'plan', playbook: 'site.yml' },
  ],
};

it('refuses what a small heap cannot hold, and goes on', async () => {
  const requests = Object.values(LARGE).map(([files, request]) => ({
    ...{ project: temporaryDirectory({ hosts: 'a\n', ...files }), inventory: ['hosts'] },
    ...request,
  }));
  const last = { op: 'render', project: SHOP, hosts: 'db1', templates: ['{{ db_port + 1 }}'] };
  const input = [...requests, last].map((request) => JSON.stringify(request)).join('\n');
  const { stdout, stderr } = await run(process.execPath, ['--max-old-space-size=40', CLI, 'invoke'], { input });
  const answers = stdout.split('\n').map((line) => line.slice(0, 200));
  expect(stderr).toBe('');
  for (const [index, name] of Object.keys(LARGE).entries())
    expect(answers[index], name).toMatch(/"code":"limit","message":"the request needs more memory/);
  expect(answers[requests.length]).toContain('5433');
});
