import type { Source } from '../diagnostics/diagnostic.js';
import type { VarforgeError } from '../diagnostics/errors.js';
import type { Need } from '../diagnostics/unknown.js';
import type { Scope } from '../eval/scope.js';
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
  args: Dict | undefined;
  content: Value | undefined;
  environment: Dict | undefined;
  delegateTo: Value | undefined;
  target: Target | undefined;
  /** The keywords that whoever runs the task must honour, such as `async` and `check_mode`. */
  options: Dict | undefined;
  needs: readonly Need[];
  /** The first is the error of a failed payload. A deferred one would meet them only if it ran, and a ready one meets them afterwards. */
  faults: readonly VarforgeError[];
}
