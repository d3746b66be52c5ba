import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Wire } from '../../formats/wire.js';
import { type AnsibleStart, complaintsIn, Launch, tooOld } from './launch.js';
import { LinePipe } from './line-pipe.js';

export type Question =
  | { readonly ask: 'variables' }
  | { readonly ask: 'slot' | 'keys'; readonly slot: number }
  | { readonly ask: 'member'; readonly slot: number; readonly name: string };

export type Reply =
  | ({ readonly opened: readonly string[] } & (
      | { readonly value: Wire }
      | { readonly error: string; readonly isUndefined: boolean }
      | { readonly missing: string }
    ))
  /** The worker's exit code, or minus the signal that ended it. */
  | { readonly ended: number };

/** Changes the paths in a line, where the project's root differs between the two processes. */
export interface Translation {
  outward(line: string): string;
  inward(line: string): string;
}

/** One long-lived `ansible-inventory`, in which the bridge's server calls plugins. */
export class PluginProcess {
  readonly #pipe: LinePipe;
  /** Whose calls the present worker has had, if there is a worker. */
  #owner: object | undefined;
  #workers = 0;
  #isClosed = false;

  constructor(
    start: AnsibleStart,
    private readonly translation: Translation,
  ) {
    const launch = new Launch(start, 'serve');
    const logPath = join(launch.scratch, 'log');
    const log = openSync(logPath, 'w');
    this.#pipe = new LinePipe(launch.scratch);
    // Detached, it has no terminal to prompt on. It ends when the pipe closes, however this process ends.
    spawn(launch.program, launch.args, {
      ...launch.options,
      stdio: ['ignore', log, log, ...this.#pipe.childEnds],
      detached: true,
    })
      .on('error', () => this.close())
      .unref();
    closeSync(log);
    this.#pipe.releaseChildEnds();
    const greeting = JSON.parse(this.#pipe.read() ?? '{}');
    launch.removePasswords();
    if (greeting.ready) return;
    const cause = complaintsIn(readFileSync(logPath, 'utf8'));
    this.close();
    launch.remove();
    throw greeting.tooOld ? tooOld() : new VarforgeError('unavailable', `Ansible did not start: ${cause}`);
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /**
   * @param owner Each gets a fresh worker, so that nothing which a plugin imported or read outlives a request.
   * @param answer It may make calls of its own. `undefined` says that it failed.
   */
  call(owner: object, call: object, answer: (question: Question) => Wire | undefined): Reply {
    if (this.#owner !== owner) this.#replaceWorker(owner);
    const worker = this.#workers;
    this.#send(call);
    for (;;) {
      const message = this.#receive();
      if (!('ask' in message)) return message;
      const value = answer(message);
      // A call that `answer` made has taken the worker with it.
      if (this.#owner !== owner || this.#workers !== worker) return { ended: 1 };
      this.#send(value === undefined ? { failed: true } : { value });
    }
  }

  close(): void {
    if (!this.#isClosed) this.#pipe.close();
    this.#isClosed = true;
    this.#owner = undefined;
  }

  #replaceWorker(owner: object): void {
    if (this.#owner) this.#send({ retire: true });
    while (this.#owner) this.#receive();
    this.#send({ resume: true });
    this.#owner = owner;
    this.#workers++;
  }

  #send(message: object): void {
    if (!this.#isClosed) this.#pipe.write(this.translation.outward(JSON.stringify(message)));
  }

  #receive(): Reply | Question {
    const line = this.#isClosed ? undefined : this.#pipe.read();
    if (line === undefined) this.close();
    const message: Reply | Question = line === undefined ? { ended: 1 } : JSON.parse(this.translation.inward(line));
    if ('ended' in message) this.#owner = undefined;
    return message;
  }
}
