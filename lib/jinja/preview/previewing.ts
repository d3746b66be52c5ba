import type { Source } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Slot } from '../../python/lazy.js';
import { Lazy, slotsOf } from '../../python/lazy.js';
import { iterate } from '../../python/protocols.js';
import type { Value } from '../../python/values.js';
import { defined } from '../../python/values.js';
import type { Namespace } from '../runtime/objects.js';
import type { Render } from '../runtime/render.js';
import { Hole, HoleRead, SECRET_HOLE, UNKNOWN_HOLE } from './hole.js';
import type { Certainty, Preview, Previewer, PreviewFault } from './preview.js';
import { Gaps, weaker } from './preview.js';
import { PreviewOutput } from './preview-output.js';
import { hasEffects, Spoiled } from './spoiled.js';
export interface Attempt {
  readonly source: Source | undefined;
  /** Whether the result steers later statements, which then rest on all that it rests on. */
  readonly steers?: boolean;
  /** How a fault counts that only an undefined value causes. With `tolerated`, something further out may catch it. */
  readonly undefinedIs?: 'possible' | 'tolerated' | undefined;
}

/** The state of one render that goes on past what it cannot evaluate or may not show. */
export class Previewing {
  readonly gaps = new Gaps();
  readonly spoiled: Spoiled;
  /** Set while code is walked only to see what it would do. What it would change becomes this hole. */
  rehearsal: Hole | undefined;
  /** Set where a `break` or `continue` may or may not have been reached. Its loop takes it. */
  uncertainJump: Hole | undefined;
  /** Set where not even the shape of the result can be told. */
  lost: Hole | undefined;
  /** The hole of the template file that a lookup rendered last. */
  fileHole: Hole | undefined;
  #certainty: Certainty = 'sure';
  #isProvisional = false;
  readonly #rehearsed = new Set<object>();

  constructor(readonly previewer: Previewer) {
    this.spoiled = new Spoiled(previewer);
  }

  newOutput(render: Render): PreviewOutput {
    return new PreviewOutput(render, this);
  }

  /** The result of `work`, or a hole where that is unknown, faulty or secret. */
  attempt<T>(work: () => T, how: Attempt): T | Hole {
    const { value, thrown, isSecret, proviso } = this.previewer.watch(work);
    this.gaps.addNeeds(proviso);
    this.#isProvisional ||= proviso.length > 0 && how.steers === true;
    if (thrown instanceof VarforgeError) this.noteFault(thrown, proviso.length > 0 ? 'provisional' : 'sure', how);
    else if (thrown) this.gaps.addNeeds(thrown.needs);
    if (thrown instanceof HoleRead && thrown.ofFile) this.absorb(thrown.ofFile, how);
    this.fileHole = thrown instanceof HoleRead && thrown.ofFile && !isSecret ? thrown.hole : undefined;
    if (thrown) this.previewer.onHole();
    if (thrown) return thrown instanceof HoleRead ? thrown.hole.opaque : UNKNOWN_HOLE;
    if (!isSecret) return value as T;
    this.gaps.operands.add({ name: undefined, value: (value ?? null) as Value, isSecret });
    return SECRET_HOLE;
  }

  noteFault(fault: VarforgeError, certainty: Certainty, how: Attempt): void {
    const counted = this.#counted({ fault, certainty }, how);
    if (counted) this.gaps.addFault(counted.fault, counted.certainty);
  }

  /** Takes over what lies behind the holes of a variable or a file that was read here. */
  absorb({ gaps }: Preview, how: Attempt): void {
    this.gaps.absorb(gaps, (fault) => this.#counted(fault, how));
  }

  #counted({ fault, certainty }: PreviewFault, { source, undefinedIs }: Attempt): PreviewFault | undefined {
    const own = (fault.code === 'undefined' && undefinedIs) || 'sure';
    if (own === 'tolerated') return undefined;
    const here = this.#isProvisional ? 'provisional' : this.#certainty;
    return { fault: fault.locatedAt(source), certainty: weaker(weaker(certainty, own), here) };
  }

  /** Runs `work` as something that the real render may not reach. */
  possibly<T>(work: () => T): T {
    const outer = this.#certainty;
    this.#certainty = 'possible';
    try {
      return work();
    } finally {
      this.#certainty = outer;
    }
  }

  /** Walks `node` without changing anything in place. One that is being walked already would never end. */
  rehearse<T>(node: object, cause: Hole, work: () => T): T | undefined {
    if (this.#rehearsed.has(node)) return undefined;
    const outer = this.rehearsal;
    this.rehearsal = outer && !outer.isSecret ? outer : cause.opaque;
    this.#rehearsed.add(node);
    try {
      return work();
    } finally {
      this.rehearsal = outer;
      this.#rehearsed.delete(node);
    }
  }

  beforeCall(callee: Value): void {
    if (!this.rehearsal || !hasEffects(callee)) return;
    this.spoiled.spoilByCall(callee, this.rehearsal);
    throw new HoleRead(this.rehearsal);
  }

  setField({ fields }: Namespace, name: string, value: Value): void {
    if ((this.rehearsal ?? value) instanceof Hole && !(fields.slot(name) instanceof Hole)) this.spoiled.count++;
    fields.set(name, this.rehearsal ?? value);
  }

  /** The members of a value, each read by itself, so that one hole among them spoils no other. */
  membersOf(value: Value, how: Attempt): Value[] | Hole {
    const slots = value instanceof Hole ? value.opaque : this.attempt(() => slotsOf(iterate(defined(value))), how);
    return slots instanceof Hole ? slots : slots.map((slot) => (slot instanceof Lazy ? this.#member(slot, how) : slot));
  }

  #member(slot: Lazy, how: Attempt): Value {
    const member = this.attempt(() => slot.resolve(), how);
    return member instanceof Hole ? new Hole(member.isSecret, this.previewOfSlot(slot, how)) : member;
  }

  /** A variable or member that has no value to show brings its own preview. */
  previewOfSlot(slot: Slot, how: Attempt): Value | undefined {
    const preview = this.previewer.previewOf(slot);
    this.absorb(preview, how);
    return preview.value;
  }
}
