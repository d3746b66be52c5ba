import { nested } from '../diagnostics/budget.js';
import { Dict, type HashKey, hashKey } from './dict.js';
import { keptObjects } from './identity.js';
import { Lazy, lazyList, resolved, type Slot, slotsOf } from './lazy.js';
import { PySet } from './set.js';
import { Tuple } from './tuple.js';
import type { Value } from './values.js';

/**
 * A deep copy that a template may change. Members are copied when they are first read, so unread ones cost nothing.
 * @param owned Gathers the copies. What is in it already is not copied again, at any depth.
 */
export function isolate(value: Value, owned: WeakSet<object> = new WeakSet()): Value {
  if (typeof value !== 'object' || value === null || owned.has(value)) return value;
  const copy = copyOf(value, owned);
  if (copy !== value) owned.add(copy);
  return copy;
}

function copyOf(value: Value & object, owned: WeakSet<object>): Value & object {
  if (Array.isArray(value)) return lazyList(slotsOf(value).map((slot) => isolateSlot(slot, owned)));
  // A plain dictionary may be a literal of the template, whose later changes must not show through.
  if (value instanceof Dict)
    return new IsolatedDict(Object.getPrototypeOf(value) === Dict.prototype ? value.copy() : value, owned);
  if (value instanceof PySet) return value.copy();
  if (!(value instanceof Tuple)) return value;
  // A subclass has attributes of its own, and keeps them.
  const items = nested(() => value.items.map((item) => isolate(item, owned)));
  return Object.assign(Object.create(Object.getPrototypeOf(value)) as Tuple, value, { items });
}

function isolateSlot(slot: Slot, owned: WeakSet<object>): Slot {
  if (typeof slot !== 'object' || slot === null || owned.has(slot)) return slot;
  return slot instanceof IsolatedMember && slot.owned === owned
    ? slot.forAnotherContainer()
    : new IsolatedMember(slot, owned);
}

/** A member for a shallow copy of its container. Both have the same object only if it has been read before. */
export function forShallowCopy(slot: Slot): Slot {
  return slot instanceof IsolatedMember ? slot.forAnotherContainer() : slot;
}

class IsolatedMember extends Lazy {
  #copy: Value | undefined;

  constructor(
    private readonly shared: Slot,
    readonly owned: WeakSet<object>,
  ) {
    super();
  }

  /** Until it has been read it is no object yet, so each container that gets it makes its own. */
  forAnotherContainer(): IsolatedMember {
    if (this.#copy !== undefined) return this;
    const { shared, owned } = this;
    return new IsolatedMember(shared instanceof Lazy && keptObjects() ? shared.anew() : shared, owned);
  }

  resolve(): Value {
    // Every read reaches the original, which may have to tell its reader that it is a secret.
    return this.#copyOf(resolved(this.shared));
  }

  override peek(): Value {
    return this.#copyOf(this.shared instanceof Lazy ? this.shared.peek() : this.shared);
  }

  #copyOf(original: Value): Value {
    this.#copy ??= isolate(original, this.owned);
    return this.#copy;
  }
}

/** Reads through to the shared dictionary, which may be a large view, until its first change. */
class IsolatedDict extends Dict {
  #shared: Dict | undefined;
  readonly #read = new Map<HashKey, Slot>();

  constructor(
    shared: Dict,
    private readonly owned: WeakSet<object>,
  ) {
    super();
    this.#shared = shared;
  }

  override get size(): number {
    return this.#shared ? this.#shared.size : super.size;
  }

  override keys(): Value[] {
    return this.#shared ? this.#shared.keys() : super.keys();
  }

  override has(key: Value): boolean {
    return this.#shared ? this.#shared.has(key) : super.has(key);
  }

  override slot(key: Value): Slot | undefined {
    if (!this.#shared) return super.slot(key);
    const hash = hashKey(key);
    if (!this.#read.has(hash) || this.#shared.copiesOnRead) {
      const slot = this.#shared.slot(key);
      if (slot !== undefined) this.#read.set(hash, isolateSlot(slot, this.owned));
    }
    return this.#read.get(hash);
  }

  override set(key: Value, slot: Slot): this {
    this.#detach();
    return super.set(key, slot);
  }

  override delete(key: Value): boolean {
    this.#detach();
    return super.delete(key);
  }

  #detach(): void {
    if (!this.#shared) return;
    for (const key of this.keys()) super.set(key, this.slot(key) as Slot);
    this.#shared = undefined;
  }
}
