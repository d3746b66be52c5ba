import type { TemplateText } from '../../formats/source-values.js';
import type { Slot } from '../../python/lazy.js';
import { Lazy } from '../../python/lazy.js';
import { Undefined, type Value } from '../../python/values.js';
import { prepareTemplate } from '../../templar/templar.js';
import { isSetback } from '../attempt.js';
import { Evaluation, type Origin } from '../evaluation.js';
import type { Marks } from '../marks.js';
import { addMarks, adopt, hasMark, hasRead, joinMarks, marked, NO_MARKS, SECRET } from '../marks.js';
import type { Scope } from '../scope.js';
import { OwnView, WatchedView } from './own-view.js';
import { RepeatedCalls } from './repeated-calls.js';

/** Read like a variable, under a name that no variable has. */
const SEARCH_PATH = '\0search path';

/** A template is given this many misses, and one more for each hit, before it counts as different on every host. */
const TOLERATED_MISSES = 256;

/** Stands for any host's `OwnView`. */
const OWN_VIEW = {};

type Reading = Slot | readonly string[] | typeof OWN_VIEW | undefined;

/** A variable that a template has read, or a member of one that is an `OwnView`. */
interface Read {
  readonly name: string;
  readonly member: string | undefined;
  readonly value: Reading;
}

/** The template's result, once it has read the values on the way here. */
interface Leaf {
  readonly value: Value;
  /** Those that it gathered itself. The variables' own are added again as they are read. */
  readonly marks: Marks;
}

/** What the template reads next, with a branch for each value seen. */
class Fork {
  readonly #byValue = new Map<Reading, Fork | Leaf>();
  #byIdentity: WeakMap<object, Fork | Leaf> | undefined;

  constructor(
    readonly name: string,
    readonly member: string | undefined,
  ) {}

  get(value: Reading): Fork | Leaf | undefined {
    return typeof value === 'object' && value !== null ? this.#byIdentity?.get(value) : this.#byValue.get(value);
  }

  set(value: Reading, next: Fork | Leaf): void {
    if (typeof value !== 'object' || value === null) this.#byValue.set(value, next);
    else this.#byIdentity = (this.#byIdentity ?? new WeakMap()).set(value, next);
  }
}

class Recording extends Evaluation {
  readonly reads = new Map<string, Read>();
  #views: Map<OwnView, WatchedView> | undefined;
  isShareable = true;
  marksOfReads = NO_MARKS;

  /** A container could hold the stand-in for a view, and so be this host's own. */
  mayShare(result: Value): boolean {
    return this.isShareable && !(result instanceof Undefined) && !(this.#views && typeof result === 'object');
  }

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
    this.reads.set(SEARCH_PATH, { name: SEARCH_PATH, member: undefined, value: super.searchPath() });
    return super.searchPath();
  }

  override variable(name: string): Value | undefined {
    const { value, thrown, marks } = marked(() => super.variable(name));
    this.marksOfReads = joinMarks(this.marksOfReads, marks);
    // A read that throws leaves no branch to follow, although a lookup may catch its error.
    this.isShareable &&= !thrown && canBranchOn(value);
    // Under two names, a view would be one object here and might be two for another host.
    if (value instanceof OwnView && this.#views && !this.reads.has(name)) this.isShareable = false;
    if (hasMark(marks, SECRET)) {
      // Whatever the template does next must know of it, and a shared result could not tell whose mark it is.
      addMarks(SECRET);
      this.isShareable = false;
    }
    if (thrown) throw thrown;
    this.reads.set(name, { name, member: undefined, value: value instanceof OwnView ? OWN_VIEW : value });
    return value instanceof OwnView ? this.#watched(name, value) : value;
  }

  #watched(name: string, view: OwnView): WatchedView {
    const watched =
      this.#views?.get(view) ??
      new WatchedView(view, {
        member: (member, value) => {
          this.isShareable &&= !(value instanceof Lazy) && canBranchOn(value);
          this.reads.set(`${name}\0${member}`, { name, member, value });
        },
        whole: () => {
          this.isShareable = false;
        },
      });
    this.#views = (this.#views ?? new Map()).set(view, watched);
    return watched;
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
  let view: OwnView | undefined;
  try {
    while (node instanceof Fork) {
      const { name, member } = node;
      let value: Reading;
      if (member !== undefined) value = view?.slot(member);
      else value = name === SEARCH_PATH ? scope.searchPath() : scope.variable(name);
      if (typeof value === 'object' && value instanceof OwnView) [view, value] = [value, OWN_VIEW];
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
  if (recording.mayShare(value))
    history.root = grow(history.root, [...recording.reads.values()], { value, marks: read.marks });
  return value;
}

function grow(node: Fork | Leaf | undefined, reads: Read[], leaf: Leaf): Fork | Leaf {
  const read = reads.shift();
  if (!read) return leaf;
  const { name, member, value } = read;
  const fork = node instanceof Fork && node.name === name && node.member === member ? node : new Fork(name, member);
  fork.set(value, grow(fork.get(value), reads, leaf));
  return fork;
}
