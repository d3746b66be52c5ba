import { Report, type Verdict } from '../../analysis/check/report.js';
import { Review } from '../../analysis/check/review.js';
import { newFindings } from '../../analysis/check/since.js';
import { checkVariables } from '../../analysis/check/variables.js';
import type { CheckSummary } from '../../analysis/responses.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Fleet } from '../../hosts/fleet.js';
import { reviewSettings } from '../../project/estate/settings.js';
import { type Target, targetsOf } from '../../project/estate/targets.js';
import type { Project } from '../../project/project.js';
import { runPlaybook } from '../../tasks/flow/playbook.js';
import type { Backend } from '../backend.js';
import { Compilation, type OpenFleet, type OpenSide } from '../compilation.js';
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

function checkTarget(call: Call<'check'>, backend: Backend, review: Review, target: Target, fleet: Fleet): void {
  const [{ report, vocabulary }, { playbook }] = [review, target];
  review.begin(fleet);
  if (playbook === undefined) {
    for (const host of withProgress(selectHosts(fleet, call.request), backend)) {
      orFinding(report, () => checkVariables(fleet, host, report, vocabulary), host.name);
    }
  } else {
    const { listener, policy } = review.hear(target);
    orFinding(report, () => runPlaybook(newRun(call, backend, fleet, listener, policy), playbook));
  }
  review.end(target, fleet);
}

function answerOf(report: Report, targets: readonly Target[], verdict: Verdict, old?: number): object {
  const { findings, warnings, ignored } = verdict;
  const summary: CheckSummary = {
    targets: targets.map(({ playbook, inventory }) => ({ playbook, inventory })),
    ...{ hosts: report.hosts.size, findings: findings.length, warnings: warnings.length, ignored, old },
    ...report.counts,
  };
  return { findings, warnings, summary };
}

function countOf({ findings, warnings }: Verdict): number {
  return findings.length + warnings.length;
}

/** A playbook, an inventory or a limit's group that the change adds had no findings before. */
function unlessAbsent(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof VarforgeError && error.code === 'not-found')) throw error;
  }
}

function answer(
  call: Call<'check'>,
  backend: Backend,
  open: OpenFleet,
  openSide: OpenSide,
  others: () => Diagnostic[],
): object {
  const check = (project: Project, targets: readonly Target[], side?: 'base'): Report => {
    const review = new Review(project);
    const { report } = review;
    for (const target of targets) {
      if (targets.length > 1) report.playbook = target.playbook;
      const work = (): void => {
        const fleet = orFinding(report, () => open(side, { target, warn: (warning) => report.warnings.add(warning) }));
        if (fleet) checkTarget(call, backend, review, target, fleet);
      };
      if (side) unlessAbsent(work);
      else work();
    }
    report.playbook = undefined;
    return review.finish();
  };
  const unopened = new Report(undefined);
  const project = orFinding(unopened, openSide);
  if (!project) return answerOf(unopened, [], unopened.verdict(new Map()));
  const [targets, { severities }] = [targetsOf(project, call.request), reviewSettings(project)];
  const report = check(project, targets);
  for (const warning of others()) report.warnings.add(warning);
  const verdict = report.verdict(severities);
  if (call.request.since === undefined) return answerOf(report, targets, verdict);

  const base = countOf(verdict) > 0 ? orFinding(unopened, () => openSide('base')) : undefined;
  if (!base) return answerOf(report, targets, verdict, 0);
  const baseReport = check(base, targets, 'base');
  const before = baseReport.verdict(severities);
  const fresh = {
    ...verdict,
    findings: newFindings(verdict.findings, before.findings, baseReport.hosts),
    warnings: newFindings(verdict.warnings, [...before.warnings, ...before.findings], baseReport.hosts),
  };
  return answerOf(report, targets, fresh, countOf(verdict) - countOf(fresh));
}

export async function checkProject(call: Call<'check'>, backend: Backend): Promise<ResponseBody> {
  const compilation = await Compilation.open(call, backend);
  await compilation.prefetchFactsOfTargets(call.request);
  return compilation.compute((open, openSide) => {
    const fields = answer(call, backend, open, openSide, () => compilation.trailer().warnings ?? []);
    const { now, seed } = compilation.trailer();
    return respondWith({ ...fields, now, seed });
  });
}
