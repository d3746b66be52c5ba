import type { Source } from '../diagnostics/diagnostic.js';
import type { VarforgeError } from '../diagnostics/errors.js';
import { mergeNeeds, type Need, NO_NEEDS, UnknownValue } from '../diagnostics/unknown.js';
import { attempt, isSetback, Provisional } from '../eval/attempt.js';
import { isConstant } from '../eval/cells.js';
import { finalize } from '../eval/finalize.js';
import { addMarks, DATA, hasRead, SECRET } from '../eval/marks.js';
import type { Scope } from '../eval/scope.js';
import type { Field } from '../eval/sharing/shared-fields.js';
import { writtenText } from '../formats/source-values.js';
import { Gaps } from '../jinja/preview/preview.js';
import type { Task } from '../project/playbook/nodes.js';
import type { Slot } from '../python/lazy.js';
import type { Value } from '../python/values.js';

const NO_FAULTS: readonly VarforgeError[] = [];

/** Evaluates the parts of one task for one host and item, and gathers what stood in the way of any of them. */
export class Draft {
  needs: readonly Need[] = NO_NEEDS;
  faults: readonly VarforgeError[] = NO_FAULTS;
  /** What the fields that have a value rest on. */
  proviso: readonly Need[] = NO_NEEDS;
  /** The same for the latest field alone. */
  lastProviso: readonly Need[] = NO_NEEDS;
  #gaps: Gaps | undefined;
  /** Whether any field so far has read text from outside the project. */
  readData = false;

  /** @param itemIndex The item's position in its loop. */
  constructor(
    readonly task: Task,
    public scope: Scope,
    private readonly itemIndex = 0,
  ) {}

  get isClean(): boolean {
    return this.needs.length === 0 && this.faults.length === 0;
  }

  /** What is noted here shows in the payload's preview. */
  get gaps(): Gaps {
    this.#gaps ??= new Gaps();
    return this.#gaps;
  }

  /** `undefined` after a setback. A provisional value is given as it is, and noted. */
  field<T>(work: () => T, source: Source = this.task.source): T | undefined {
    const outcome = attempt(this.scope.place.session, () => {
      // The faults of a task from a vault file could quote that file.
      if (this.task.inherited.isSecret) addMarks(SECRET);
      const value = work();
      this.readData ||= hasRead(DATA);
      return value;
    });
    this.lastProviso = outcome instanceof Provisional && !outcome.fault ? outcome.needs : NO_NEEDS;
    if (!isSetback(outcome)) return outcome;
    if (outcome instanceof Provisional) {
      if (outcome.fault) this.gaps.addFault(outcome.fault.locatedAt(source), 'provisional');
      else {
        this.proviso = mergeNeeds(this.proviso, outcome.needs);
        return outcome.value as T;
      }
    }
    if (outcome instanceof UnknownValue) this.needs = mergeNeeds(this.needs, outcome.needs);
    else this.fail(outcome.locatedAt(source));
    return undefined;
  }

  /** Evaluates a part of the task, unless a host that finds the same definitions has done so without a setback. */
  shared<T>(part: Field<T>, work: () => T): T {
    if (!this.#isUntouched()) return work();
    const { scope } = this;
    const field: Field<{ value: T; readData: boolean }> = {
      name: part.name,
      isReusable: ({ value }) => this.isClean && this.proviso.length === 0 && !this.#gaps && part.isReusable(value),
    };
    const { value, readData } = scope.recall(this.task, field, (watched) => {
      this.scope = watched;
      try {
        return { value: work(), readData: this.readData };
      } finally {
        this.scope = scope;
      }
    });
    this.readData = readData;
    return value;
  }

  /** A fresh draft of the same invocation. */
  within(scope: Scope): Draft {
    return new Draft(this.task, scope, this.itemIndex);
  }

  #isUntouched(): boolean {
    return this.isClean && this.proviso.length === 0 && !this.#gaps && !this.readData;
  }

  fail(fault: VarforgeError): void {
    this.faults = [...this.faults, fault.locatedAt(this.task.source)];
  }

  /** Names a part of the task for its random numbers, by nothing that changes when the task is moved. */
  label(part: string): string {
    return `${writtenText(this.task.mapping.get('name'))} ${this.task.register} ${this.itemIndex} ${part}`;
  }

  /** A value that the task wrote, to be evaluated in its scope. */
  bind(raw: Value, part: string): Slot {
    return isConstant(raw)
      ? raw
      : this.scope.bind(raw, this.label(part), this.task.inherited.isSecret ? SECRET : undefined);
  }

  finalize(raw: Value, part: string): Value {
    return finalize(this.bind(raw, part));
  }
}
