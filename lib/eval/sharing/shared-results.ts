import type { TemplateText } from '../../formats/source-values.js';
import { Undefined, type Value } from '../../python/values.js';
import { prepareTemplate } from '../../templar/templar.js';
import { isSetback } from '../attempt.js';
import { Evaluation, type Origin } from '../evaluation.js';
import type { Marks } from '../marks.js';
import { addMarks, adopt, hasMark, hasRead, joinMarks, marked, NO_MARKS, SECRET } from '../marks.js';
import type { Scope } from '../scope.js';
import { RepeatedCalls } from './repeated-calls.js';

/** Read like a variable, under a name that no variable has. */
const SEARCH_PATH = '\0search path';

/** A template is given this many misses, and one more for each hit, before it counts as different on every host. */
const TOLERATED_MISSES = 256;

type Reading = Value | readonly string[] | undefined;

/** The template's result, once it has read the values on the way here. */
interface Leaf {
  readonly value: Value;
  /** Those that it gathered itself. The variables' own are added again as they are read. */
  readonly marks: Marks;
}

/** The next variable that the template reads, with a branch for each value seen. */
class Fork {
  readonly #byValue = new Map<Reading, Fork | Leaf>();
  #byIdentity: WeakMap<object, Fork | Leaf> | undefined;

  constructor(readonly name: string) {}

  get(value: Reading): Fork | Leaf | undefined {
    return typeof value === 'object' && value !== null ? this.#byIdentity?.get(value) : this.#byValue.get(value);
  }

  set(value: Reading, next: Fork | Leaf): void {
    if (typeof value !== 'object' || value === null) this.#byValue.set(value, next);
    else this.#byIdentity = (this.#byIdentity ?? new WeakMap()).set(value, next);
  }
}

class Recording extends Evaluation {
  readonly reads = new Map<string, Reading>();
  isShareable = true;
  marksOfReads = NO_MARKS;

  protected override usesWholeScope(): void {
    super.usesWholeScope();
    this.isShareable = false;
  }

  protected override hasReadSecret(): boolean {
    this.usesWholeScope();
    return super.hasReadSecret();
  }

  override readOnlyProjectText(): boolean {
    addMarks(this.marksOfReads);
    return super.readOnlyProjectText();
  }

  override searchPath(): readonly string[] {
    this.reads.set(SEARCH_PATH, super.searchPath());
    return super.searchPath();
  }

  override variable(name: string): Value | undefined {
    const { value, thrown, marks } = marked(() => super.variable(name));
    this.marksOfReads = joinMarks(this.marksOfReads, marks);
    // A read that throws leaves no branch to follow, although a lookup may catch its error.
    this.isShareable &&= !thrown && canBranchOn(value);
    if (hasMark(marks, SECRET)) {
      // Whatever the template does next must know of it, and a shared result could not tell whose mark it is.
      addMarks(SECRET);
      this.isShareable = false;
    }
    if (thrown) throw thrown;
    this.reads.set(name, value);
    return value;
  }
}

/** A `Map` takes -0.0 for 0.0. */
function canBranchOn(value: Reading): boolean {
  return !Object.is(value, -0);
}

interface History {
  readonly evaluate: (context: Evaluation) => Value;
  root: Fork | Leaf | undefined;
  credit: number;
}

/**
 * Lets hosts and tasks share the result of a template. A template is a function of the values that it reads, so
 * one that reads the same values in the same order has the same result. Containers count as the same by identity.
 */
export class SharedResults {
  readonly calls = new RepeatedCalls();
  readonly #histories = new Map<TemplateText, History>();

  /** For when a file that templates may have read is no longer what it was. */
  forget(): void {
    this.#histories.clear();
  }

  evaluate(template: TemplateText, scope: Scope, origin: Origin): Value {
    let history = this.#histories.get(template);
    if (!history) {
      history = {
        evaluate: prepareTemplate(template.text, new Evaluation(scope, origin)),
        root: undefined,
        credit: TOLERATED_MISSES,
      };
      this.#histories.set(template, history);
    }
    const leaf = history.root && replay(history.root, scope);
    if (leaf) {
      history.credit++;
      addMarks(leaf.marks);
      return leaf.value;
    }
    // A template that is itself a secret must keep that mark in sight, and a recording opens a record of its own.
    if (hasRead(SECRET)) return history.evaluate(new Evaluation(scope, origin));
    if (history.credit > 0) return record(history, new Recording(scope, origin));
    history.root = undefined;
    return history.evaluate(new Evaluation(scope, origin));
  }
}

function replay(root: Fork | Leaf | undefined, scope: Scope): Leaf | undefined {
  let node = root;
  try {
    while (node instanceof Fork) {
      const value = node.name === SEARCH_PATH ? scope.place.searchPath : scope.variable(node.name);
      node = canBranchOn(value) ? node.get(value) : undefined;
    }
    return node;
  } catch (error) {
    if (isSetback(error) && !('code' in error && error.code === 'limit')) return undefined;
    throw error;
  }
}

function record(history: History, recording: Recording): Value {
  history.credit--;
  const read = marked(() => history.evaluate(recording));
  addMarks(recording.marksOfReads);
  const value = adopt(read);
  if (recording.isShareable && !(value instanceof Undefined))
    history.root = grow(history.root, [...recording.reads], { value, marks: read.marks });
  return value;
}

function grow(node: Fork | Leaf | undefined, reads: [string, Reading][], leaf: Leaf): Fork | Leaf {
  const [name, value] = reads.shift() ?? [];
  if (name === undefined) return leaf;
  const fork = node instanceof Fork && node.name === name ? node : new Fork(name);
  fork.set(value, grow(fork.get(value), reads, leaf));
  return fork;
}
