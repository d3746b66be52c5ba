import { mergeNeeds, type Need, NO_NEEDS, UnknownValue } from '../../diagnostics/unknown.js';
import { Placeholder, Unknown } from '../../formats/source-values.js';
import type { Definition } from '../../project/definitions.js';
import { Dict } from '../../python/dict.js';
import { OnDemand, type Slot } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
import type { Table } from '../layers.js';

/** Names that may have been set, or groups that may have been joined. */
export interface Doubt {
  covers(name: string): boolean;
  readonly needs: readonly Need[];
  /** Set for the gathering of facts, which a host does once. */
  readonly isGathering?: boolean;
}

export function needsOf(doubts: readonly Doubt[], name?: string): readonly Need[] {
  let needs = NO_NEEDS;
  for (const doubt of doubts) if (name === undefined || doubt.covers(name)) needs = mergeNeeds(needs, doubt.needs);
  return needs;
}

export function doubtfulDefinition(doubts: readonly Doubt[], name: string): Definition | undefined {
  const needs = needsOf(doubts, name);
  return needs.length > 0 ? { raw: new Unknown(needs) } : undefined;
}

export function doubtTable(doubts: readonly Doubt[]): Table {
  return { get: (name) => doubtfulDefinition(doubts, name), keys: () => [] };
}

/** Stands for a dictionary with keys in doubt. */
export class Incomplete extends Placeholder {
  readonly typeName = 'dict';

  constructor(
    readonly known: Dict,
    readonly doubts: readonly Doubt[],
  ) {
    super();
  }
}

/** A dictionary that is computed on demand, and holds no placeholder that a scope would have to resolve. */
export abstract class View extends Dict {}

/** Some of its keys are in doubt, so it cannot be listed; the others read as usual. */
export class PartlyKnownDict extends View {
  constructor(
    private readonly known: Dict,
    private readonly doubts: readonly Doubt[],
  ) {
    super();
  }

  override get size(): number {
    return this.keys().length;
  }

  override keys(): Value[] {
    throw new UnknownValue(needsOf(this.doubts));
  }

  override has(key: Value): boolean {
    return this.known.has(key) || this.get(key) !== undefined;
  }

  override slot(key: Value): Slot | undefined {
    const needs = typeof key === 'string' ? needsOf(this.doubts, key) : NO_NEEDS;
    if (needs.length === 0) return this.known.slot(key);
    return new OnDemand(() => {
      throw new UnknownValue(needs);
    });
  }
}
