import { join } from 'node:path';
import { writeFiles } from '../support/directories.js';
import { playOf } from '../support/plays.js';
import { scratchPath } from './measure.js';

const indexes = (count: number) => Array.from({ length: count }, (_, index) => index);

function planRequest(hosts: number, playbook: string, results: object[] = []): string {
  const project = scratchPath('project');
  const request = { op: 'plan', project, inventory: ['hosts'], playbook: 'site.yml', results };
  writeFiles(project, { hosts: `web[1:${hosts}]\n`, 'site.yml': playbook, 'plan.json': JSON.stringify(request) });
  return join(project, 'plan.json');
}

/** Work whose cost could easily grow with the square of its size. Each makes the request for a size. */
export const SCALING: Record<string, (size: number) => string> = {
  'items of a registered loop': (size) =>
    planRequest(
      1,
      playOf(
        `{command: "echo {{ item }}", loop: "{{ range(${size}) | list }}", register: out}`,
        'debug: msg={{ out.results | length }}',
      ),
    ),
  'hosts under `serial: 1` that read `ansible_play_hosts`': (size) =>
    planRequest(
      size,
      `${playOf('command: echo {{ ansible_play_hosts | length }} {{ ansible_play_hosts[0] }}')}  serial: 1\n`,
    ),
  'results matched by host and source': (size) => {
    const [hosts, tasks] = [indexes(10), indexes(size / 10)];
    const playbook = playOf(...tasks.map((task) => `{command: check ${task}, register: check}`));
    const firstLine = playbook.split('\n').findIndex((line) => line.includes('check 0')) + 1;
    const results = hosts.flatMap((host) =>
      tasks.map((task) => ({ host: `web${host + 1}`, source: `site.yml:${firstLine + task}`, result: { rc: 0 } })),
    );
    return planRequest(hosts.length, playbook, results);
  },
};
