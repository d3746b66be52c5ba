import type { DiagnosticCode } from '../../diagnostics/diagnostic.js';
import { OPERATIONS, type Operation, REQUEST_SCHEMAS } from '../../service/protocol/request.js';

export interface Route {
  readonly path: string;
  readonly op: Operation;
  /** Whether the request may have `saveFacts: true`. */
  readonly savesFacts: boolean;
}

/** IAM sees only the path, so an operation that can save facts has a second route, which can be granted apart. */
export const ROUTES: readonly Route[] = OPERATIONS.flatMap((op) => [
  { path: `/v1/${op}`, op, savesFacts: false },
  ...('saveFacts' in REQUEST_SCHEMAS[op].shape ? [{ path: savingPath(op), op, savesFacts: true }] : []),
]);

export function savingPath(op: Operation): string {
  return `/v1/${op}.saveFacts`;
}

/** 422 says that the request was understood and the project is the obstacle. */
export const STATUS_OF_ERROR = {
  'bad-request': 400,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  limit: 413,
  undefined: 422,
  type: 422,
  syntax: 422,
  template: 422,
  failed: 422,
  vault: 422,
  unsupported: 422,
  internal: 500,
  unavailable: 503,
} as const satisfies Record<DiagnosticCode, number>;
