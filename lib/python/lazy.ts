import type { Value } from './values.js';

/** A member of a container that is computed on reading. Containers resolve it, so readers never see one. */
export abstract class Lazy {
  abstract resolve(): Value;

  /** For a reader that asks only whether the member is at fault, and so learns no secret from it. */
  peek(): Value {
    return this.resolve();
  }

  /** The same member, for which nothing has been computed yet. */
  anew(): Lazy {
    return this;
  }
}

export type Slot = Value | Lazy;

export function resolved(slot: Slot): Value {
  return slot instanceof Lazy ? slot.resolve() : slot;
}

/** Computed afresh at each read. */
export class OnDemand extends Lazy {
  constructor(readonly resolve: () => Value) {
    super();
  }
}

/** A `WeakMap` would do, but what it holds outlives V8's quick collections, and a slot holds a whole scope. */
const SLOTS = Symbol('slots');

const resolveOnRead: ProxyHandler<Slot[]> = {
  get(slots: Slot[], property: string | symbol): unknown {
    if (property === SLOTS) return slots;
    const member: unknown = Reflect.get(slots, property);
    return member instanceof Lazy ? member.resolve() : member;
  },
};

/** An ordinary array to its readers, whose lazy members are resolved one by one as they are read. */
export function lazyList(slots: Slot[]): Value[] {
  if (!slots.some((slot) => slot instanceof Lazy)) return slots as Value[];
  return new Proxy(slots, resolveOnRead) as Value[];
}

/** A list's members without resolving them, for operations that only move members about. */
export function slotsOf(list: readonly Value[] & { readonly [SLOTS]?: readonly Slot[] }): readonly Slot[] {
  return list[SLOTS] ?? list;
}
