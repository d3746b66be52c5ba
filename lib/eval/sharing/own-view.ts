import type { Slot } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
import { View } from '../unknown/doubts.js';

/** A dictionary of which each host has its own, although many have the same members. */
export abstract class OwnView extends View {}

/** Hears what is asked of such a dictionary. */
export interface MemberListener {
  member(key: string, slot: Slot | undefined): void;
  whole(): void;
}

/** Stands in for an `OwnView`, so that a result can be shared by the members that were read. */
export class WatchedView extends View {
  constructor(
    private readonly view: OwnView,
    private readonly listener: MemberListener,
  ) {
    super();
  }

  override get size(): number {
    return this.keys().length;
  }

  override keys(): Value[] {
    this.listener.whole();
    return this.view.keys();
  }

  override has(key: Value): boolean {
    return this.get(key) !== undefined;
  }

  override slot(key: Value): Slot | undefined {
    const slot = this.view.slot(key);
    if (typeof key === 'string') this.listener.member(key, slot);
    else this.listener.whole();
    return slot;
  }
}
