import type { Value } from '../../python/values.js';
import { TemplateReference } from '../runtime/blocks.js';
import type { Evaluate, Frame } from '../runtime/render.js';
import { undefinedName } from '../runtime/undefined.js';
import type { Name } from '../syntax/tree.js';
import type { Unit } from './unit.js';

/** `template`, `block` and `function` scopes run in a frame of their own. */
export type ScopeKind = 'template' | 'block' | 'function' | 'loop' | 'with' | 'capture';

interface Binding {
  readonly slot: number;
  /**
   * Jinja's quirk: a name that is first met in a plain `set` is undefined until then, even to a loop or macro
   * above that line, and even if it is a variable.
   */
  readonly hidesOuter: boolean;
}

/** The names of one body, resolved to slots of a frame. */
export class LexicalScope {
  readonly #bindings = new Map<string, Binding>();
  readonly #mentioned = new Set<string>();
  readonly #slots: number[] = [];
  readonly #postponed: (() => void)[] = [];
  readonly #frame: { size: number };
  /** The implicit names, such as `loop`, that this scope offers and that something reads. */
  readonly implicitReads = new Set<string>();
  #conditions = 0;

  constructor(
    readonly unit: Unit,
    readonly kind: ScopeKind,
    readonly outer?: LexicalScope,
    private readonly implicit: readonly string[] = [],
  ) {
    this.#frame = outer && kind !== 'function' ? outer.#frame : { size: 0 };
  }

  /**
   * Compiles an inner body once this one is finished, since it sees the names that are set further down too.
   * The result is there when the template runs.
   */
  inner<Compiled>(
    kind: ScopeKind,
    compile: (scope: LexicalScope) => Compiled,
    implicit?: readonly string[],
  ): { readonly compiled: Compiled } {
    const pending = { compiled: undefined as Compiled };
    this.#postponed.push(() => {
      pending.compiled = new LexicalScope(this.unit, kind, this, implicit).complete(compile);
    });
    return pending;
  }

  complete<Compiled>(compile: (scope: LexicalScope) => Compiled): Compiled {
    const compiled = compile(this);
    for (const compileInner of this.#postponed.splice(0)) compileInner();
    return compiled;
  }

  get isConditional(): boolean {
    return this.#conditions > 0;
  }

  conditionally<Compiled>(compile: () => Compiled): Compiled {
    this.#conditions++;
    const compiled = compile();
    this.#conditions--;
    return compiled;
  }

  /** The nearest scope, from this one outwards, that is of none of these kinds. */
  beyond(...kinds: ScopeKind[]): LexicalScope {
    return this.outer && kinds.includes(this.kind) ? this.outer.beyond(...kinds) : this;
  }

  #knows(name: string): boolean {
    if (this.#mentioned.has(name) || this.implicit.includes(name)) return true;
    return this.outer ? this.outer.#knows(name) : false;
  }

  /** The slot that an assignment in this scope writes. */
  slotOf(name: string): number {
    let binding = this.#bindings.get(name);
    if (!binding) {
      binding = { slot: this.#frame.size++, hidesOuter: !this.isConditional && !this.#knows(name) };
      this.#bindings.set(name, binding);
      this.#slots.push(binding.slot);
      this.#mentioned.add(name);
    }
    return binding.slot;
  }

  /** Forgets what the last run of this body set. */
  clear({ slots }: Frame): void {
    for (const slot of this.#slots) slots[slot] = undefined;
  }

  /** Counts as a read of the implicit name, in the scopes that offer it. */
  readImplicit(name: string): void {
    if (this.implicit.includes(name)) this.implicitReads.add(name);
    // Jinja lets an outer macro accept `caller`, `varargs` and `kwargs` on behalf of an inner one.
    if (name !== 'loop' || !this.implicit.includes(name)) this.outer?.readImplicit(name);
  }

  /** @param instead Reads the name where no body around has set it. */
  reader(node: Name, instead?: Evaluate): Evaluate {
    const name = node.value;
    const source = this.unit.sourceOf(node);
    const missing: Evaluate = (frame) => undefinedName(name, frame.render.context, source);
    const free: Evaluate = (frame) => {
      const value = frame.page.lookUp(name);
      return value === undefined ? missing(frame) : value;
    };
    this.readImplicit(name);
    this.#mentioned.add(name);
    return this.#readerFrom(
      name,
      0,
      name === 'self' ? (frame) => new TemplateReference(frame.page) : (instead ?? free),
      missing,
    );
  }

  /** @param hops How many frames lie between the reader's and this scope's. */
  #readerFrom(name: string, hops: number, free: Evaluate, missing: Evaluate): Evaluate {
    if (this.implicitReads.has(name)) this.slotOf(name);
    const binding = this.#bindings.get(name);
    const { outer } = this;
    const outerHops = hops + Number(this.kind === 'function');
    const otherwise = binding?.hidesOuter ? missing : outer ? outer.#readerFrom(name, outerHops, free, missing) : free;
    if (!binding) return otherwise;
    const { slot } = binding;
    return (frame) => {
      let home = frame;
      for (let hop = 0; hop < hops; hop++) home = home.outer as Frame;
      const value = home.slots[slot];
      return value === undefined ? otherwise(frame) : value;
    };
  }

  /** Every local name that is set now, for an included template to see. */
  locals(frame: Frame): Map<string, Value> {
    const locals =
      this.outer?.locals(this.kind === 'function' ? (frame.outer as Frame) : frame) ?? new Map<string, Value>();
    for (const [name, { slot }] of this.#bindings) {
      const value = frame.slots[slot];
      if (value !== undefined) locals.set(name, value);
    }
    return locals;
  }
}
