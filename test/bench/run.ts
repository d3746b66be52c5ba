// Drives a whole run through the bundled HTTP handler, and prints the table of docs/runs.md.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { createRunTable } from '../../lib/adapters/runs/run-table.js';
import { writeFiles } from '../support/directories.js';
import { startDynamo } from '../support/dynamo.js';
import { playOf } from '../support/plays.js';
import { startS3 } from '../support/s3-server.js';

const { hosts = '2000' } = parseArgs({ options: { hosts: { type: 'string' } } }).values;

/** With gathering and the handler, 40 tasks. */
const TASKS = Array.from({ length: 38 }, (_, at) =>
  [
    `{command: "check {{ ansible_hostname }} ${at}", register: check}`,
    `{template: {src: app.conf.j2, dest: /etc/app${at}.conf}, notify: restart}`,
    `{lineinfile: {path: /etc/state, line: "{{ check.stdout }} {{ port }}"}, when: check.rc == 0}`,
    `{copy: {src: motd, dest: "/etc/motd${at}"}}`,
  ].at(at % 4),
);

const scratch = mkdtempSync(join(tmpdir(), 'varforge-bench-'));
writeFiles(join(scratch, 'fleet'), {
  'ansible.cfg': '[defaults]\ninventory = hosts\n',
  hosts: `web[1:${hosts}]\n`,
  'group_vars/all.yml': 'port: 8080\nheap: "{{ ansible_memtotal_mb // 2 }}"\n',
  'templates/app.conf.j2': 'listen {{ ansible_eth0.ipv4.address }}:{{ port }}\nheap {{ heap }}\n',
  'files/motd': 'Welcome\n',
  'site.yml': `${playOf(...TASKS).replace('false', 'true')}  handlers: [{name: restart, service: {name: app, state: restarted}}]\n`,
});

const [s3, dynamo] = await Promise.all([startS3(), startDynamo()]);
await createRunTable(dynamo.client, 'runs');
const env = {
  ...{
    AWS_ACCESS_KEY_ID: 'bench',
    AWS_SECRET_ACCESS_KEY: 'bench',
    AWS_REGION: 'us-east-1',
    AWS_EC2_METADATA_DISABLED: 'true',
  },
  ...{ AWS_ENDPOINT_URL_S3: s3.endpoint, AWS_ENDPOINT_URL_DYNAMODB: dynamo.endpoint, PATH: process.env.PATH },
  ...{ VARFORGE_BUCKET: s3.bucket, VARFORGE_FACT_TABLE: dynamo.table, VARFORGE_RUN_TABLE: 'runs' },
};
const node = (...args: string[]) => promisify(execFile)(process.execPath, args, { env, maxBuffer: 2 ** 26 });
const figure = (value: number) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });

try {
  await node('dist/cli.js', 'publish', 'fleet', '-C', join(scratch, 'fleet'));
  console.log(`| Work | CPU | Calls | Sent | Received | Largest answer | Peak memory |\n|${' --- |'.repeat(7)}`);
  const works = {
    run: 'The whole run, in one process',
    replay: '`run.get` at its end, in a new process',
    plan: 'One `plan` with all its results',
  };
  for (const [mode, work] of Object.entries(works)) {
    const { stdout } = await node('test/bench/run-driver.mjs', mode, join(scratch, 'results.json'));
    const { seconds, calls, sent, received, largest, kilobytes, tasks } = JSON.parse(stdout.trim().split('\n').at(-1));
    if (tasks !== 40 * Number(hosts)) throw new Error(`${work}: ${tasks} tasks`);
    const sizes = [sent, received, largest].map((bytes) => `${figure(bytes / 1e6)} MB`);
    console.log(
      `| ${[work, `${figure(seconds)} s`, calls, ...sizes, `${figure(kilobytes / 1024)} MiB`].join(' | ')} |`,
    );
  }
} finally {
  await Promise.all([s3.close(), dynamo.close()]);
  rmSync(scratch, { recursive: true });
}
