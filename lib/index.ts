// Every export here is a promise to callers. Add to it with care.

export { RequestFailed, Varforge, type VarforgeOptions } from './adapters/library.js';
export type { Executor, Result, RunContext, RunOptions, RunRequest, RunStatus } from './adapters/runs/driver.js';
export type { Change, CheckSummary, Explanation, Finding } from './analysis/responses.js';
export type { Diagnostic, DiagnosticCode } from './diagnostics/diagnostic.js';
export type { Need } from './diagnostics/unknown.js';
export type { Operation, Request, RequestOf } from './service/protocol/request.js';
export type { Json, Payload, ResponseOf } from './service/protocol/responses.js';
export type { RunNeed, RunPayload, RunState, SentFile } from './service/protocol/run-responses.js';
export type { HostRecap } from './tasks/recap.js';
