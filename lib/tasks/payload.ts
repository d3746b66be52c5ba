import type { Source } from '../diagnostics/diagnostic.js';
import type { VarforgeError } from '../diagnostics/errors.js';
import type { Need } from '../diagnostics/unknown.js';
import type { Scope } from '../eval/scope.js';
import type { Gaps } from '../jinja/preview/preview.js';
import type { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';

export type Status = 'ready' | 'skipped' | 'failed' | 'deferred';

/** How to reach the target. Each member may be a secret. */
export interface Connection {
  readonly type: Value;
  readonly address?: Value | undefined;
  readonly port?: Value | undefined;
  readonly user?: Value | undefined;
}

export interface Target {
  readonly connection: Connection;
  readonly become: { readonly method: Value; readonly user: Value } | undefined;
  readonly variables: Dict | undefined;
}

/** A payload with everything known filled in. Beside `args` and `content`, it has only what the payload itself lacks. */
export interface PayloadPreview {
  /** Set where the task is skipped unless an unopened source overrides what its condition read. */
  readonly skipped?: true;
  args?: Dict | undefined;
  content?: Value | undefined;
  environment?: Dict | undefined;
  item?: Value | undefined;
  /** The list of a loop whose items are not known. */
  loop?: Value | undefined;
  /** The conditions that cannot be judged, as written. */
  when?: string[] | undefined;
  readonly target?: Target | undefined;
  readonly gaps: Gaps;
}

/** One task for one host and loop item. Values are finalized, with their secrets wrapped. */
export interface TaskPayload {
  readonly id: string;
  readonly step: number;
  readonly host: string;
  readonly source: Source;
  /** The variables as they were before the task ran. */
  readonly scope: Scope;
  name: Value;
  item: Value | undefined;
  status: Status;
  action: string;
  local: boolean;
  /** Whether nothing unknown or provisional decides if it runs, even if its arguments are not known. */
  surelyRuns: boolean;
  args: Dict | undefined;
  content: Value | undefined;
  environment: Dict | undefined;
  delegateTo: Value | undefined;
  target: Target | undefined;
  /** The keywords that whoever runs the task must honour, such as `async` and `check_mode`. */
  options: Dict | undefined;
  /** For one that is deferred, has failed or hides a secret. A live run makes none. */
  preview: PayloadPreview | undefined;
  needs: readonly Need[];
  /** The first is the error of a failed payload. A deferred one would meet them only if it ran, and a ready one meets them afterwards. */
  faults: readonly VarforgeError[];
}
