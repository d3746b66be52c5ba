import type { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS, type UnknownValue } from '../../diagnostics/unknown.js';
import type { Slot } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
/**
 * Whether a run that gets this far meets a fault. `possible` lies in a branch that may not be taken, and `provisional`
 * is met only if no unopened source overrides what was read.
 */
export type Certainty = 'sure' | 'possible' | 'provisional';

const BY_STRENGTH: readonly Certainty[] = ['sure', 'possible', 'provisional'];

export function weaker(one: Certainty, other: Certainty): Certainty {
  return BY_STRENGTH.indexOf(one) < BY_STRENGTH.indexOf(other) ? other : one;
}

export interface PreviewFault {
  readonly fault: VarforgeError;
  readonly certainty: Certainty;
}

/** A known value that went into a hole. It may be a secret, and its members may still be lazy. */
export interface Operand {
  /** How the template spells it, if it is a plain path. */
  readonly name: string | undefined;
  readonly value: Value;
  readonly isSecret: boolean;
}

/** What lies behind the holes of one preview. */
export class Gaps {
  needs: readonly Need[] = NO_NEEDS;
  /** A set, since one variable may be reached by many ways. */
  readonly operands = new Set<Operand>();
  readonly #faults = new Map<string, PreviewFault>();

  get faults(): PreviewFault[] {
    return [...this.#faults.values()];
  }

  addNeeds(needs: readonly Need[]): void {
    this.needs = mergeNeeds(this.needs, needs);
  }

  addFault(fault: VarforgeError, certainty: Certainty): void {
    const key = `${fault.code} ${fault.source} ${fault.message}`;
    const known = this.#faults.get(key);
    if (!known || weaker(known.certainty, certainty) !== certainty) this.#faults.set(key, { fault, certainty });
  }

  /** @param adjust Says how each fault counts here, if it does. */
  absorb(other: Gaps, adjust: (fault: PreviewFault) => PreviewFault | undefined = (fault) => fault): void {
    this.addNeeds(other.needs);
    for (const operand of other.operands) this.operands.add(operand);
    for (const each of other.#faults.values()) {
      const adjusted = adjust(each);
      if (adjusted) this.addFault(adjusted.fault, adjusted.certainty);
    }
  }
}

/** A value with everything known filled in. It holds no secret, unless the request reveals them. */
export interface Preview {
  /** Finalized, with a `HoledText` for each leaf that has holes. Absent where there is not even Jinja to show. */
  readonly value: Value | undefined;
  readonly gaps: Gaps;
}

/** What came of some work, and what it read. A fault that could quote a secret is already concealed. */
export interface Watched<T> {
  readonly value: T | undefined;
  readonly thrown: VarforgeError | UnknownValue | undefined;
  readonly isSecret: boolean;
  readonly proviso: readonly Need[];
}

/** What a preview's render asks of its caller, beyond the context. */
export interface Previewer {
  /** Stands for a secret. */
  readonly mask: string;
  /** What `work` reads is not counted as read by its caller. */
  watch<T>(work: () => T): Watched<T>;
  /** A variable, without evaluating it. */
  slotOf(name: string): Slot | undefined;
  previewOf(slot: Slot): Preview;
  /** Whether a container is a whole scope or host list, which is too large to go through. */
  isView(value: Value): boolean;
  /** Hears of each hole. What it stands for may have drawn random numbers, so later draws are unknown. */
  onHole(): void;
}
