import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { MersenneTwister19937, Random } from 'random-js';
import { expect, it } from 'vitest';
import { FLOW_RESULTS, flowProject } from '../differential/flow-project.js';
import { courseOfAnsible, courseOfRun } from '../differential/run-course.js';
import { ROOT, run } from '../support/cli.js';
import { temporaryDirectory } from '../support/directories.js';

/** In these, `clear_host_errors` may take a failed host back to tasks that it has missed, which a run refuses. */
const REFUSED = [2, 6];

it('takes generated playbooks through the tasks, to the recap and the verdict of ansible-core', {
  timeout: 900_000,
}, async () => {
  const random = new Random(MersenneTwister19937.seed(1));
  const samples = Array.from({ length: 12 }, () => flowProject(random)).map(({ files, selection }) => ({
    project: temporaryDirectory(files),
    selection,
  }));
  const fixed = { op: 'plan', inventory: ['hosts'], playbook: 'site.yml', results: FLOW_RESULTS };
  const input = samples
    .map(({ project, selection }) => `${JSON.stringify({ ...fixed, project, ...selection })}\n`)
    .join('');
  const env = { ANSIBLE_PREFIX: join(String(execSync('command -v ansible-playbook')).trim(), '../..') };
  const answers = (await run('test/oracle/oracle', ['--batch'], { cwd: ROOT, input, env })).stdout.trim().split('\n');
  expect(answers).toHaveLength(samples.length);
  for (const [index, { project, selection }] of samples.entries())
    expect(await courseOfRun(project, selection), `playbook ${index}`).toEqual(
      REFUSED.includes(index) ? { isUnsupported: true } : courseOfAnsible(JSON.parse(answers[index])),
    );
});
