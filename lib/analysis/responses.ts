// What explain, check and diff answer. The library exports these types, so they draw on none of the engine's.
import type { Diagnostic, DiagnosticCode, Source } from '../diagnostics/diagnostic.js';
import type { FindingCode } from '../diagnostics/finding-codes.js';
import type { Need } from '../diagnostics/unknown.js';

/** @typeParam V How a variable's value is held. */
export interface ExplainedDefinition<V> {
  layer: string;
  source?: Source | undefined;
  /** As written. Absent for what no file spells, such as facts and magic variables. */
  raw?: V | undefined;
}

export interface Explanation<V> {
  value?: V;
  error?: Diagnostic;
  deferred?: readonly Need[];
  preview?: V;
  omitted?: true;
  /** The winner first. */
  definitions: ExplainedDefinition<V>[];
  /** For a fact from the cache. */
  updatedAt?: string;
  ageSeconds?: number;
  /** What the winner read, by how a template would spell it. */
  uses: Record<string, Explanation<V>>;
  /** Set where `uses` leaves something out. */
  truncated?: true;
}

export interface Excerpt {
  text: string;
  /** Where the fault starts in `text`, in UTF-16 units from 1. */
  column: number;
  length: number;
}

export interface Finding extends Omit<Diagnostic, 'code'> {
  code: DiagnosticCode | FindingCode;
  /** Empty where the fault stops the whole run. */
  hosts: string[];
  /** The first task that met it. */
  task?: Source | undefined;
  /** Where several are checked: the first playbook that met it. */
  playbook?: string | undefined;
  /** Set where something that only a real run can tell decides whether the task runs. */
  conditional?: true | undefined;
  excerpt?: Excerpt | undefined;
}

/** `play` is a variable that only a play or a role defines. */
export type AwaitedKind = Need['kind'] | 'play';

export interface CheckSummary {
  /** What was checked. `inventory` is absent where the request or ansible.cfg gives it. */
  targets: { playbook?: string | undefined; inventory?: readonly string[] | undefined }[];
  hosts: number;
  /** Payloads, or variables where there is no playbook. */
  checked: number;
  findings: number;
  warnings: number;
  /** Findings and warnings that a comment or varforge.yml accepts. */
  ignored: number;
  /** With `since`: those that the base had too. */
  old?: number | undefined;
  /** How many of those checked wait for something that only a real run can tell. */
  deferred: number;
  /** The same, by what they wait for. One may wait for several kinds. */
  deferredBy: Partial<Record<AwaitedKind, number>>;
}

/** A line that differs between the two sides. */
export interface Cause {
  source: Source;
  /** The variable that the line defines. */
  variable?: string | undefined;
  /** Set where the line is gone, so that `source` is its place in the base. */
  removed?: true | undefined;
}

/** @typeParam V How a value is held. */
export interface Change<V> {
  /** `order` is of tasks or plays. `flow` is a keyword that steers the run, a `meta` task or a key of ansible.cfg. */
  kind: 'var' | 'payload' | 'host' | 'order' | 'flow';
  /** The variable's, the task's, the host's or the keyword's. */
  name: string;
  hosts: string[];
  /** Where several are compared: the first playbook that has the change. */
  playbook?: string | undefined;
  /** The variable's winning definition, or the task. For what is gone, its place in the base. */
  source?: Source | undefined;
  /** Absent where that side has no such thing, or cannot compute it. */
  before?: V | undefined;
  after?: V | undefined;
  /** For a variable that cannot be computed: what is known of it. A payload has its own `preview`. */
  beforePreview?: V | undefined;
  afterPreview?: V | undefined;
  /** The known values that go into a hole of the preview and that changed, by how the template spells them. */
  operands?: { before: V; after: V } | undefined;
  beforeError?: Diagnostic | undefined;
  afterError?: Diagnostic | undefined;
  /** The kinds of need that defer it. */
  beforeDeferred?: Need['kind'][] | undefined;
  afterDeferred?: Need['kind'][] | undefined;
  /** Neither side can be computed in full, but something that goes into it has changed. */
  uncertain?: true | undefined;
  /** Either side holds a secret. */
  secret?: true | undefined;
  /** For a rendered file: a unified diff. */
  diff?: string | undefined;
  /** As traced for the first of `hosts`. */
  causes: Cause[];
}

/** A changed thing that may reach a host, and whose effect cannot be shown. */
export interface Uncompared {
  reason: string;
  path?: string | undefined;
  /** Absent where it is not known which. */
  hosts?: string[] | undefined;
}

export interface DiffSummary {
  /** The playbooks whose payloads were compared. */
  compared: CheckSummary['targets'];
  /** Those that read nothing that changed. */
  unreached: CheckSummary['targets'];
}

/** Hosts that both sides have, and that joined or left one group. */
export interface Regrouping {
  group: string;
  joined: string[];
  left: string[];
}
