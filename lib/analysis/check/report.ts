import type { Source } from '../../diagnostics/diagnostic.js';
import type { Severity } from '../../project/estate/settings.js';
import type { Project } from '../../project/project.js';
import type { AwaitedKind, CheckSummary, Finding } from '../responses.js';
import { locate } from './excerpt.js';
import { isIgnored } from './ignore-comments.js';
import { SourceLines } from './source-lines.js';

/** A `VarforgeError` is one, and its hint is read only if the fault is reported. */
export type Fault = Readonly<Pick<Finding, 'code' | 'message' | 'source' | 'hint' | 'subject' | 'chain'>>;

export interface Sighting {
  readonly host?: string | undefined;
  readonly task?: Source | undefined;
  readonly isConditional?: boolean | undefined;
}

/** One fault, as the hosts of one task met it. */
interface Group {
  readonly fault: Fault;
  readonly task: Source | undefined;
  readonly playbook: string | undefined;
  readonly hosts: Set<string>;
  isConditional: boolean;
}

class FaultList {
  readonly groups = new Map<string, Group>();

  constructor(private readonly report: Report) {}

  add(fault: Fault, { host, task, isConditional = false }: Sighting = {}): void {
    const key = `${fault.code} ${fault.source} ${task} ${fault.message}`;
    const { playbook } = this.report;
    const group = this.groups.get(key) ?? { fault, task, playbook, hosts: new Set(), isConditional };
    this.groups.set(key, group);
    if (host !== undefined) group.hosts.add(host);
    group.isConditional &&= isConditional;
  }
}

export interface Verdict {
  readonly findings: Finding[];
  readonly warnings: Finding[];
  readonly ignored: number;
}

/** An undefined name is one fault, in whatever words it is met. */
function identityOf({ code, source, message, subject }: Finding): string {
  return `${code} ${source} ${(code === 'undefined' && subject) || message}`;
}

function byPlace(findings: Iterable<Finding>): Finding[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return [...findings].sort((one, other) => compare(one.source ?? '', other.source ?? ''));
}

/** All that one check has found so far. */
export class Report {
  readonly findings: FaultList = new FaultList(this);
  readonly warnings: FaultList = new FaultList(this);
  readonly hosts = new Set<string>();
  readonly counts: Pick<CheckSummary, 'checked' | 'deferred' | 'deferredBy'> = {
    checked: 0,
    deferred: 0,
    deferredBy: {},
  };
  /** The one being checked, where there are several. */
  playbook: string | undefined;
  readonly #lines: SourceLines | undefined;

  /** @param project Absent where it could not be opened. */
  constructor(project: Project | undefined) {
    this.#lines = project && new SourceLines(project);
  }

  /** Counts one payload or variable. */
  count(needs: readonly { kind: AwaitedKind }[]): void {
    const { counts } = this;
    counts.checked++;
    if (needs.length === 0) return;
    counts.deferred++;
    for (const kind of new Set(needs.map((need) => need.kind)))
      counts.deferredBy[kind] = (counts.deferredBy[kind] ?? 0) + 1;
  }

  /** Each fault once, by file and line, at the highest severity that any of its sightings has. */
  verdict(severities: ReadonlyMap<string, Severity>): Verdict {
    const sorted = { error: new Map<string, Finding>(), warning: new Map<string, Finding>(), off: new Map() };
    for (const [list, usual] of [
      [this.findings, 'error'],
      [this.warnings, 'warning'],
    ] as const) {
      for (const group of list.groups.values()) {
        const finding = this.#findingOf(group, usual);
        const isAccepted = this.#lines && isIgnored(finding.code, finding.source, finding.task, this.#lines);
        const findings = sorted[isAccepted ? 'off' : (severities.get(finding.code) ?? usual)];
        const earlier: Finding | undefined = findings.get(identityOf(finding));
        findings.set(identityOf(finding), earlier ? merged(earlier, finding) : finding);
      }
    }
    for (const identity of sorted.error.keys()) sorted.warning.delete(identity);
    return {
      findings: byPlace(sorted.error.values()),
      warnings: byPlace(sorted.warning.values()),
      ignored: sorted.off.size,
    };
  }

  #findingOf({ fault, task, playbook, hosts, isConditional }: Group, usual: Severity): Finding {
    const lines = this.#lines;
    const tracked = (source: Source | undefined): Source | undefined => source && (lines?.tracked(source) ?? source);
    const { code, message, hint, subject } = fault;
    const source = tracked(fault.source);
    const isOfWholeFile = usual === 'warning' && subject === undefined && hosts.size === 0;
    const chain = fault.chain?.map((link) => ({ ...link, source: tracked(link.source) }));
    return {
      ...{ code, message, source, hint, subject, chain },
      ...(!isOfWholeFile && lines && locate({ source, subject }, lines)),
      ...{ hosts: [...hosts], task: tracked(task), playbook, conditional: isConditional || undefined },
    };
  }
}

function merged(first: Finding, other: Finding): Finding {
  const hosts = [...new Set([...first.hosts, ...other.hosts])];
  return { ...first, hosts, task: first.task ?? other.task, conditional: first.conditional && other.conditional };
}
