import { UnknownValue } from '../diagnostics/unknown.js';
import type { Scope } from '../eval/scope.js';
import { needsOf, View } from '../eval/unknown/doubts.js';
import type { Slot } from '../python/lazy.js';
import type { Value } from '../python/values.js';
import type { Fleet } from './fleet.js';
import { UNANSWERED_PYTHON } from './magic/run.js';

/** A scope as a dictionary, whose members are evaluated in that scope as they are read. */
export class ScopeView extends View {
  /** @param hidden A name that the dictionary leaves out. */
  constructor(
    private readonly scope: Scope,
    private readonly hidden?: string,
  ) {
    super();
  }

  override get size(): number {
    return this.keys().length;
  }

  /** True of a host in `hostvars`, and not of `vars` (generated-expressions). */
  override get copiesOnRead(): boolean {
    return this.hidden === undefined;
  }

  /** The controller's Python is left out, or no scope could be serialised (hostvars-serialised). */
  override keys(): Value[] {
    const { scope, hidden } = this;
    return [...scope.knownNames()].filter(
      (name) => name !== hidden && scope.definition(name)?.raw !== UNANSWERED_PYTHON,
    );
  }

  override has(key: Value): boolean {
    if (typeof key !== 'string' || key === this.hidden) return false;
    this.#checkDoubt(key);
    return this.scope.isDefined(key);
  }

  override slot(key: Value): Slot | undefined {
    if (typeof key !== 'string' || key === this.hidden) return undefined;
    this.#checkDoubt(key);
    return this.scope.slot(key);
  }

  /** Another host cannot tell whether this one has run the task that set the name. */
  #checkDoubt(name: string): void {
    const doubt = this.hidden === undefined ? this.scope.definition(name)?.doubt : undefined;
    if (doubt) throw new UnknownValue(doubt);
  }
}

/** `hostvars` between two changes of any host. It is one object for all hosts, so they share what they read in it. */
export class HostVars extends View {
  readonly #views = new Map<string, ScopeView>();

  constructor(private readonly fleet: Fleet) {
    super();
  }

  override get size(): number {
    return this.keys().length;
  }

  override keys(): Value[] {
    const { hostDoubts, inventory } = this.fleet;
    if (hostDoubts.length > 0) throw new UnknownValue(needsOf(hostDoubts));
    return [...inventory.hosts.keys()];
  }

  override has(key: Value): boolean {
    return this.slot(key) !== undefined;
  }

  override slot(key: Value): Slot | undefined {
    if (typeof key !== 'string') return undefined;
    const known = this.#views.get(key);
    if (known) return known;
    const needs = needsOf(this.fleet.hostDoubts, key);
    if (needs.length > 0) throw new UnknownValue(needs);
    const host = this.fleet.host(key);
    if (!host) return undefined;
    const view = new ScopeView(this.fleet.inventoryScope(host));
    this.#views.set(key, view);
    return view;
  }
}
