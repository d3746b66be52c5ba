import { setTimeout as sleep } from 'node:timers/promises';
import { VarforgeError } from '../../diagnostics/errors.js';

/** The SDK throws these after four attempts in about a second, which a busy partition easily outlasts. */
const THROTTLED = /^(?:ProvisionedThroughputExceededException|ThrottlingException|RequestLimitExceeded)$/;

const FIRST_WAIT_MILLISECONDS = 50;
const LONGEST_WAIT_MILLISECONDS = 2000;

/** It ends within the HTTP API's 30 seconds. */
export const DEFAULT_PATIENCE_MILLISECONDS = 20_000;

/** Lets the calls of one request wait out DynamoDB's throttling, for as long as any of them gets somewhere. */
export class Patience {
  #lastProgress = 0;

  constructor(
    private readonly table: string,
    private readonly milliseconds: number,
  ) {}

  noteProgress(): void {
    this.#lastProgress = performance.now();
  }

  /** Repeats `call` while it is throttled, or while it says that DynamoDB put off all of its work. */
  async persist<T>(call: () => Promise<T>, isPutOff: (reply: T) => boolean = () => false): Promise<T> {
    const start = performance.now();
    for (let attempt = 0; ; attempt++) {
      try {
        const reply = await call();
        if (!isPutOff(reply)) {
          this.noteProgress();
          return reply;
        }
      } catch (error) {
        if (!(error instanceof Error && THROTTLED.test(error.name))) throw error;
      }
      if (performance.now() - Math.max(start, this.#lastProgress) >= this.milliseconds) {
        throw new VarforgeError('unavailable', `DynamoDB keeps throttling the fact table ${this.table}`, {
          hint: 'Try again later.',
        });
      }
      await sleep(Math.random() * Math.min(LONGEST_WAIT_MILLISECONDS, FIRST_WAIT_MILLISECONDS * 2 ** attempt));
    }
  }
}
