import { posix } from 'node:path';
import { Report } from '../../analysis/check/report.js';
import { TaskChecker } from '../../analysis/check/tasks.js';
import { checkVariables, warnOfUnusedFiles } from '../../analysis/check/variables.js';
import { Vocabulary } from '../../analysis/check/vocabulary.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Estate } from '../../hosts/fleet.js';
import { runPlaybook } from '../../tasks/flow/playbook.js';
import type { Backend } from '../backend.js';
import { Compilation } from '../compilation.js';
import { selectHosts, withProgress } from '../host-scopes.js';
import type { Call } from '../protocol/call.js';
import { type Answer, answerWith } from '../protocol/response-body.js';
import { newRun } from './plan.js';

/** A fault on a line of the project is what `check` is asked for. Any other fails the request. */
function orFinding<T>(report: Report, work: () => T, host?: string): T | undefined {
  try {
    return work();
  } catch (error) {
    const isFinding =
      error instanceof VarforgeError && error.source !== undefined && !/^(?:limit|unsupported)$/.test(error.code);
    if (!isFinding) throw error;
    report.findings.add(error, { host });
    return undefined;
  }
}

function checkEstate(call: Call<'check'>, backend: Backend, estate: Estate): Report {
  const { playbook } = call.request;
  const { project } = estate.inputs;
  const report = new Report(project);
  const vocabulary = new Vocabulary(
    project,
    new Set(Array.from(estate.inventory.hosts.values(), (host) => host.inventoryFile)),
  );
  if (playbook === undefined) {
    for (const host of withProgress(selectHosts(estate, call.request), backend)) {
      orFinding(report, () => checkVariables(estate, host, report, vocabulary), host.name);
    }
  } else {
    const run = newRun(call, backend, estate, new TaskChecker(report, vocabulary));
    orFinding(report, () => runPlaybook(run, playbook, (fault) => report.findings.add(fault)));
  }
  // After the run, so that the groups and hosts that tasks add count too.
  warnOfUnusedFiles(estate, playbook === undefined ? project.files.root : posix.dirname(project.resolve(playbook)));
  return report;
}

export async function checkProject(call: Call<'check'>, backend: Backend): Promise<Answer> {
  const compilation = await Compilation.open(call, backend);
  await compilation.prefetchFacts((estate) => selectHosts(estate, call.request));
  return compilation.compute((open) => {
    const unopened = new Report(undefined);
    const estate = orFinding(unopened, open);
    const report = estate ? checkEstate(call, backend, estate) : unopened;
    const { warnings = [], ...trailer } = compilation.trailer();
    return answerWith({ ...report.finish(warnings), ...trailer });
  });
}
