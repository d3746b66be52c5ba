import type { CheckSummary, Finding } from '../../analysis/responses.js';
import type { Responses } from '../../service/protocol/responses.js';
import { diagnosticLines, type Severity } from './diagnostics.js';
import type { HostLabels } from './host-labels.js';
import { counted } from './text.js';

export interface CheckResult extends Readonly<Responses['check']> {
  readonly labels: HostLabels;
  /** What was checked. */
  readonly unit: 'payload' | 'variable';
  /** The project's path from the top of its repository, where annotations are placed. */
  readonly folder: string;
}

const AWAITED = {
  result: 'results',
  facts: 'facts',
  lookup: 'lookups',
  plugin: 'plugins',
  prompt: 'prompts',
  play: "a play's variables",
} as const;

export function bySeverity({ findings, warnings }: CheckResult): [Finding, Severity][] {
  const graded = (list: Finding[], severity: Severity): [Finding, Severity][] => list.map((each) => [each, severity]);
  return [...graded(findings, 'error'), ...graded(warnings, 'warning')];
}

export function notesOf({ hosts, task, source, conditional }: Finding, labels: HostLabels): string[] {
  return [
    ...(task && task !== source ? [`task: ${task}`] : []),
    ...(hosts.length > 0 ? [`hosts: ${labels.of(hosts)}${conditional ? ', if the run gets here' : ''}`] : []),
  ];
}

export function summaryLines({ summary, unit }: CheckResult): string[] {
  const { findings, warnings, checked, hosts, deferred, deferredBy } = summary;
  const kinds = Object.entries(deferredBy) as [keyof CheckSummary['deferredBy'], number][];
  const awaited = kinds.map(([kind, count]) => `${count.toLocaleString('en-US')} for ${AWAITED[kind]}`).join(', ');
  return [
    `${counted(findings, 'finding')} and ${counted(warnings, 'warning')} in ${counted(checked, unit)} of ${counted(hosts, 'host')}.`,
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
