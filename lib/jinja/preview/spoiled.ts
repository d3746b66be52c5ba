import { nested, spend } from '../../diagnostics/budget.js';
import { Dict } from '../../python/dict.js';
import type { Slot } from '../../python/lazy.js';
import { Lazy, slotsOf } from '../../python/lazy.js';
import { BoundMethod } from '../../python/methods/method.js';
import { iterate } from '../../python/protocols.js';
import { PySet } from '../../python/set.js';
import { Tuple } from '../../python/tuple.js';
import type { Value } from '../../python/values.js';
import { Namespace, NativeFunction, RenderObject } from '../runtime/objects.js';
import { isMutator } from '../runtime/ownership.js';
import { Hole } from './hole.js';
import type { Previewer } from './preview.js';
export function isContainer(value: Value | undefined): value is Value[] | Dict | Tuple | PySet {
  return Array.isArray(value) || value instanceof Dict || value instanceof Tuple || value instanceof PySet;
}

/** Whether calling it changes something. */
export function hasEffects(callee: Value): boolean {
  return isMutator(callee) || (callee instanceof NativeFunction && callee.name !== 'loop.cycle');
}

/** The values that something unknown or secret may have changed in place. */
export class Spoiled {
  readonly #containers = new Map<object, Hole>();
  #allContainers: Hole | undefined;
  /** Cyclers, joiners and `loop.changed`, whose methods do not say whose they are. */
  #counters: Hole | undefined;
  /** Grows with each value that is newly spoiled. */
  count = 0;

  constructor(private readonly previewer: Previewer) {}

  spoil(container: object, cause: Hole): void {
    if (this.#containers.has(container)) return;
    this.#containers.set(container, cause);
    this.count++;
  }

  /** For a change to a container that is itself unknown, and so may be any. */
  spoilAll(cause: Hole): void {
    if (!this.#allContainers) this.count++;
    this.#allContainers ??= cause;
  }

  /** Spoils what a call of `callee` would change. */
  spoilByCall(callee: Value, cause: Hole): void {
    if (isMutator(callee)) this.spoil(callee.receiver as object, cause);
    else if (hasEffects(callee) && !this.#counters) {
      this.#counters = cause;
      this.count++;
    }
  }

  /** @param isWhole Whether the value is used with all its members, and not only to reach one. */
  holeFor(value: Value, isWhole: boolean): Hole | undefined {
    if (this.count === 0 || typeof value !== 'object' || value === null) return undefined;
    if (value instanceof BoundMethod) return this.holeFor(value.receiver, isWhole && !value.mutates);
    if (value instanceof Namespace && isWhole) return nested(() => this.#within(value.fields));
    if (value instanceof RenderObject)
      return hasEffects(value) || value.typeName === 'Cycler' ? this.#counters : undefined;
    if (!isContainer(value) || this.previewer.isView(value)) return undefined;
    return (
      this.#allContainers ?? this.#containers.get(value) ?? (isWhole ? nested(() => this.#within(value)) : undefined)
    );
  }

  #within(container: Value): Hole | undefined {
    const slots = this.previewer.watch(() => membersOf(container)).value ?? [];
    spend(slots.length);
    for (const slot of slots) {
      const member = slot instanceof Lazy ? this.previewer.watch(() => slot.resolve()).value : slot;
      const hole =
        member instanceof Hole ? member.opaque : member === undefined ? undefined : this.holeFor(member, true);
      if (hole) return hole;
    }
    return undefined;
  }
}

function membersOf(container: Value): readonly Slot[] {
  if (container instanceof Dict) return container.keys().map((key) => container.slot(key) as Slot);
  return slotsOf(iterate(container));
}
