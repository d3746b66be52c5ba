import { checkLimit } from '../diagnostics/budget.js';
import type { VarforgeError } from '../diagnostics/errors.js';
import { mergeNeeds, type Need, NO_NEEDS } from '../diagnostics/unknown.js';
import { withoutSecrets } from '../eval/finalize.js';
import { Layer } from '../eval/layers.js';
import { Unknown } from '../formats/source-values.js';
import { writtenList } from '../project/playbook/shapes.js';
import type { Dict } from '../python/dict.js';
import { isTruthy } from '../python/protocols.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';
import { Draft } from './draft.js';
import { judgeConditions } from './fields/conditions.js';
import { asNumber, settingOf } from './fields/keywords.js';

const DEFAULT_RETRIES = 3n;
const DEFAULT_DELAY_SECONDS = 5;

/** True, false, or what it would take to know. */
export type Maybe = boolean | readonly Need[];

/** How a task ended for one host and item, after `changed_when`, `failed_when` and `until`. */
export interface JudgedResult {
  readonly result: Dict | Unknown;
  /** A task is taken to succeed unless it is known to fail. */
  readonly failed: boolean;
  readonly changed: Maybe;
  /** A fault in one of those conditions. */
  readonly fault?: VarforgeError | undefined;
  /** In a live run: the seconds after which the task is tried again. */
  readonly retryAfter?: number | undefined;
}

export function says(result: Dict, key: string): boolean {
  return isTruthy(withoutSecrets(result.get(key) ?? false));
}

function withDefaults(given: Dict): Dict {
  const result = given.copy();
  const rc = result.get('rc');
  if (!result.has('failed')) result.set('failed', rc !== undefined && rc !== 0n && rc !== '0');
  return result.has('changed') ? result : result.set('changed', false);
}

function delayOf(draft: Draft): number {
  const seconds = asNumber(withoutSecrets(settingOf(draft, 'delay') ?? DEFAULT_DELAY_SECONDS), 'delay');
  return seconds < 0 ? 1 : seconds;
}

class Judge {
  needs: readonly Need[];
  fault: VarforgeError | undefined;
  retryAfter: number | undefined;

  constructor(
    private readonly draft: Draft,
    readonly result: Dict | Unknown,
  ) {
    this.needs = result instanceof Unknown ? result.needs : NO_NEEDS;
  }

  set(key: string, value: Value): void {
    if (!(this.result instanceof Unknown)) this.result.set(key, value);
  }

  /** `undefined` where the task does not have the keyword. */
  holds(keyword: string): Maybe | undefined {
    const { task, scope } = this.draft;
    const conditions = writtenList(task.mapping, keyword);
    if (conditions.length === 0 || this.fault) return undefined;
    const raw =
      this.result instanceof Unknown
        ? this.result
        : this.needs.length > 0
          ? new Unknown(this.needs)
          : this.result.copy();
    const registered = new Map(task.register === undefined ? [] : [[task.register, { raw, isData: true }]]);
    const { refutedBy, needs, fault } = judgeConditions(
      conditions,
      new Draft(task, scope.with(new Layer('local', registered))),
    );
    if (refutedBy !== undefined) return false;
    this.needs = mergeNeeds(this.needs, needs);
    if (needs.length > 0) return needs;
    this.fault = fault;
    return fault ? undefined : true;
  }

  /** Whether the retries run out. Without `liveAttempt`, each attempt is taken to give the same result. */
  exhaustsRetries(failed: boolean, liveAttempt: number | undefined): boolean {
    const { task } = this.draft;
    const hasUntil = writtenList(task.mapping, 'until').length > 0;
    const given = task.inherited.settings.has('retries')
      ? this.draft.field(() => settingOf(this.draft, 'retries'))
      : undefined;
    const retries = (given as bigint | undefined) ?? (hasUntil ? DEFAULT_RETRIES : 0n);
    if (retries <= 0n) return false;
    checkLimit('hostTasks', retries);
    const readsAttempts = writtenList(task.mapping, 'until').some(({ value }) => /attempts/.test(toText(value)));
    const last = BigInt(liveAttempt ?? (readsAttempts ? retries + 1n : 1n));
    for (let attempt = BigInt(liveAttempt ?? 1); attempt <= last; attempt++) {
      this.set('attempts', attempt);
      if ((hasUntil ? this.holds('until') : !failed) !== false) return false;
    }
    if (liveAttempt !== undefined && liveAttempt <= retries) {
      this.retryAfter = this.draft.field(() => delayOf(this.draft));
      if (this.retryAfter !== undefined) return false;
    }
    this.set('attempts', retries);
    return true;
  }
}

export function hasConditions({ task: { mapping } }: Draft): boolean {
  return mapping.has('changed_when') || mapping.has('failed_when') || mapping.has('until') || mapping.has('retries');
}

/** @param given Finalized. */
export function judgeResult(given: Dict | Unknown, draft: Draft, liveAttempt?: number): JudgedResult {
  draft.scope.place.session.asker?.taskHasRun();
  if (given instanceof Unknown && !hasConditions(draft)) return { result: given, failed: false, changed: given.needs };
  const judge = new Judge(draft, given instanceof Unknown ? given : withDefaults(given));
  const { result } = judge;
  const reported = (key: string): boolean => !(result instanceof Unknown) && says(result, key);
  const isJudged = !reported('skipped') && !reported('unreachable');

  const changedWhen = isJudged ? judge.holds('changed_when') : undefined;
  if (typeof changedWhen === 'boolean') judge.set('changed', changedWhen);
  const failedWhen = isJudged ? judge.holds('failed_when') : undefined;
  if (typeof failedWhen === 'boolean') for (const key of ['failed', 'failed_when_result']) judge.set(key, failedWhen);
  let failed = failedWhen === undefined ? reported('failed') : failedWhen === true;
  failed = (isJudged && judge.exhaustsRetries(failed, liveAttempt)) || failed || judge.fault !== undefined;
  if (failed) markFailed(judge);
  return {
    result: judge.needs.length > 0 ? new Unknown(judge.needs) : result,
    failed,
    changed: changedWhen ?? (result instanceof Unknown ? result.needs : reported('changed')),
    fault: judge.fault,
    retryAfter: judge.retryAfter,
  };
}

function markFailed(judge: Judge): void {
  judge.set('failed', true);
  if (judge.result instanceof Unknown) return;
  if (!judge.result.has('msg')) judge.set('msg', 'Task failed: Action failed: Unknown error.');
  if (!judge.result.has('exception')) judge.set('exception', '(traceback unavailable)');
}
