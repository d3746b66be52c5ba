import type { Scope } from '../eval/scope.js';
import type { Observer } from '../eval/session.js';
import type { Fleet } from '../hosts/fleet.js';
import type { PlayScopes } from '../hosts/play-scopes.js';
import type { Task } from '../project/playbook/nodes.js';
import type { Play } from '../project/playbook/play.js';
import type { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import type { LiveRun } from './live/live-run.js';
import type { TaskPayload } from './payload.js';
import type { WalkPolicy } from './policy.js';
import type { Recap } from './recap.js';
import type { Results } from './results.js';

/** A stretch of a walk. It pauses where a live run waits for its executor, and nowhere else. */
export type Walk<T = void> = Generator<void, T, void>;

/** For a run that is not live. */
export function withoutPause<T>(walk: Walk<T>): T {
  return walk.next().value as T;
}

export interface Listener {
  /** Hears each play, before the first one runs. */
  play?(play: Play): void;
  /** Hears each task that hosts come to, even `meta` and one that its tags leave out. */
  reach?(task: Task, hosts: readonly { readonly name: string }[], isWanted: boolean): void;
  /** Hears each payload, in execution order. */
  payload(payload: TaskPayload, step: Step): void;
  /**
   * Hears what a host's cached facts would be updated with.
   * @param setBy The host whose `set_fact` made them. Absent for facts that a module returned.
   */
  facts?(host: string, facts: Dict, setBy: string | undefined): void;
  /** Gives what is to watch the variables that one task reads for one host. */
  observerFor?(task: Task, host: string): Observer | undefined;
  /** Hears each scope in which a task is about to be evaluated. */
  visit?(task: Task, host: string, scope: Scope): void;
}

/** One walk through a playbook. */
export interface Run {
  readonly fleet: Fleet;
  readonly results: Results;
  /** Set where an executor carries the payloads out, so that the walk waits for it. */
  readonly live?: LiveRun | undefined;
  readonly recap?: Recap | undefined;
  readonly listener: Listener;
  readonly policy: WalkPolicy;
  steps: number;
  readonly onStep?: ((number: number) => void) | undefined;
}

/** One task, as all the hosts that reach it together meet it. */
export interface Step {
  readonly run: Run;
  readonly scopes: PlayScopes;
  readonly task: Task;
  /** Its place in the playbook's tree, which no result changes. */
  readonly path: string;
  readonly number: number;
  /** Whether a `rescue` would catch its failure. */
  readonly isRescued: boolean;
  /** What earlier hosts and items will have set in the inventory once the step ends, as in an effect's `settings`. */
  readonly pending: Map<string, Value>;
}
