import { constants } from 'node:buffer';
import { Signal, VarforgeError } from './errors.js';
import { DEFAULT_LIMITS, type LimitName, type Limits, limitExceeded } from './limits.js';
import { memoryShortage } from './memory.js';

/** A runaway template spoils only its own value, but every host would pay for it again. */
const TOLERATED_OVERRUNS = 2;
const STEPS_BETWEEN_CLOCK_READS = 20_000;
/** Whatever checks a limit is about to take memory. */
const STEPS_OF_A_CHECK = 10;
const MILLISECONDS_BETWEEN_MEMORY_READS = 2;

/** Ends the whole request. It is no `VarforgeError`, so that no single variable or task can absorb it. */
export class RequestAborted extends Signal {
  constructor(readonly reason: VarforgeError) {
    super(reason.message);
  }
}

/** The work that one request may do. */
export class Budget {
  steps = 0;
  depth = 0;
  stepsToClockRead = 0;
  overruns = 0;

  /** Times are epoch milliseconds. */
  constructor(
    readonly limits: Limits = DEFAULT_LIMITS,
    readonly deadline: number = Number.POSITIVE_INFINITY,
    readonly startedAt: number = Date.now(),
  ) {}
}

// Evaluation is synchronous, so one budget is in force at a time and operators need not pass it along.
let current = new Budget(DEFAULT_LIMITS, Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY);
let memoryReadAt = 0;

/** `work` must be synchronous. */
export function withBudget<T>(budget: Budget, work: () => T): T {
  const outer = current;
  current = budget;
  try {
    return work();
  } finally {
    current = outer;
  }
}

export function currentLimits(): Limits {
  return current.limits;
}

/** Call it before allocating. */
export function checkLimit(name: LimitName, amount: number | bigint): void {
  if (amount > current.limits[name]) throw limitExceeded(name, current.limits);
  pace(STEPS_OF_A_CHECK);
}

/** The error for a limit that took real time to reach. */
export function overrun(name: LimitName): Error {
  const error = limitExceeded(name, current.limits);
  return ++current.overruns > TOLERATED_OVERRUNS ? new RequestAborted(error) : error;
}

/** Starts the step count of one variable, template or task. */
export function beginEvaluation(): void {
  current.steps = 0;
  current.depth = 0;
  spend(1);
}

/** A step is about one loop turn, call or list member. */
export function spend(steps: number): void {
  const budget = current;
  budget.steps += steps;
  budget.stepsToClockRead -= steps;
  if (budget.steps > budget.limits.steps) throw overrun('steps');
  if (budget.stepsToClockRead < 0) checkDeadline();
}

/** Work that is no part of an evaluation, such as parsing, also has to keep an eye on the time and the memory. */
export function pace(steps: number): void {
  current.stepsToClockRead -= steps;
  if (current.stepsToClockRead < 0) checkDeadline();
}

/** @param coming Bytes that are about to be taken from the heap. */
export function checkMemory(coming = 0): void {
  const shortage = memoryShortage(coming);
  if (shortage) throw new RequestAborted(shortage);
}

/** Call it before decoding bytes of any number. Their text may take two bytes a character, and is then parsed. */
export function checkRoomForText(bytes: number, what: string): void {
  if (bytes > constants.MAX_STRING_LENGTH) {
    const hint = 'Ask for less at a time, with `hosts` or `shard`.';
    throw new VarforgeError('limit', `${what} is longer than the longest text that Node can hold`, { hint });
  }
  checkMemory(3 * bytes);
}

/** Ends a request that is out of time or of memory. */
export function checkDeadline(): void {
  const { limits, startedAt, deadline } = current;
  current.stepsToClockRead = STEPS_BETWEEN_CLOCK_READS;
  const now = Date.now();
  if (Math.abs(now - memoryReadAt) >= MILLISECONDS_BETWEEN_MEMORY_READS) {
    memoryReadAt = now;
    checkMemory();
  }
  if (now - startedAt > limits.requestSeconds * 1000) throw new RequestAborted(limitExceeded('requestSeconds', limits));
  if (now <= deadline) return;
  throw new RequestAborted(
    new VarforgeError('limit', 'the request would not finish before its deadline', {
      hint: 'Ask for fewer hosts with `hosts`, or split the request with `shard`.',
    }),
  );
}

/** Runs `work` one level deeper, so that endless recursion ends in a diagnostic and not in a stack overflow. */
export function nested<T>(work: () => T): T {
  const budget = descend();
  try {
    return work();
  } finally {
    budget.depth--;
  }
}

/** As `nested`, where a closure costs too much. The caller lowers the budget's `depth` again. */
export function descend(): Budget {
  const budget = current;
  if (budget.depth >= budget.limits.nesting) throw limitExceeded('nesting', budget.limits);
  budget.depth++;
  return budget;
}
