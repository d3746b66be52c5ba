import type {
  Change,
  CheckSummary,
  DiffSummary,
  Explanation,
  Finding,
  Regrouping,
  Uncompared,
} from '../../analysis/responses.js';
import type { Diagnostic, Source } from '../../diagnostics/diagnostic.js';
import type { Need } from '../../diagnostics/unknown.js';
import type { SourceReport } from '../../facts/source-report.js';
import type { HostRecap } from '../../tasks/recap.js';
import type { RunProgress } from './run-responses.js';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** The fields that any response may end with. */
export interface Trailer {
  /** Present if they were used, so that a caller can repeat them. */
  now?: string;
  seed?: string | number;
  /** When the oldest of the cached facts that the answer used was observed. */
  oldestFact?: { updatedAt: string; ageSeconds: number };
  warnings?: Diagnostic[];
}

export interface HostVariables<V = Json> {
  vars: Record<string, V>;
  errors: Record<string, Diagnostic>;
  deferred: Record<string, Need[]>;
  /** What is known of each deferred variable. */
  previews: Record<string, V>;
  /** The sources that could not be opened, and that may define variables which are not listed. */
  unopened?: Need[];
}

/** Where the delegate's name cannot be told, there is only its `error` or the needs that defer it. */
export type Delegated<V = Json> = (HostVariables<V> & { host: string }) | { error: Diagnostic } | { deferred: Need[] };

export type Rendered<V = Json> =
  { value: V } | { error: Diagnostic } | { omitted: true } | { deferred: Need[]; preview?: V };

export interface Payload<V = Json> {
  id: string;
  step: number;
  host: string;
  name: string;
  source: Source;
  item?: V;
  status: 'ready' | 'skipped' | 'failed' | 'deferred';
  action: string;
  local?: true;
  args?: Record<string, V>;
  content?: string;
  environment?: Record<string, V>;
  delegateTo?: string;
  connection?: { type: string; address?: string; port?: number | string; user?: string };
  become?: { method: string; user: string };
  targetVars?: Record<string, V>;
  options?: Record<string, V>;
  error?: Diagnostic;
  needs?: Need[];
  /** Set where a secret is shown as `<secret>`. */
  masked?: true;
  preview?: PreviewedPayload<V>;
}

/** A deferred or masked payload with everything known filled in, and the Jinja that was written for the rest. */
export interface PreviewedPayload<V = Json>
  extends Pick<
    Payload<V>,
    'args' | 'content' | 'environment' | 'item' | 'connection' | 'become' | 'targetVars' | 'error'
  > {
  skipped?: true;
  /** The list of a loop whose items are not known. */
  loop?: V;
  /** The conditions that cannot be judged. */
  when?: string[];
}

export interface FactTimes {
  updatedAt: string;
  expiresAt: string;
}

export interface ListedFacts extends FactTimes {
  /** The ages of the newest and the oldest fact. */
  ageSeconds: number;
  oldestSeconds: number;
  expired: boolean;
  /** The inventory files of the machines that have this name. */
  inventories?: string[];
}

/** What each operation answers, less its trailer. `V` is how the values of variables are held. */
export interface Responses<V = Json> {
  inventory: { hosts: string[]; groups: Record<string, string[]>; children: Record<string, string[]> };
  vars: { hosts: Record<string, HostVariables<V> & { delegated?: Delegated<V> }> };
  render: { hosts: Record<string, Rendered<V>[]> };
  plan: { payloads: Payload<V>[]; complete: boolean; hosts: Record<string, HostRecap>; revision: string };
  explain: { hosts: Record<string, Explanation<V>> };
  check: { findings: Finding[]; warnings: Finding[]; summary: CheckSummary };
  diff: { changes: Change<V>[]; uncompared: Uncompared[]; regrouped: Regrouping[]; summary: DiffSummary };
  'run.start': RunProgress<V>;
  'run.next': RunProgress<V>;
  'run.get': RunProgress<V>;
  'run.file': { base64: string };
  'facts.set': { hosts: Record<string, FactTimes> };
  'facts.get': { hosts: Record<string, FactTimes & { facts: Record<string, V>; withheld?: string[] }> };
  'facts.delete': { hosts: Record<string, FactTimes & { facts?: Record<string, V>; withheld?: string[] }> };
  'facts.list': { hosts: Record<string, ListedFacts> };
  'facts.refresh': { sources: Record<string, SourceReport>; running?: true };
}

export type ResponseOf<Op extends keyof Responses, V = Json> = Responses<V>[Op] & Omit<Trailer, keyof Responses[Op]>;
