import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Need } from '../../diagnostics/unknown.js';
import type { Operation, RequestOf } from '../../service/protocol/request.js';
import type { Json, ResponseOf } from '../../service/protocol/responses.js';
import type { RunPayload, SentFile } from '../../service/protocol/run-responses.js';

export type RunRequest = Omit<RequestOf<'run.start'>, 'op' | 'resultUrl'>;
export type RunStatus = ResponseOf<'run.get'>;

/** A module's result, as Ansible would register it. */
export type Result = Record<string, Json>;

export interface RunContext {
  readonly runId: string;
  /** The content of one of a payload's `files`, checked against its digest. */
  file(file: SentFile): Promise<Uint8Array>;
}

/**
 * Carries out one payload. A task that fails is a result, with `failed` or `unreachable`. To throw says that the
 * executor itself has failed: the run stops, and can be resumed.
 */
export type Executor = (payload: RunPayload, context: RunContext) => Result | Promise<Result>;

export interface RunOptions {
  /** How many hosts run at once. Default 5, as in Ansible. */
  readonly forks?: number | undefined;
  /** Meets a need that has a `key`, such as a `pipe` lookup. With `undefined`, the run stays blocked. */
  readonly answer?:
    | ((need: Extract<Need, { key: string }>) => Json | undefined | Promise<Json | undefined>)
    | undefined;
  /** Hears each status, the first of which has the run's id. */
  readonly onStatus?: ((status: RunStatus) => void) | undefined;
}

type Ask = <Op extends Operation>(op: Op, fields: Omit<RequestOf<Op>, 'op'>) => Promise<ResponseOf<Op>>;
type Reported = { id: string; result: Result };

const DEFAULT_FORKS = 5;
/** Escaped inside an envelope, this much still fits in Lambda's 6 MB. */
const BYTES_IN_A_CALL = 2.5 * 1024 * 1024;
/** The waits before a call is made again. Every run operation is safe to repeat. */
const RETRY_MILLISECONDS = [200, 1000, 4000, 15_000];

function wait(seconds: number | undefined): Promise<void> | undefined {
  return seconds ? sleep(seconds * 1000) : undefined;
}

/** Drives one run from its start, or from where it stands. */
export class RunDriver implements RunContext {
  readonly runId: string;
  readonly #unsent: Reported[] = [];
  /** How many payloads of the current page the service has no result for. */
  #unreported = 0;
  #sending: Promise<RunStatus | undefined> = Promise.resolve(undefined);

  constructor(
    private readonly service: Ask,
    private readonly request: RunRequest,
    private readonly execute: Executor,
    private readonly options: RunOptions,
  ) {
    this.runId = request.runId ?? randomUUID();
  }

  async drive(): Promise<RunStatus> {
    let status = this.#heard(await this.#ask('run.start', { ...this.request, runId: this.runId }));
    for (;;) {
      const next = status.state === 'running' ? await this.#runPage(status.next) : await this.#answer(status);
      if (!next) return status;
      status = next;
    }
  }

  async file({ path, sha256 }: SentFile): Promise<Uint8Array> {
    const content = Buffer.from((await this.#ask('run.file', { ...this.#address(), path, sha256 })).base64, 'base64');
    if (createHash('sha256').update(content).digest('hex') === sha256) return content;
    throw new Error(`'${path}' does not have the digest that its payload gives`);
  }

  /** After a failure no more payloads are begun, and the results of those under way are still sent. */
  async #runPage(payloads: readonly RunPayload[]): Promise<RunStatus | undefined> {
    const byHost = new Map<string, RunPayload[]>();
    for (const payload of payloads) byHost.set(payload.host, [...(byHost.get(payload.host) ?? []), payload]);
    const failures: unknown[] = [];
    this.#unreported = payloads.length;
    await pLimit(this.options.forks ?? DEFAULT_FORKS).map([...byHost.values()], async (own) => {
      try {
        for (const payload of own) {
          await wait(payload.delaySeconds);
          if (failures.length > 0) return;
          const result = await this.execute(payload, this);
          this.#unsent.push({ id: payload.id, result });
          this.#sending = this.#sending.then((status) => this.#sendAll(status));
          this.#sending.catch((error: unknown) => failures.push(error));
        }
      } catch (error) {
        failures.push(error);
      }
    });
    const status = await this.#sending;
    if (failures.length > 0) throw failures[0];
    return status;
  }

  /** Results that come while a call is under way go together in the next. */
  async #sendAll(latest: RunStatus | undefined): Promise<RunStatus | undefined> {
    let status = latest;
    while (this.#unsent.length > 0) {
      let bytes = 0;
      const isTooMany = (each: Reported, index: number): boolean => {
        bytes += Buffer.byteLength(
          JSON.stringify(each, (_, value) => (typeof value === 'bigint' ? `${value}` : value)),
        );
        return index > 0 && bytes > BYTES_IN_A_CALL;
      };
      const count = this.#unsent.findIndex(isTooMany);
      const results = this.#unsent.splice(0, count < 0 ? this.#unsent.length : count);
      this.#unreported -= results.length;
      // Until the page is done, `next` would only repeat it.
      status = await this.#next({ results, ...(this.#unreported > 0 && { maxPayloads: 1 }) });
    }
    return status;
  }

  async #answer({ needs = [] }: RunStatus): Promise<RunStatus | undefined> {
    const { answer, forks = DEFAULT_FORKS } = this.options;
    const given = await pLimit(forks).map(needs, async (need): Promise<[string, Json][]> => {
      if (!answer || !('key' in need)) return [];
      await wait(need.delaySeconds);
      const value = await answer(need);
      return value === undefined ? [] : [[need.key, value]];
    });
    return given.flat().length > 0 ? this.#next({ answers: Object.fromEntries(given.flat()) }) : undefined;
  }

  async #next(news: Pick<RequestOf<'run.next'>, 'results' | 'answers' | 'maxPayloads'>): Promise<RunStatus> {
    const { maxPayloads } = this.request;
    return this.#heard(await this.#ask('run.next', { ...this.#address(), maxPayloads, ...news }));
  }

  #heard(status: RunStatus): RunStatus {
    this.options.onStatus?.(status);
    return status;
  }

  #address(): Pick<RequestOf<'run.get'>, 'project' | 'runId' | 'vaultPasswords' | 'env' | 'reveal'> {
    const { project, vaultPasswords, env, reveal } = this.request;
    return { project, runId: this.runId, vaultPasswords, env, reveal };
  }

  async #ask<Op extends Operation>(op: Op, fields: Omit<RequestOf<Op>, 'op'>): Promise<ResponseOf<Op>> {
    for (const milliseconds of RETRY_MILLISECONDS) {
      try {
        return await this.service(op, fields);
      } catch (error) {
        if (Object(error).diagnostic?.code !== 'unavailable') throw error;
        await sleep(milliseconds);
      }
    }
    return this.service(op, fields);
  }
}
