import { keptObjects } from '../../python/identity.js';
import { isolate } from '../../python/isolate.js';
import { BoundMethod } from '../../python/methods/index.js';
import type { Value } from '../../python/values.js';
import type { Context } from '../context.js';

/** A template that calls one of these works on copies from the start. Any other finds out as it runs, and restarts. */
export const MUTATOR_NAMES: ReadonlySet<string> = new Set(
  'append clear extend insert pop popitem remove reverse setdefault sort update'.split(' '),
);

export function isMutator(value: Value | undefined): value is BoundMethod {
  return value instanceof BoundMethod && value.mutates;
}

/**
 * The copies that one render may change. As in Ansible, a variable is copied once, and a literal is copied each time
 * it is handed to a filter or a call, or written. What has been copied keeps its identity from then on.
 */
export class Ownership {
  readonly #owned = keptObjects() ?? new WeakSet<object>();
  readonly #variables = new Map<string, Value | undefined>();

  own(value: Value): Value {
    return isolate(value, this.#owned);
  }

  owns(value: Value): boolean {
    return typeof value === 'object' && value !== null && this.#owned.has(value);
  }

  /** Allows a method that this render took from one of its own values. */
  adopt(method: BoundMethod): void {
    this.#owned.add(method);
  }

  variable(name: string, context: Context): Value | undefined {
    if (!this.#variables.has(name)) {
      const value = context.variable(name);
      this.#variables.set(name, value === undefined ? value : this.own(value));
    }
    return this.#variables.get(name);
  }
}
