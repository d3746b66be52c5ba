import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { CLI, cleanEnvironment, varforge } from '../support/cli.js';
import { temporaryDirectory } from '../support/directories.js';

const FILES = {
  'ansible.cfg': '[defaults]\ninventory = hosts\n',
  hosts: 'web[1:7]\n',
  'group_vars/all.yml': 'ratio: 1.0\nlucky: "{{ 1000 | random }}"\nbroken: "{{ nope }}"\nyear: "{{ now().year }}"\n',
};

it('gives the same variables on several threads as on one', async () => {
  const cwd = temporaryDirectory(FILES);
  const vars = (shards: number) => varforge(`vars --json --seed 1 --now 2020-01-01 --shards ${shards}`, { cwd });
  const [one, three] = await Promise.all([vars(1), vars(3)]);
  expect(Object.keys(JSON.parse(one.stdout).hosts)).toHaveLength(7);
  expect(three).toEqual(one);
});

it('serves a quick request while a slow one is under way', async () => {
  const cwd = temporaryDirectory({ ...FILES, hosts: 'web[1:5000]\n' });
  const server = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--json'], { cwd, env: cleanEnvironment() });
  onTestFinished(() => void server.kill());
  const { url } = JSON.parse(String((await once(server.stdout, 'data'))[0]));
  const render = async (hosts: string, template: string) =>
    (
      await fetch(`${url}/v1/render`, { method: 'POST', body: JSON.stringify({ hosts, templates: [template] }) })
    ).text();

  const slow = render('all', '{% for i in range(500000) if inventory_hostname == i %}{% endfor %}').catch(() => '');
  for (const host of ['web1', 'web2'])
    expect(await Promise.race([slow, render(host, '{{ inventory_hostname | upper }}')])).toContain(host.toUpperCase());
});
