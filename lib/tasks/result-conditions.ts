import { checkLimit } from '../diagnostics/budget.js';
import type { VarforgeError } from '../diagnostics/errors.js';
import { mergeNeeds, type Need, NO_NEEDS } from '../diagnostics/unknown.js';
import { withoutSecrets } from '../eval/finalize.js';
import { Layer } from '../eval/layers.js';
import { Unknown } from '../formats/source-values.js';
import { writtenList } from '../project/playbook/shapes.js';
import { Dict } from '../python/dict.js';
import { isTruthy } from '../python/protocols.js';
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
  /** Where `failed_when` was judged: whether it is known to hold. It has the last word (failed-when-has-the-last-word). */
  readonly failedWhen?: boolean | undefined;
  readonly changed: Maybe;
  /** A fault in one of those conditions. */
  readonly fault?: VarforgeError | undefined;
  /** In a live run: the seconds after which the task is tried again. */
  readonly retryAfter?: number | undefined;
}

export function says(result: Dict, key: string): boolean {
  return isTruthy(withoutSecrets(result.get(key) ?? false));
}

/** False for a result that is not known. */
export function reports({ result }: Pick<JudgedResult, 'result'>, key: string): boolean {
  return !(result instanceof Unknown) && says(result, key);
}

function withDefaults(given: Dict): Dict {
  const result = given.copy();
  const rc = result.get('rc');
  if (!result.has('failed') && !says(result, 'unreachable'))
    result.set('failed', rc !== undefined && rc !== 0n && rc !== '0');
  return result.has('changed') ? result : result.set('changed', false);
}

function delayOf(draft: Draft): number {
  const seconds = asNumber(withoutSecrets(settingOf(draft, 'delay') ?? DEFAULT_DELAY_SECONDS), 'delay');
  return seconds < 0 ? 1 : seconds;
}

class Judge {
  needs: readonly Need[];
  fault: VarforgeError | undefined;

  constructor(
    private readonly draft: Draft,
    public result: Dict | Unknown,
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
    if (conditions.length === 0 || (this.fault && keyword !== 'until')) return undefined;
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
    if (!fault) return true;
    this.fault = fault;
    // Only a fault in `until` ends the attempts (retries-after-a-faulty-condition).
    if (keyword !== 'until') {
      this.set(`${keyword}_result`, fault.message);
      this.set('failed', true);
      return undefined;
    }
    if (!(this.result instanceof Unknown))
      this.result = Dict.of({ msg: `Task failed: ${fault.message}`, changed: false });
    return true;
  }
}

function retriesOf(draft: Draft): bigint {
  const { task } = draft;
  const given = task.inherited.settings.has('retries') ? draft.field(() => settingOf(draft, 'retries')) : undefined;
  const retries =
    (given as bigint | undefined) ?? (writtenList(task.mapping, 'until').length > 0 ? DEFAULT_RETRIES : 0n);
  checkLimit('hostTasks', retries);
  return retries;
}

export function hasConditions({ task: { mapping } }: Draft): boolean {
  return mapping.has('changed_when') || mapping.has('failed_when') || mapping.has('until') || mapping.has('retries');
}

interface Attempt {
  readonly judge: Judge;
  readonly failed: boolean;
  readonly failedWhen: boolean | undefined;
  readonly changed: Maybe;
  /** Whether Ansible would try again, if it had retries left. */
  readonly isWanting: boolean;
}

/** A fault in `failed_when` counts as its holding. After one in another condition, it has no say. */
function faultAsVerdict({ result }: Judge): true | undefined {
  return result instanceof Unknown || result.has('failed_when_result') || undefined;
}

/** @param number Absent for a task that is never retried. Its conditions see it (attempts-in-result-conditions). */
function judgeAttempt(given: Dict | Unknown, draft: Draft, number: bigint | undefined): Attempt {
  const judge = new Judge(draft, given instanceof Unknown ? given : withDefaults(given));
  const { result } = judge;
  const reported = (key: string): boolean => reports({ result }, key);
  const isRetried = number !== undefined && !reported('unreachable');
  const isJudged = !reported('skipped') && !reported('unreachable');
  if (isRetried) judge.set('attempts', number);

  const changedWhen = isJudged ? judge.holds('changed_when') : undefined;
  if (typeof changedWhen === 'boolean') judge.set('changed', changedWhen);
  const failedWhen = isJudged ? judge.holds('failed_when') : undefined;
  if (typeof failedWhen === 'boolean') for (const key of ['failed', 'failed_when_result']) judge.set(key, failedWhen);
  const failed = judge.fault !== undefined || (failedWhen === undefined ? reported('failed') : failedWhen === true);
  const isDone = !isRetried || (judge.holds('until') ?? !failed) !== false;
  return {
    judge,
    failed: failed || judge.fault !== undefined,
    failedWhen: judge.fault ? faultAsVerdict(judge) : failedWhen === undefined ? undefined : failedWhen === true,
    changed:
      judge.result !== result
        ? false
        : (changedWhen ?? (result instanceof Unknown ? result.needs : reported('changed'))),
    isWanting: !isDone,
  };
}

/**
 * @param given Finalized.
 * @param liveAttempt Without it, each attempt is taken to give the same result.
 */
export function judgeResult(given: Dict | Unknown, draft: Draft, liveAttempt?: number): JudgedResult {
  draft.scope.place.session.asker?.taskHasRun();
  if (given instanceof Unknown && !hasConditions(draft)) return { result: given, failed: false, changed: given.needs };
  const retries = retriesOf(draft);
  let number = BigInt(liveAttempt ?? 1);
  let last = judgeAttempt(given, draft, retries > 0n ? number : undefined);
  while (liveAttempt === undefined && last.isWanting && number <= retries) last = judgeAttempt(given, draft, ++number);

  const { judge, failedWhen, changed, isWanting } = last;
  const retryAfter = isWanting && number <= retries ? draft.field(() => delayOf(draft)) : undefined;
  const isExhausted = isWanting && retryAfter === undefined;
  if (isExhausted) judge.set('attempts', retries);
  const failed = last.failed || isExhausted;
  if (failed) markFailed(judge);
  const result = judge.needs.length > 0 ? new Unknown(judge.needs) : judge.result;
  return { result, failed, failedWhen, changed, fault: judge.fault, retryAfter };
}

/**
 * Once the inventory has changed, `changed_when` and `failed_when` are judged again. That changes the result, but no
 * longer whether the task fails its host (inventory-changes-judged-late).
 */
export function judgedAgain(early: JudgedResult, changed: Value, draft: Draft): JudgedResult {
  if (early.result instanceof Unknown) return early;
  const late = judgeAttempt(early.result.copy().set('changed', changed), draft, undefined);
  const { needs, result } = late.judge;
  return { ...early, result: needs.length > 0 ? new Unknown(needs) : result, changed: late.changed };
}

function markFailed(judge: Judge): void {
  judge.set('failed', true);
  if (judge.result instanceof Unknown) return;
  if (!judge.result.has('msg')) judge.set('msg', 'Task failed: Action failed: Unknown error.');
  if (!judge.result.has('exception')) judge.set('exception', '(traceback unavailable)');
}
