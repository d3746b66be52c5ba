import { Signal } from '../../diagnostics/errors.js';
import type { AnswerableNeed, Need } from '../../diagnostics/unknown.js';
import type { Asker } from '../../eval/session.js';
import type { Value } from '../../python/values.js';

/** These may say something else at every call, so no two calls share an answer, even in one template. */
const DIFFERS_EACH_CALL = /(?:^|\.)(?:pipe|lines|password|random_\w+)$/;

/** Unwinds work that cannot go on without something from the executor. Nothing on its way remembers it. */
export class Blocked extends Signal {
  constructor(readonly needs: readonly Need[]) {
    super('the run is blocked');
  }
}

/** A stretch of a run in which the controller's world is taken not to change. */
export interface Occasion {
  /** Names it for one host. */
  readonly own: string;
  /** Names it for all the hosts that meet it before any of them has run something. */
  readonly shared?: string | undefined;
  /** Names the one that follows it, in which the task's own conditions are judged. */
  readonly afterResult?: string | undefined;
}

/** What a run asks its executor. An answer holds for one occasion, so a lookup is asked again after a task has run. */
export class Questions implements Asker {
  /** Absent between tasks. */
  #occasion: Occasion | undefined;
  /** Whether the engine may remember a value that came from an answer. */
  #isRemembered = false;
  #keysRead: string[] = [];
  readonly #calls = new Map<string, number>();

  /**
   * @param answers By the keys of this class. More may be added at any time.
   * @param forget Drops the values that the engine keeps from one task to the next.
   */
  constructor(
    private readonly answers: ReadonlyMap<string, Value>,
    private readonly stepNumber: () => number,
    private readonly forget: () => void,
  ) {}

  during<T>(occasion: Occasion, work: () => T): { outcome: T | Blocked; keysRead: readonly string[] } {
    this.#keysRead = [];
    let outcome: T | Blocked;
    try {
      this.#enter(occasion);
      outcome = work();
    } catch (error) {
      if (!(error instanceof Blocked)) throw error;
      outcome = error;
    } finally {
      this.#enter(undefined);
    }
    return { outcome, keysRead: this.#keysRead };
  }

  taskHasRun(): void {
    const own = this.#occasion?.afterResult;
    if (own !== undefined) this.#enter({ own });
  }

  ask(need: AnswerableNeed, stableKey: string): Value {
    const key = `${stableKey} @${this.#placeOf(need)}`;
    const answer = this.answers.get(key);
    if (answer === undefined) throw new Blocked([{ ...need, key }]);
    this.#isRemembered = true;
    this.#keysRead.push(key);
    return answer;
  }

  #enter(occasion: Occasion | undefined): void {
    this.#occasion = occasion;
    if (this.#calls.size > 0) this.#calls.clear();
    if (this.#isRemembered) this.forget();
    this.#isRemembered = false;
  }

  #placeOf({ name }: AnswerableNeed): string {
    if (!this.#occasion) return `before step ${this.stepNumber()}`;
    const { own, shared = own } = this.#occasion;
    if (!DIFFERS_EACH_CALL.test(name)) return shared;
    const call = (this.#calls.get(name) ?? 0) + 1;
    this.#calls.set(name, call);
    return call > 1 ? `${own} call ${call}` : own;
  }
}
