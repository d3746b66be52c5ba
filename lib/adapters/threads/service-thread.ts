import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { DiagnosticCode } from '../../diagnostics/diagnostic.js';
import { memoryExceeded } from '../../diagnostics/memory.js';
import { failureBody, ResponseBody } from '../../service/protocol/response-body.js';
import type { ServiceChoice } from '../open-service.js';

/** A script, with its arguments, that calls `answerInThread`. */
export type ThreadEntry = readonly [script: string, ...args: string[]];

export type ThreadChoice = Pick<ServiceChoice, 'allowsReveal' | 'trust' | 'listings'>;

export interface ThreadAnswer {
  readonly chunks: readonly Uint8Array[];
  readonly errorCode: DiagnosticCode | undefined;
}

/** A worker thread that answers one request at a time. */
export class ServiceThread {
  readonly #worker: Worker;
  #isAlive = true;

  constructor([script, ...argv]: ThreadEntry, choice: ThreadChoice) {
    this.#worker = new Worker(script, { argv, workerData: choice });
    this.#worker.on('error', () => {
      this.#isAlive = false;
    });
    // Only a request keeps the process alive, through its listener.
    this.#worker.unref();
  }

  get isAlive(): boolean {
    return this.#isAlive;
  }

  /** A thread that dies takes only its own request with it. */
  async ask(request: string): Promise<ResponseBody> {
    this.#worker.postMessage(request);
    try {
      const [{ chunks, errorCode }] = (await once(this.#worker, 'message')) as [ThreadAnswer];
      return new ResponseBody(chunks, errorCode);
    } catch (error) {
      return failureBody(
        (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY' ? memoryExceeded() : error,
      );
    }
  }

  end(): void {
    this.#isAlive = false;
    void this.#worker.terminate();
  }
}
