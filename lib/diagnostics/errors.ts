import type { Diagnostic, DiagnosticCode, DiagnosticDetails, Link, Source } from './diagnostic.js';

/** An expected outcome that unwinds the stack. It records no trace, which would cost more than most templates. */
export class Signal extends Error {
  constructor(message: string) {
    const traceLimit = Error.stackTraceLimit;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = traceLimit;
  }
}

/** Most undefined values end in a `default`, so a hint that takes a search is made only when it is read. */
type Hint = string | undefined | (() => string | undefined);

/** What code may decide on, beyond the diagnostic's code. `undefined-name`: the subject is a variable that nothing defines. */
export type Reason = 'undefined-name';

type Details = Omit<DiagnosticDetails, 'hint'> & { hint?: Hint; reason?: Reason | undefined };

/** A fault that we can name. Anything else that is thrown is a bug, and is reported as `internal`. */
export class VarforgeError extends Signal {
  readonly code: DiagnosticCode;
  readonly source: Source | undefined;
  readonly subject: string | undefined;
  readonly chain: Link[] | undefined;
  readonly reason: Reason | undefined;
  #hint: Hint;

  constructor(code: DiagnosticCode, message: string, details: Details = {}) {
    super(message);
    this.code = code;
    this.source = details.source;
    this.subject = details.subject;
    this.chain = details.chain;
    this.reason = details.reason;
    this.#hint = details.hint;
  }

  get hint(): string | undefined {
    try {
      if (typeof this.#hint === 'function') this.#hint = this.#hint();
    } catch (error) {
      // The search for a likely name met something unknown, and a hint is not worth an answer.
      if (!(error instanceof Signal)) throw error;
      this.#hint = undefined;
    }
    return this.#hint;
  }

  /** Errors are remembered and thrown again, so they are copied rather than changed. */
  with({ code = this.code, message = this.message, ...changes }: Partial<Diagnostic>): VarforgeError {
    const { source, subject, chain, reason } = this;
    return new VarforgeError(code, message, { source, subject, chain, reason, hint: this.#hint, ...changes });
  }

  /** The innermost position wins: this sets `source` only where there is none yet. */
  locatedAt(source: Source | undefined): VarforgeError {
    return this.source === undefined && source !== undefined ? this.with({ source }) : this;
  }

  toDiagnostic(): Diagnostic {
    const { code, message, source, hint, subject, chain } = this;
    return {
      code,
      message,
      ...(source !== undefined && { source }),
      ...(hint !== undefined && { hint }),
      ...(subject !== undefined && { subject }),
      ...(chain !== undefined && { chain }),
    };
  }
}

/** Runs `work`, and gives `source` to a fault that has no position of its own. */
export function locating<T>(source: Source | undefined, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof VarforgeError ? error.locatedAt(source) : error;
  }
}

/** A bug, with the place in the project that was being worked on. */
export class Crash extends Error {
  constructor(
    cause: unknown,
    readonly source: Source,
  ) {
    super('Varforge failed', { cause });
  }
}

/** For a `catch` block around the work on one task. */
export function crashedAt(error: unknown, source: Source): unknown {
  return error instanceof Signal || error instanceof Crash ? error : new Crash(error, source);
}
