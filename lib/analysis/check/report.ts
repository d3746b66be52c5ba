import type { Diagnostic, Source } from '../../diagnostics/diagnostic.js';
import type { VarforgeError } from '../../diagnostics/errors.js';
import type { Project } from '../../project/project.js';
import type { AwaitedKind, CheckSummary, Finding } from '../responses.js';
import { Excerpts } from './excerpt.js';

export interface Sighting {
  readonly host?: string | undefined;
  readonly task?: Source | undefined;
  readonly isConditional?: boolean | undefined;
}

interface Group {
  readonly fault: VarforgeError;
  task: Source | undefined;
  readonly hosts: Set<string>;
  isConditional: boolean;
}

/** Equal faults, grouped over hosts. */
class FaultList {
  readonly #groups = new Map<string, Group>();

  constructor(private readonly excerpts: Excerpts | undefined) {}

  add(fault: VarforgeError, { host, task, isConditional = false }: Sighting = {}): void {
    const key = `${fault.code} ${fault.source} ${fault.message}`;
    const group = this.#groups.get(key) ?? { fault, task, hosts: new Set(), isConditional };
    this.#groups.set(key, group);
    group.task ??= task;
    if (host !== undefined) group.hosts.add(host);
    group.isConditional &&= isConditional;
  }

  /** By file and line. */
  list(): Finding[] {
    const findings = Array.from(this.#groups.values(), ({ fault, task, hosts, isConditional }): Finding => {
      const diagnostic = fault.toDiagnostic();
      const place = this.excerpts?.locate(diagnostic);
      return { ...diagnostic, ...place, hosts: [...hosts], task, conditional: isConditional || undefined };
    });
    return findings.sort((one, other) => (one.source ?? '').localeCompare(other.source ?? '', 'en', { numeric: true }));
  }
}

/** All that one check has found so far. */
export class Report {
  readonly findings: FaultList;
  readonly warnings: FaultList;
  readonly hosts = new Set<string>();
  readonly #counts: Pick<CheckSummary, 'checked' | 'deferred' | 'deferredBy'> = {
    checked: 0,
    deferred: 0,
    deferredBy: {},
  };

  /** @param project Absent where it could not be opened. */
  constructor(project: Project | undefined) {
    const excerpts = project && new Excerpts(project);
    this.findings = new FaultList(excerpts);
    this.warnings = new FaultList(excerpts);
  }

  /** Counts one payload or variable. */
  count(needs: readonly { kind: AwaitedKind }[]): void {
    const counts = this.#counts;
    counts.checked++;
    if (needs.length === 0) return;
    counts.deferred++;
    for (const kind of new Set(needs.map((need) => need.kind)))
      counts.deferredBy[kind] = (counts.deferredBy[kind] ?? 0) + 1;
  }

  /** @param others Warnings from loading the project. */
  finish(others: readonly Diagnostic[]): { findings: Finding[]; warnings: Finding[]; summary: CheckSummary } {
    const findings = this.findings.list();
    const warnings = [...this.warnings.list(), ...others.map((warning) => ({ ...warning, hosts: [] }))];
    const summary = { hosts: this.hosts.size, findings: findings.length, warnings: warnings.length, ...this.#counts };
    return { findings, warnings, summary };
  }
}
