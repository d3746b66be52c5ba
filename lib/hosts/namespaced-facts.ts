import { type Need, UnknownValue } from '../diagnostics/unknown.js';
import type { Scope } from '../eval/scope.js';
import { OwnView } from '../eval/sharing/own-view.js';
import { needsOf } from '../eval/unknown/doubts.js';
import { Unknown } from '../formats/source-values.js';
import { OnDemand, type Slot } from '../python/lazy.js';
import type { Value } from '../python/values.js';
import type { HostFacts } from './host-facts.js';
import { factKey } from './setup-facts.js';

/** Says in each `facts` need which fact was wanted. */
export function naming(needs: readonly Need[], name: string): readonly Need[] {
  return needs.map((need) => (need.kind === 'facts' ? { ...need, names: [name] } : need));
}

/** `ansible_facts`. It reads each fact when a template asks for it, and cannot be listed while any may be missing. */
export class NamespacedFacts extends OwnView {
  readonly #slots = new Map<string, Slot | undefined>();

  /** @param scope Given where a fact may hold a secret. */
  constructor(
    private readonly facts: HostFacts,
    private readonly scope?: Scope,
  ) {
    super();
  }

  override get size(): number {
    return this.keys().length;
  }

  override keys(): Value[] {
    const needs = needsOf(this.facts.missing());
    if (needs.length > 0) throw new UnknownValue(needs);
    return [...new Set(this.facts.names().map(factKey))];
  }

  override has(key: Value): boolean {
    return this.get(key) !== undefined;
  }

  override slot(key: Value): Slot | undefined {
    if (typeof key !== 'string') return undefined;
    const known = this.#slots.get(key);
    if (known !== undefined || this.#slots.has(key)) return known;
    const slot = this.#find(key);
    this.#slots.set(key, slot);
    return slot;
  }

  #find(key: string): Slot | undefined {
    const name = this.#nameOf(key);
    const raw = name === undefined ? undefined : this.facts.get(name);
    if (raw !== undefined && !(raw instanceof Unknown)) return this.scope ? this.scope.bind(raw, key) : raw;
    const needs = raw ? raw.needs : name === undefined ? [] : needsOf(this.facts.missing(name));
    if (name === undefined || needs.length === 0) return undefined;
    return new OnDemand(() => {
      throw new UnknownValue(naming(needs, name));
    });
  }

  /** Both `ansible_fqdn` and `fqdn` would stand under one key, and then the later wins. */
  #nameOf(key: string): string | undefined {
    const { facts } = this;
    const spellings = [`ansible_${key}`, key].filter((name) => factKey(name) === key);
    const present = spellings.filter((name) => facts.has(name));
    if (present.length > 1) return facts.names().findLast((name) => present.includes(name));
    const isOwnName = facts.pending.some((doubt) => doubt.returns?.(key));
    return present[0] ?? (isOwnName ? key : spellings[0]);
  }
}
