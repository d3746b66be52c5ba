import type { Definition } from '../../project/definitions.js';
import type { Value } from '../../python/values.js';
import { isSetback } from '../attempt.js';
import { addMarks, adopt, type Marks, marked } from '../marks.js';
import type { Scope } from '../scope.js';

/** Read like a variable, under a name that no variable has. */
export const CONNECTION_NAMES = '\0connection names';

/** A field is given this many misses beyond one for each item, and one more for each hit. */
const TOLERATED_MISSES = 8;

/** What one evaluation has asked of a scope that another host could answer differently. */
export class OwnReads {
  readonly definitions = new Map<string, Definition | undefined>();
  /** False once it has used the scope in any other way than by looking up a name. */
  isComplete = true;
}

interface Leaf {
  readonly value: unknown;
  readonly marks: Marks;
}

/** The next name that the field looks up, with a branch for each definition seen. */
class Fork {
  readonly #written = new Map<Value | undefined, Fork | Leaf>();
  readonly #data = new Map<Value | undefined, Fork | Leaf>();

  constructor(readonly name: string) {}

  get(definition: Definition | undefined): Fork | Leaf | undefined {
    if (!canBranchOn(definition)) return undefined;
    return (definition?.isData ? this.#data : this.#written).get(definition?.raw);
  }

  set(definition: Definition | undefined, next: Fork | Leaf): void {
    if (canBranchOn(definition)) (definition?.isData ? this.#data : this.#written).set(definition?.raw, next);
  }
}

/** A `Map` takes -0.0 for 0.0. */
function canBranchOn(definition: Definition | undefined): boolean {
  return !definition || !(definition.proviso?.length || Object.is(definition.raw, -0));
}

interface History {
  /** It records nothing, since no other host may follow. */
  readonly firstHost: string | undefined;
  root: Fork | Leaf | undefined;
  credit: number;
}

/** A part of a task that hosts may share. */
export interface Field<T> {
  readonly name: string;
  /** Whether another host may take over this value. */
  isReusable(value: T): boolean;
}

/**
 * Lets hosts with the same shared tiers share the fields of one task, such as its arguments. A field is a function of
 * the definitions that it finds, so only the names that some host defines for itself need looking up again.
 */
export class SharedFields {
  readonly #histories = new Map<string, History>();

  /** @param version That of the fleet's own names. */
  constructor(
    readonly task: object,
    readonly version: number,
  ) {}

  /** @param work It must learn of the host through the scope that it is given, and in no other way. */
  recall<T>(field: Field<T>, scope: Scope, work: (scope: Scope) => T): T {
    const history = this.#historyOf(field.name, scope);
    const leaf = history.root && replay(history.root, scope);
    if (leaf) {
      history.credit++;
      addMarks(leaf.marks);
      return leaf.value as T;
    }
    if (history.firstHost === scope.place.host) history.credit++;
    if (history.firstHost === scope.place.host || history.credit === 0) return work(scope);
    history.credit--;
    const reads = new OwnReads();
    const read = marked(() => work(scope.watchedBy(reads)));
    const value = adopt(read);
    if (reads.isComplete && read.marks.proviso.length === 0 && field.isReusable(value))
      history.root = grow(history.root, [...reads.definitions], { value, marks: read.marks });
    return value;
  }

  #historyOf(name: string, { place }: Scope): History {
    let history = this.#histories.get(name);
    if (!history) {
      history = { firstHost: place.host, root: undefined, credit: TOLERATED_MISSES };
      this.#histories.set(name, history);
    }
    return history;
  }
}

function replay(root: Fork | Leaf, scope: Scope): Leaf | undefined {
  let node: Fork | Leaf | undefined = root;
  try {
    while (node instanceof Fork)
      node = node.get(node.name === CONNECTION_NAMES ? scope.ownConnectionNames() : scope.definition(node.name));
    return node;
  } catch (error) {
    if (isSetback(error)) return undefined;
    throw error;
  }
}

function grow(node: Fork | Leaf | undefined, reads: [string, Definition | undefined][], leaf: Leaf): Fork | Leaf {
  const [name, definition] = reads.shift() ?? [];
  if (name === undefined) return leaf;
  const fork = node instanceof Fork && node.name === name ? node : new Fork(name);
  fork.set(definition, grow(fork.get(definition), reads, leaf));
  return fork;
}
