import { RequestAborted } from '../../diagnostics/budget.js';
import type { DiagnosticCode } from '../../diagnostics/diagnostic.js';
import type { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { Unknown } from '../../formats/source-values.js';
import type { Project } from '../../project/project.js';
import type { Dict } from '../../python/dict.js';
import { Invocation, type InvocationOptions, invocationId } from '../invocation.js';
import type { Outcome } from '../outcome.js';
import { perform } from '../perform.js';
import type { Facets, Results } from '../results.js';
import type { Step, Walk } from '../run.js';
import { type Handout, handoutOf, isForExecutor } from './handout.js';
import { Blocked, type Occasion, type Questions } from './questions.js';
import { Shipments } from './shipments.js';

/** What one host is waiting for. */
export interface Wait {
  /** By id, in running order. */
  readonly handouts: Map<string, Handout>;
  needs: readonly (Need & { delaySeconds?: number })[];
  /** Ansible could go on here, and Varforge cannot. */
  fault: VarforgeError | undefined;
  /** The answers that the host has had for this task. */
  readonly keysRead: Set<string>;
}

/** Another call may not meet these, so they must not decide anything: a wrong password must not start a rescue. */
const FAULTS_OF_THE_CALL: readonly DiagnosticCode[] = ['vault', 'limit', 'unavailable', 'conflict'];
const FAULTS_OF_VARFORGE: readonly DiagnosticCode[] = ['unsupported', 'forbidden'];

export function abortIfOfTheCall(fault: VarforgeError): void {
  if (FAULTS_OF_THE_CALL.includes(fault.code)) throw new RequestAborted(fault);
}

/** Hands out a walk's payloads, and holds each host back until it has its results and answers. */
export class LiveRun implements Results {
  readonly shipments: Shipments;
  /** The hosts that have not finished the current task, in the play's order. */
  readonly waits = new Map<string, Wait>();
  /** The host of each payload that has been handed out and has no result. */
  readonly #awaited = new Map<string, string>();
  /** Those that have come and that the walk has not reached. */
  readonly #results = new Map<string, Dict>();
  readonly #woken = new Set<string>();
  /** The seconds that each host must wait before its next payload or lookup. */
  readonly #delays = new Map<string, number>();

  constructor(
    project: Project,
    private readonly questions: Questions,
  ) {
    this.shipments = new Shipments(project);
  }

  awaits(id: string): boolean {
    return this.#awaited.has(id);
  }

  receive(id: string, result: Dict): void {
    const host = this.#awaited.get(id) as string;
    this.#awaited.delete(id);
    this.waits.get(host)?.handouts.delete(id);
    this.#results.set(id, result);
    this.#woken.add(host);
  }

  /** Says that answers have come. */
  reconsider(): void {
    for (const [host, { needs }] of this.waits) if (needs.length > 0) this.#woken.add(host);
  }

  find({ id = '' }: Facets): Dict | undefined {
    return this.#results.get(id);
  }

  delay(host: string, seconds: number): void {
    if (seconds > 0) this.#delays.set(host, (this.#delays.get(host) ?? 0) + seconds);
  }

  /** Takes all hosts through their work, and pauses until the last is done. A host is resumed only if it has news. */
  *together<T>(works: ReadonlyMap<string, Walk<T>>): Walk<Map<string, T>> {
    const done = new Map<string, T>();
    for (const host of works.keys()) {
      this.waits.set(host, { handouts: new Map(), needs: [], fault: undefined, keysRead: new Set() });
      this.#woken.add(host);
    }
    for (;;) {
      for (const host of this.#woken) {
        const step = this.waits.has(host) ? works.get(host)?.next() : undefined;
        if (!step?.done) continue;
        done.set(host, step.value);
        this.waits.delete(host);
      }
      this.#woken.clear();
      if (this.waits.size === 0) return done;
      yield;
    }
  }

  /** Does `work` again until every lookup in it is answered. */
  *evaluate<T>(host: string, occasion: Occasion, work: () => T): Walk<T> {
    const wait = this.waits.get(host) as Wait;
    for (;;) {
      const { outcome, keysRead } = this.questions.during(occasion, work);
      // The executor has waited before it gave a new answer.
      if (keysRead.some((key) => !wait.keysRead.has(key))) this.#delays.delete(host);
      for (const key of keysRead) wait.keysRead.add(key);
      wait.needs = [];
      if (!(outcome instanceof Blocked)) return outcome;
      const delaySeconds = this.#delays.get(host);
      wait.needs = outcome.needs.map((need) => ({ ...need, ...(delaySeconds && { delaySeconds }) }));
      yield;
    }
  }

  /**
   * Carries one invocation to its end, through all its attempts.
   * @param following The items after it in its loop, where they could run without its result being known.
   */
  *perform(step: Step, options: InvocationOptions, following?: Iterable<InvocationOptions>): Walk<Outcome> {
    const host = options.host.name;
    for (let attempt = 1; ; attempt++) {
      const id = invocationId(step, { ...options, attempt });
      const occasion = occasionOf(step, options, id);
      const work = (): Outcome => perform(new Invocation(step, { ...options, attempt }));
      if (!this.#awaited.has(id) && !this.#results.has(id)) {
        const outcome = yield* this.evaluate(host, occasion, work);
        if (!isForExecutor(outcome.invocation.payload)) {
          yield* this.holdUnlessCertain(outcome);
          if (outcome.retryAfter === undefined) return outcome;
          this.delay(host, outcome.retryAfter);
          continue;
        }
        yield* this.#handOut(outcome.invocation, attempt);
        this.#handOutAhead(step, following ?? []);
      }
      while (this.#awaited.has(id)) yield;
      const outcome = yield* this.evaluate(host, occasion, work);
      this.#results.delete(id);
      yield* this.holdUnlessCertain(outcome);
      if (outcome.retryAfter === undefined) return outcome;
      this.delay(host, outcome.retryAfter);
    }
  }

  /** Has the executor carry out a payload whose result decides nothing. */
  *order(invocation: Invocation): Walk {
    const { id } = invocation.payload;
    yield* this.#handOut(invocation, 1);
    while (this.#awaited.has(id)) yield;
    this.#results.delete(id);
  }

  *#handOut(invocation: Invocation, attempt: number): Walk {
    if (!invocation.draft.isClean || !this.#offer(invocation, attempt))
      yield* this.#hold(invocation, invocation.draft.needs);
  }

  /** @returns false if something stands in the way of the payload. */
  #offer(invocation: Invocation, attempt: number): boolean {
    const { id, host } = invocation.payload;
    const handout = handoutOf(invocation, this.shipments, { attempt, delaySeconds: this.#delays.get(host) });
    if (!handout) return false;
    this.#delays.delete(host);
    this.#awaited.set(id, host);
    this.waits.get(host)?.handouts.set(id, handout);
    return true;
  }

  /** Ansible goes on with a loop whatever an item's result is, so a plain loop takes one round and not one an item. */
  #handOutAhead(step: Step, following: Iterable<InvocationOptions>): void {
    for (const options of following) {
      const occasion = occasionOf(step, options, invocationId(step, options));
      const { outcome } = this.questions.during(occasion, () => perform(new Invocation(step, options)).invocation);
      if (outcome instanceof Blocked) return;
      const isSkipped = outcome.payload.status === 'skipped' && outcome.doubt.length === 0;
      if (!isSkipped && !(isForExecutor(outcome.payload) && this.#offer(outcome, 1))) return;
    }
  }

  /** Keeps the host from acting on an outcome that may not be Ansible's. */
  *holdUnlessCertain({ invocation, result }: Outcome): Walk {
    const { status, needs } = invocation.payload;
    const lacking = status === 'deferred' ? needs : result instanceof Unknown ? result.needs : [];
    for (const fault of invocation.draft.faults) abortIfOfTheCall(fault);
    const isBeyondUs = invocation.draft.faults.some(({ code }) => FAULTS_OF_VARFORGE.includes(code));
    if (lacking.length > 0 || isBeyondUs) yield* this.#hold(invocation, lacking);
  }

  /** No result or answer lifts this. Only a call that brings what is lacking, such as a vault password, gets past it. */
  *#hold({ payload, draft }: Invocation, needs: readonly Need[]): Walk {
    for (const fault of draft.faults) abortIfOfTheCall(fault);
    // Such a need was met outside any lookup, so only a new walk can use its answer.
    if (needs.some((need) => 'key' in need)) throw new Blocked(needs);
    Object.assign(this.waits.get(payload.host) as Wait, {
      needs,
      fault: needs.length > 0 ? undefined : draft.faults[0],
    });
    for (;;) yield;
  }
}

function occasionOf(step: Step, options: InvocationOptions, attemptId: string): Occasion {
  const isFirst = !options.item?.index;
  return {
    own: invocationId(step, options),
    shared: isFirst ? `step ${step.number}` : undefined,
    afterResult: `${attemptId} result`,
  };
}
