import { createHash } from 'node:crypto';
import type { AnswerableNeed, Need } from '../diagnostics/unknown.js';
import { mergeNeeds } from '../diagnostics/unknown.js';
import type { Project } from '../project/project.js';
import type { PythonPlugins } from '../project/python-plugins.js';
import type { Dict } from '../python/dict.js';
import type { Slot } from '../python/lazy.js';
import type { Value } from '../python/values.js';
import type { Scope } from './scope.js';
import type { SharedResults } from './sharing/shared-results.js';

/** The clock and chance of one request. It notes their use, so that the answer can say how to repeat it. */
export class Circumstances {
  usedClock = false;
  usedSeed = false;

  /** @param time Epoch milliseconds. */
  constructor(
    readonly time: number,
    readonly seed: string | number,
  ) {}

  now(): number {
    this.usedClock = true;
    return this.time;
  }

  /** In [0, 1). It depends on nothing drawn elsewhere, so shards, limits and later results do not change it. */
  random(place: readonly (string | number)[]): number {
    this.usedSeed = true;
    const digest = createHash('sha256')
      .update(JSON.stringify([String(this.seed), ...place]))
      .digest();
    return digest.readUIntBE(0, 6) / 2 ** 48;
  }
}

/** Watches the real resolver, for `explain` and `diff`. */
export interface Observer {
  /** `work` evaluates a template in the definition of `name`. */
  evaluating<T>(scope: Scope, name: string, work: () => T): T;
  /** @returns What the reader gets in place of `slot`. */
  read(scope: Scope, name: string, slot: Slot | undefined): Slot | undefined;
  readFile(path: string): void;
}

/** Stands for the executor of a live run. */
export interface Asker {
  /**
   * Gives the answer, or unwinds the task until there is one.
   * @param stableKey The need's key in the form that is the same with and without `reveal`.
   */
  ask(need: AnswerableNeed, stableKey: string): Value;
  /** From here on, a lookup may see what the current task did. */
  taskHasRun(): void;
}

/** What every evaluation of one request may draw on. */
export interface Session {
  readonly project: Project;
  readonly plugins: PythonPlugins;
  readonly env: ReadonlyMap<string, string>;
  readonly answers: Dict;
  /** Meets the needs that `answers` does not. */
  asker?: Asker | undefined;
  readonly circumstances: Circumstances;
  /** `hash_behaviour = merge`. */
  readonly mergesHashes: boolean;
  readonly isLegacy: boolean;
  readonly allowsBrokenConditionals: boolean;
  readonly reveal: boolean;
  /** False where templates that came in the request may not read secrets. */
  readonly allowsReveal: boolean;
  /** The inline vault values that have been decrypted. */
  readonly inlineSecrets: Set<string>;
  /** The other secret texts that have been read. */
  readonly secretTexts: Set<string>;
  /** Absent where every template must be evaluated afresh. */
  readonly shared: SharedResults | undefined;
  /** What the request as a whole has come to rest on. */
  readonly proviso: {
    /** For which tasks run, and on which hosts. */
    flow: readonly Need[];
    /** For that, and for every variable that a task could set. */
    variables: readonly Need[];
    /** For which hosts are still in their play. */
    roster: readonly Need[];
  };
  observer?: Observer | undefined;
}

export function observed<T>(session: Session, observer: Observer | undefined, work: () => T): T {
  const outer = session.observer;
  session.observer = observer;
  try {
    return work();
  } finally {
    session.observer = outer;
  }
}

/** What shapes the flow also shapes the roster. */
export function addProviso({ proviso }: Session, part: keyof Session['proviso'], needs: readonly Need[]): void {
  for (const each of new Set([part, part === 'roster' ? part : 'flow', 'roster'] as const))
    proviso[each] = mergeNeeds(proviso[each], needs);
}
