import { posix } from 'node:path';
import { Report } from '../../analysis/check/report.js';
import { TaskChecker } from '../../analysis/check/tasks.js';
import { checkVariables, warnOfUnusedFiles } from '../../analysis/check/variables.js';
import { Vocabulary } from '../../analysis/check/vocabulary.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Fleet } from '../../hosts/fleet.js';
import { runPlaybook } from '../../tasks/flow/playbook.js';
import type { WalkPolicy } from '../../tasks/policy.js';
import type { Backend } from '../backend.js';
import { Compilation } from '../compilation.js';
import { selectHosts, withProgress } from '../host-scopes.js';
import type { Call } from '../protocol/call.js';
import { type ResponseBody, respondWith } from '../protocol/response-body.js';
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

function checkFleet(call: Call<'check'>, backend: Backend, fleet: Fleet): Report {
  const { playbook } = call.request;
  const { project } = fleet.session;
  const report = new Report(project);
  const vocabulary = new Vocabulary(
    project,
    new Set(Array.from(fleet.inventory.hosts.values(), (host) => host.inventoryFile)),
  );
  if (playbook === undefined) {
    for (const host of withProgress(selectHosts(fleet, call.request), backend)) {
      orFinding(report, () => checkVariables(fleet, host, report, vocabulary), host.name);
    }
  } else {
    const policy: WalkPolicy = {
      onFailure: 'go-on',
      onUnknownInclude: 'explore',
      onFatal: (fault) => report.findings.add(fault),
    };
    const run = newRun(call, backend, fleet, new TaskChecker(report, vocabulary), policy);
    orFinding(report, () => runPlaybook(run, playbook));
  }
  // After the run, so that the groups and hosts that tasks add count too.
  warnOfUnusedFiles(fleet, playbook === undefined ? project.files.root : posix.dirname(project.resolve(playbook)));
  return report;
}

export async function checkProject(call: Call<'check'>, backend: Backend): Promise<ResponseBody> {
  const compilation = await Compilation.open(call, backend);
  await compilation.prefetchFacts((fleet) => selectHosts(fleet, call.request));
  return compilation.compute((open) => {
    const unopened = new Report(undefined);
    const fleet = orFinding(unopened, open);
    const report = fleet ? checkFleet(call, backend, fleet) : unopened;
    const { warnings = [], ...trailer } = compilation.trailer();
    return respondWith({ ...report.finish(warnings), ...trailer });
  });
}
