import { mergeNeeds, type Need, NO_NEEDS } from '../../diagnostics/unknown.js';
import type { Walk } from '../run.js';
import type { Position } from './batch.js';

/** Why a host runs no tasks for now. `failing` lasts until a `rescue`, and `role-ended` until the role's end. */
export type Halt = 'failing' | 'unreachable' | 'ended' | 'role-ended';

/** One host on its way through a playbook. */
export class Runner {
  /** Hears that the host has failed, ended or come back, or that its doubt over `extent` has changed. */
  onChange: ((extent?: object) => void) | undefined;
  #halt: Halt | undefined;
  #isOut = false;
  /** Whether a `rescue` may take its present failure. */
  isRescuable = false;
  /** How many of the `rescue` and `always` of the very block in which it failed it misses, having failed more than once. */
  missedSections = 0;
  /** Where it waits while other hosts go through an include or a `rescue`. */
  waitsAt: Position | undefined;
  /** What decides whether the host is really here. Empty where it surely is. */
  doubt: readonly Need[] = NO_NEEDS;
  /** Where it last failed or was lost, and how many steps had begun by then. */
  setback: { readonly position: Position; readonly steps: number } | undefined;
  invocations = 0;
  /** The tasks that it has gone on from, although they failed or may have. */
  stumbles = 0;
  readonly #doubts = new Map<object, readonly Need[]>();

  #afterDoubts: { readonly extents: readonly object[]; run(): void }[] = [];

  constructor(readonly name: string) {}

  get halt(): Halt | undefined {
    return this.#halt;
  }

  set halt(halt: Halt | undefined) {
    if ((halt === 'ended') !== (this.#halt === 'ended')) this.onChange?.();
    this.#halt = halt;
  }

  /** It counts as failed, and runs no later play. It may still run tasks of this one, such as `always`. */
  get isOut(): boolean {
    return this.#isOut;
  }

  set isOut(isOut: boolean) {
    if (isOut !== this.#isOut) this.onChange?.();
    this.#isOut = isOut;
  }

  /** @param extent Stands for the stretch of the playbook that is in doubt. */
  beginDoubt(extent: object, needs: readonly Need[]): void {
    if (needs.length === 0) return;
    this.onChange?.(extent);
    this.#doubts.set(extent, mergeNeeds(this.#doubts.get(extent) ?? NO_NEEDS, needs));
    this.doubt = mergeNeeds(this.doubt, needs);
  }

  doubtOf(extent: object): readonly Need[] {
    return this.#doubts.get(extent) ?? NO_NEEDS;
  }

  endDoubt(extent: object): void {
    if (!this.#doubts.delete(extent)) return;
    this.onChange?.(extent);
    this.doubt = [...this.#doubts.values()].reduce(mergeNeeds, NO_NEEDS);
    const due = this.#afterDoubts.filter(({ extents }) => extents.includes(extent));
    this.#afterDoubts = this.#afterDoubts.filter(({ extents }) => !extents.includes(extent));
    for (const { run } of due) run();
  }

  /** Calls `run` when the first of the host's present doubts ends. */
  afterDoubt(run: () => void): void {
    this.#afterDoubts.push({ extents: [...this.#doubts.keys()], run });
  }
}

export function running(runners: readonly Runner[]): readonly Runner[] {
  return runners.every(({ halt }) => halt === undefined) ? runners : runners.filter(({ halt }) => halt === undefined);
}

/** Runs `work`, during which those of `runners` that it leaves out wait at `position`. */
export function* leavingBehind(
  runners: readonly Runner[],
  inside: readonly Runner[],
  position: Position,
  work: Walk,
): Walk {
  const gone = inside.length < runners.length ? new Set(inside) : undefined;
  const waiting = gone ? runners.filter((runner) => !gone.has(runner) && !runner.waitsAt) : [];
  for (const runner of waiting) runner.waitsAt = position;
  yield* work;
  for (const runner of waiting) runner.waitsAt = undefined;
}

/** Runs `work` with each host in doubt for its own reasons. */
export function* underDoubt(doubts: ReadonlyMap<Runner, readonly Need[]>, work: (runners: Runner[]) => Walk): Walk {
  const extent = {};
  for (const [runner, needs] of doubts) runner.beginDoubt(extent, needs);
  yield* work([...doubts.keys()]);
  for (const runner of doubts.keys()) runner.endDoubt(extent);
}
