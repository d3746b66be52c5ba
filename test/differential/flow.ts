// Compares which tasks run for which hosts in generated playbooks, through `plan` and through a run.
import { FLOW_RESULTS, flowProject } from './flow-project.js';
import { compareAll, samplesOf } from './oracle.js';
import { courseOfAnsible, courseOfRun } from './run-course.js';

const questions = samplesOf(100, flowProject).map(({ files, selection }) => ({
  files,
  selection,
  request: { op: 'plan', inventory: ['hosts'], playbook: 'site.yml', results: FLOW_RESULTS, ...selection },
}));

await compareAll(questions, async ({ selection }, project, expected) => [
  courseOfAnsible(JSON.parse(expected)),
  await courseOfRun(project, selection),
]);
