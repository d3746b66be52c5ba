import type { CheckSummary, Finding } from '../../analysis/responses.js';
import type { Responses } from '../../service/protocol/responses.js';
import { diagnosticLines, type Severity } from './diagnostics.js';
import type { HostLabels } from './host-labels.js';
import { counted, safe, someOf } from './text.js';

export interface CheckResult extends Readonly<Responses['check']> {
  readonly labels: HostLabels;
  /** The project's path from the top of its repository, where annotations are placed. */
  readonly folder: string;
}

const AWAITED = {
  result: 'results',
  facts: 'facts',
  lookup: 'lookups',
  plugin: 'plugins',
  prompt: 'prompts',
  vault: 'the vault password',
  role: 'roles that are not installed',
  file: 'files that cannot be read here',
  play: "a play's variables",
} as const;

export function bySeverity({ findings, warnings }: CheckResult): [Finding, Severity][] {
  const graded = (list: Finding[], severity: Severity): [Finding, Severity][] => list.map((each) => [each, severity]);
  return [...graded(findings, 'error'), ...graded(warnings, 'warning')];
}

export function notesOf({ hosts, task, playbook, source, conditional }: Finding, labels: HostLabels): string[] {
  return [
    ...(task && task !== source ? [`task: ${task}`] : []),
    ...(playbook && !source?.startsWith(`${playbook}:`) ? [`playbook: ${playbook}`] : []),
    ...(hosts.length > 0 ? [`hosts: ${labels.of(hosts)}${conditional ? ', if the run gets here' : ''}`] : []),
  ];
}

function scopeOf({ targets }: CheckSummary): string {
  if (targets.length <= 1) return '';
  const inventories = [...new Set(targets.flatMap(({ inventory }) => inventory?.join(' + ') ?? []))];
  const playbooks = counted(new Set(targets.map(({ playbook }) => playbook)).size, 'playbook');
  return `, in ${playbooks}${inventories.length > 0 ? ` with ${safe(someOf(inventories, 3))}` : ''}`;
}

export function summaryLines({ summary }: CheckResult): string[] {
  const unit = summary.targets.some(({ playbook }) => playbook) ? 'payload' : 'variable';
  const unshown = [
    summary.old && `${summary.old} that the base had too`,
    summary.ignored && `${summary.ignored} ignored`,
  ];
  const { findings, warnings, checked, hosts, deferred, deferredBy } = summary;
  const kinds = Object.entries(deferredBy) as [keyof CheckSummary['deferredBy'], number][];
  const awaited = kinds.map(([kind, count]) => `${count.toLocaleString('en-US')} for ${AWAITED[kind]}`).join(', ');
  return [
    `${counted(findings, 'finding')} and ${counted(warnings, 'warning')} in ${counted(checked, unit)} of ${counted(hosts, 'host')}${scopeOf(summary)}.`,
    ...(unshown.some(Boolean) ? [`Not shown: ${unshown.filter(Boolean).join(', ')}.`] : []),
    ...(deferred > 0 ? [`${deferred.toLocaleString('en-US')} cannot be known before a run: ${awaited}.`] : []),
  ];
}

export function checkText(result: CheckResult): string[] {
  const blocks = bySeverity(result).flatMap(([finding, severity]) => [
    ...diagnosticLines(finding, severity, notesOf(finding, result.labels)),
    '',
  ]);
  return [...blocks, ...summaryLines(result)];
}
