import type { Diagnostic } from '../diagnostics/diagnostic.js';

export class SourceReport {
  updated = 0;
  /** The cache already held these facts. */
  unchanged = 0;
  /** Nothing was taken, since the host's facts have been changed, replaced or deleted since. */
  older = 0;
  unmatched = 0;
  /** Delivered longer ago than facts last. */
  expired = 0;
  failed = 0;
  /** Those too of which only some facts were passed over. */
  readonly olderOrigins: string[] = [];
  readonly expiredOrigins: string[] = [];
  readonly unmatchedOrigins: string[] = [];
  readonly failures: { origin: string; error: Diagnostic }[] = [];
  readonly warnings: Diagnostic[] = [];
  /** Why the source was not read to its end. What was stored before then is kept. */
  error: Diagnostic | undefined = undefined;
}
