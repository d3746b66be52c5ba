import type { Source } from '../../diagnostics/diagnostic.js';
import type { Need } from '../../diagnostics/unknown.js';
import type { PlayScopes } from '../../hosts/play-scopes.js';
import type { Host } from '../../project/inventory/index.js';
import type { Node, Task } from '../../project/playbook/nodes.js';
import type { Loading } from '../../project/playbook/task-loader.js';
import type { Run, Step, Walk } from '../run.js';
import type { Notifications } from './handlers.js';
import type { Runner } from './runner.js';

/** Where in a play's tree the walk is. */
export interface Position {
  readonly path: string;
  readonly isRescued: boolean;
  /** Whether a host that fails here still has an `always` to run. */
  readonly hasAlways: boolean;
  /** Stands for the tasks of the innermost block that has a `rescue`. */
  readonly rescued?: object | undefined;
  /** Tags do not apply to handlers, nor to what they include. */
  readonly inHandler: boolean;
  /** Stands for the innermost role's body. */
  readonly role: object | undefined;
  /** How many blocks lie around it. One with `always`, an import and an include count as two. */
  readonly nesting: number;
  /** In the `rescue` of a block that nothing lies around: the `nesting` of its own tasks. */
  readonly outermostRescue?: number | undefined;
}

/** One batch of hosts going through one play together. */
export interface Batch {
  readonly run: Run;
  readonly loading: Loading;
  readonly scopes: PlayScopes;
  /** Every host of the playbook so far. */
  readonly everyone: ReadonlyMap<string, Runner>;
  readonly runners: readonly Runner[];
  /** The hosts from `add_host`, which join the play's lists but run none of its tasks, and what further ones depend on. */
  readonly added: { readonly names: Set<string>; needs: readonly Need[] };
  /** The hosts that no longer count as failed, but that the play's lists stay without. */
  readonly unlisted: Set<Runner>;
  readonly notifications: Notifications;
  /** For each role's identity, the hosts that have run a task of it, with what that depends on. */
  readonly roleWork: Map<string, Map<Runner, readonly Need[]>>;
  readonly forcesHandlers: boolean;
  readonly maxFailPercentage: number | undefined;
  /** The hosts whose failure counts towards that. One that had more to run does not (max-fail-percentage). */
  readonly countedFailures: Set<Runner>;
  /** Whether hosts go on although it is passed, since their last failure was ignored. */
  hasSpared: boolean;
  /** Set where the play ends early, and by `playbook` where no later play runs either. */
  stop: 'play' | 'playbook' | undefined;
  /**
   * The hosts that count as unreachable and as failed, such as a lost one that takes the others with it. Ansible adds up
   * both counts to see whether the whole batch is out (unreachable-takes-the-batch).
   */
  readonly countedTwice: Set<Runner>;
  walk(nodes: readonly Node[], runners: readonly Runner[], position: Position): Walk;
  /** Says that a host has failed, ended or come back. */
  rosterChanged(): void;
}

export function hostOf({ run: { fleet } }: Batch, { name }: Runner): Host {
  return fleet.inventory.host(name) as Host;
}

export function beginStep({ run, scopes }: Batch, task: Task, { path, isRescued }: Position): Step {
  run.onStep?.(run.steps + 1);
  return { run, scopes, task, path, isRescued, number: run.steps++, pending: new Map() };
}

/** For what only the host's real course through this place can tell. */
export function needsOfCourse({ name: host }: Runner, { path }: Position, source: Source): readonly Need[] {
  return [{ kind: 'result', id: `${host}/${path}`, host, source }];
}

export function within(position: Position, segment: string | number): Position {
  return { ...position, path: `${position.path}.${segment}` };
}
