// Compares which tasks run for which hosts in generated playbooks, through `plan` and through a run.
import { isDeepStrictEqual } from 'node:util';
import { FLOW_RESULTS, flowProject } from './flow-project.js';
import { askAnsible, askBoth, compareChecks, samplesOf } from './oracle.js';
import { courseOfAnsible, courseOfRun } from './run-course.js';

const questions = samplesOf(100, flowProject).map(({ files, selection }) => ({
  files,
  selection,
  request: { op: 'plan', inventory: ['hosts'], playbook: 'site.yml', results: FLOW_RESULTS, ...selection },
}));
askAnsible(questions);

for (const { files, selection, request } of questions) {
  await compareChecks(files, request);
  const { expected, project } = await askBoth(files, request);
  const courses = [courseOfAnsible(JSON.parse(expected)), await courseOfRun(project, selection)];
  if (isDeepStrictEqual(courses[0], courses[1])) continue;
  process.exitCode = 1;
  console.log(
    `${project} run\n  ansible-core ${JSON.stringify(courses[0])}\n  varforge     ${JSON.stringify(courses[1])}`,
  );
}
