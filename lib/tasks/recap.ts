import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { mergeAllNeeds, type Need } from '../diagnostics/unknown.js';
import { MASK } from '../eval/encode.js';
import { holdsSecret, withoutSecrets } from '../eval/finalize.js';
import { Unknown } from '../formats/source-values.js';
import { isInclude } from '../project/playbook/task.js';
import type { Dict } from '../python/dict.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';
import { certainFlag, flagAsWritten } from './fields/keywords.js';
import { hasNoLog } from './fields/no-log.js';
import { lastFailure, type Outcome } from './outcome.js';
import { type Maybe, reports } from './result-conditions.js';
import type { Step } from './run.js';
import type { TaskOutcome } from './task.js';

const LONGEST_MESSAGE = 300;

/** One line of Ansible's `PLAY RECAP`. */
export interface HostRecap {
  ok: number;
  changed: number;
  failed: number;
  unreachable: number;
  skipped: number;
  rescued: number;
  ignored: number;
  /** Why it last failed, or could not be reached. */
  error?: Diagnostic;
}

/** How a task went wrong for one host, if it did. */
export interface Mishap {
  readonly kind: 'failed' | 'unreachable';
  readonly outcome: Outcome;
  /** Set unless it is known to count. */
  readonly isIgnored: boolean;
  /** What it would take to know whether it is ignored. */
  readonly needs: readonly Need[];
}

function isLost(outcome: Outcome): boolean {
  return reports(outcome, 'unreachable');
}

function ignoresErrors({ invocation: { draft, failsEarly } }: Outcome): Maybe {
  return failsEarly ? flagAsWritten(draft.task, 'ignore_errors') === true : certainFlag(draft, 'ignore_errors');
}

/** It is ignored only if every item that it befell says so. */
function mishapFrom(kind: Mishap['kind'], outcome: Outcome, ignores: readonly Maybe[]): Mishap {
  const isIgnored = !ignores.includes(false);
  const needs = mergeAllNeeds(isIgnored ? ignores.filter((each) => typeof each !== 'boolean') : []);
  return { kind, outcome, isIgnored, needs };
}

/** A loop in which one item fails and another loses its host has failed. */
export function mishapOf({ invocations }: TaskOutcome): Mishap | undefined {
  const last = lastFailure(invocations);
  if (last) return mishapFrom('failed', last, invocations.filter(({ failed }) => failed).map(ignoresErrors));
  const lost = invocations.find(isLost);
  if (!lost) return undefined;
  const ignores = invocations
    .filter(isLost)
    .map(({ invocation }) => certainFlag(invocation.draft, 'ignore_unreachable'));
  return mishapFrom('unreachable', lost, ignores);
}

function reasonIn(result: Dict): Value | undefined {
  const said = ['msg', 'stderr'].map((key) => result.get(key)).find((text) => text !== undefined && text !== '');
  return said ?? (result.has('attempts') ? 'the task has used up its retries' : undefined);
}

function errorOf({ kind, outcome: { invocation, result, fault } }: Mishap): Diagnostic {
  const { draft, payload } = invocation;
  const own = fault ?? payload.faults[0];
  const said = own?.message ?? (result instanceof Unknown ? undefined : reasonIn(result)) ?? `the result says ${kind}`;
  // As in Ansible's own output, `no_log` holds even for a caller who may see secrets.
  if (hasNoLog(draft) || (holdsSecret(said) && !draft.scope.place.session.reveal))
    return { code: own?.code ?? 'failed', message: MASK, source: payload.source };
  const message = toText(withoutSecrets(said)).slice(0, LONGEST_MESSAGE);
  return (own ?? new VarforgeError('failed', message)).locatedAt(payload.source).toDiagnostic();
}

/** Counts tasks as Ansible does. A task without a result counts as `ok`, and a deferred one not at all. */
export class Recap {
  readonly hosts = new Map<string, HostRecap>();

  count({ task, isRescued }: Step, host: string, { invocations }: TaskOutcome, mishap: Mishap | undefined): void {
    if (
      mishap ? mishap.needs.length > 0 : invocations.some(({ invocation }) => invocation.payload.status === 'deferred')
    )
      return;
    const line = this.#lineOf(host);
    if (mishap && !mishap.isIgnored) {
      if (mishap.kind === 'failed' && isRescued) line.rescued++;
      else this.#fail(line, mishap.kind, errorOf(mishap));
    } else if (
      !mishap &&
      invocations.every((each) => each.invocation.refutedBy !== undefined || reports(each, 'skipped'))
    ) {
      line.skipped++;
    } else if (mishap || !isInclude(task.action.name)) {
      line.ok++;
      if (mishap) line.ignored++;
      if (mishap?.kind !== 'unreachable' && invocations.some(({ changed }) => changed === true)) line.changed++;
    }
  }

  /** An include counts once for each file or role that it brings. One that is missing is a failure, even in a rescue. */
  countInclusion(host: string, fault: VarforgeError | undefined): void {
    const line = this.#lineOf(host);
    if (fault) this.#fail(line, 'failed', fault.toDiagnostic());
    else line.ok++;
  }

  #fail(line: HostRecap, kind: Mishap['kind'], error: Diagnostic): void {
    line[kind]++;
    line.error = error;
  }

  #lineOf(host: string): HostRecap {
    let line = this.hosts.get(host);
    if (!line) {
      line = { ok: 0, changed: 0, failed: 0, unreachable: 0, skipped: 0, rescued: 0, ignored: 0 };
      this.hosts.set(host, line);
    }
    return line;
  }
}
