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

const lazyLists = new WeakMap<readonly Value[], readonly Slot[]>();

const resolveOnRead: ProxyHandler<Slot[]> = {
  get(slots: Slot[], property: string | symbol): unknown {
    const member: unknown = Reflect.get(slots, property);
    return member instanceof Lazy ? member.resolve() : member;
  },
};

/** An ordinary array to its readers, whose lazy members are resolved one by one as they are read. */
export function lazyList(slots: Slot[]): Value[] {
  if (!slots.some((slot) => slot instanceof Lazy)) return slots as Value[];
  const list = new Proxy(slots, resolveOnRead) as Value[];
  lazyLists.set(list, slots);
  return list;
}

/** A list's members without resolving them, for operations that only move members about. */
export function slotsOf(list: readonly Value[]): readonly Slot[] {
  return lazyLists.get(list) ?? list;
}
