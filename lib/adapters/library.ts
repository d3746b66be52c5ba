import { checkRoomForText } from '../diagnostics/budget.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { Operation, RequestOf } from '../service/protocol/request.js';
import { failureBody, type ResponseBody } from '../service/protocol/response-body.js';
import type { ResponseOf } from '../service/protocol/responses.js';
import { openService } from './open-service.js';
import { plainResponse } from './plain-response.js';
import { type Executor, RunDriver, type RunOptions, type RunRequest, type RunStatus } from './runs/driver.js';
import type { Service } from './service.js';

export interface VarforgeOptions {
  /** Where `VARFORGE_*` and `AWS_*` settings are read. Default: `process.env`. Templates never see it. */
  readonly environment?: Readonly<Record<string, string | undefined>> | undefined;
  /** The name of a deployed `compile` function, to answer in place of this process. */
  readonly remote?: string | undefined;
  /** Lets the plugins and scripts of a repo on this machine run, as they would under `ansible-playbook`. */
  readonly trust?: boolean | undefined;
}

/** A request failed as a whole. The fault of one variable or task is part of a response instead. */
export class RequestFailed extends Error {
  override readonly name = 'RequestFailed';

  constructor(readonly diagnostic: Diagnostic) {
    super(diagnostic.source ? `${diagnostic.source}: ${diagnostic.message}` : diagnostic.message);
  }
}

type Fields<Op extends Operation> = Omit<RequestOf<Op>, 'op'>;

export class Varforge {
  readonly #options: VarforgeOptions;
  #service: Promise<Service> | undefined;

  constructor(options: VarforgeOptions = {}) {
    this.#options = options;
  }

  /** Any operation. JavaScript's values lose `1.0`, which `invoke` keeps. An integer past 2^53 is a `bigint`. */
  async request<Op extends Operation>(op: Op, fields: Fields<Op>): Promise<ResponseOf<Op>> {
    const answer = await this.#answer({ ...fields, op });
    if (answer.errorCode) throw new RequestFailed(JSON.parse(answer.text()).error);
    return plainResponse(answer.text(), BigInt) as ResponseOf<Op>;
  }

  /** Answers the JSON text of a request with that of its response, which is `{error}` for a failed one. */
  async invoke(request: string): Promise<string> {
    return (await this.#answer(request)).text();
  }

  inventory(fields: Fields<'inventory'>): Promise<ResponseOf<'inventory'>> {
    return this.request('inventory', fields);
  }

  vars(fields: Fields<'vars'>): Promise<ResponseOf<'vars'>> {
    return this.request('vars', fields);
  }

  render(fields: Fields<'render'>): Promise<ResponseOf<'render'>> {
    return this.request('render', fields);
  }

  plan(fields: Fields<'plan'>): Promise<ResponseOf<'plan'>> {
    return this.request('plan', fields);
  }

  explain(fields: Fields<'explain'>): Promise<ResponseOf<'explain'>> {
    return this.request('explain', fields);
  }

  check(fields: Fields<'check'>): Promise<ResponseOf<'check'>> {
    return this.request('check', fields);
  }

  diff(fields: Fields<'diff'>): Promise<ResponseOf<'diff'>> {
    return this.request('diff', fields);
  }

  /**
   * Starts a run, or resumes the one with `request.runId`, and has `executor` carry out each payload.
   * @returns The last status: `succeeded`, `failed`, or `blocked` on a need that `options.answer` did not meet.
   */
  run(request: RunRequest, executor: Executor, options: RunOptions = {}): Promise<RunStatus> {
    return new RunDriver((op, fields) => this.request(op, fields), request, executor, options).drive();
  }

  #answer(request: string | object): Promise<ResponseBody> {
    const { environment = process.env, remote, trust } = this.#options;
    this.#service ??= openService(environment, { remote, trust: trust === true });
    return this.#service
      .then(async (service) => {
        const answer = await service(request);
        checkRoomForText(answer.byteLength, 'the answer');
        return answer;
      })
      .catch(failureBody);
  }
}
