import type { Operation, Request } from './request.js';

const READING: ReadonlySet<Operation> = new Set<Operation>([
  ...(['inventory', 'vars', 'render', 'plan', 'explain', 'check', 'diff'] as const),
  ...(['facts.get', 'facts.list'] as const),
]);

/** Whether a request leaves everything that is stored as it is. */
export function onlyReads(request: Request): boolean {
  return READING.has(request.op) && !('saveFacts' in request && request.saveFacts);
}
