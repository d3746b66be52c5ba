import { setTimeout as sleep } from 'node:timers/promises';
import { InvokeCommand, type InvokeCommandOutput, LambdaClient } from '@aws-sdk/client-lambda';
import { VarforgeError } from '../../diagnostics/errors.js';
import { ResponseBody } from '../../service/protocol/response-body.js';
import { callAws, clientConfig, httpStatusOf } from '../aws/clients.js';
import type { Environment } from '../environment.js';
import { type Envelope, isEnvelope } from '../lambda/envelope.js';

const REQUEST_BYTES = 6 * 1024 * 1024;
/** A function is silent while it works, for up to Lambda's 15 minutes. */
const SILENCE_MILLISECONDS = 910_000;
/** Every slot of a busy account frees within a function's timeout of five minutes. */
const THROTTLED_MILLISECONDS = 330_000;
const WAIT_MILLISECONDS = { first: 100, longest: 2000 };
const ATTEMPTS = 3;

const ARN_REGION = /^arn:[\w-]+:lambda:([\w-]+):/;

export interface InvokeOptions {
  /** Whether it does no harm to carry the request out twice. Only then is it sent again when the reply is lost. */
  readonly isRepeatable?: boolean;
}

export interface RemoteReply {
  readonly answer: ResponseBody;
  readonly versions: Envelope['versions'];
}

/** A deployed function, called with the lossless `{json}` form. */
export class RemoteFunction {
  readonly #client: LambdaClient;
  #lastReplyAt = 0;

  /**
   * @param name A function's name or ARN.
   * @param patience For how many milliseconds to go on while Lambda throttles and answers none of our calls.
   */
  constructor(
    private readonly name: string,
    environment: Environment,
    private readonly patience = THROTTLED_MILLISECONDS,
  ) {
    const config = clientConfig('LAMBDA', environment);
    const requestHandler = { ...config.requestHandler, socketTimeout: SILENCE_MILLISECONDS };
    const region = ARN_REGION.exec(name)?.[1];
    // The SDK would send a request again that may have been carried out.
    this.#client = new LambdaClient({ ...config, ...(region && { region }), requestHandler, maxAttempts: 1 });
  }

  async invoke(json: string, { isRepeatable = false }: InvokeOptions = {}): Promise<RemoteReply> {
    const payload = Buffer.from(JSON.stringify({ json } satisfies Envelope));
    if (payload.length > REQUEST_BYTES) {
      throw new VarforgeError('limit', 'the request is larger than the 6 MB that Lambda takes', {
        hint: 'Send facts in several `facts.set` requests, and leave out what the results do not need.',
      });
    }
    const { FunctionError, reply } = await callAws(`invoke ${this.name}`, async () => {
      const output = await this.#send(payload, isRepeatable);
      return { ...output, reply: JSON.parse(output.Payload?.transformToString() || 'null') };
    });
    if (FunctionError) {
      throw new VarforgeError('unavailable', `${this.name} ended without an answer: ${reply?.errorMessage}`, {
        hint: 'See its log. If it ran out of memory, use more shards.',
      });
    }
    if (!isEnvelope(reply)) throw new VarforgeError('bad-request', `${this.name} is not Varforge's compile function`);
    const errorCode = reply.json.startsWith('{"error":') ? JSON.parse(reply.json).error.code : undefined;
    return { answer: new ResponseBody([Buffer.from(reply.json)], errorCode), versions: reply.versions };
  }

  async #send(payload: Buffer, isRepeatable: boolean): Promise<InvokeCommandOutput> {
    const start = Date.now();
    for (let attempt = 0, failures = 0; ; attempt++) {
      try {
        const output = await this.#client.send(new InvokeCommand({ FunctionName: this.name, Payload: payload }));
        this.#lastReplyAt = Date.now();
        return output;
      } catch (error) {
        if (httpStatusOf(error) === 429) {
          // A throttled call has not run.
          if (Date.now() - Math.max(start, this.#lastReplyAt) > this.patience) throw error;
        } else if (!mayHaveRun(error as Error)) throw error;
        else if (!isRepeatable) throw outcomeUnknown(this.name, error as Error);
        else if (++failures === ATTEMPTS) throw error;
      }
      await sleep(Math.random() * Math.min(WAIT_MILLISECONDS.longest, WAIT_MILLISECONDS.first * 2 ** attempt));
    }
  }
}

/** Lambda failed, or the connection did once it was made. */
function mayHaveRun(error: NodeJS.ErrnoException): boolean {
  const isCut = error.name === 'TimeoutError' || ['ECONNRESET', 'EPIPE', 'ETIMEDOUT'].includes(error.code ?? '');
  return isCut || (httpStatusOf(error) ?? 0) >= 500;
}

function outcomeUnknown(name: string, { message }: Error): VarforgeError {
  return new VarforgeError('unavailable', `no answer came from ${name}: ${message}`, {
    hint: 'The request may have been carried out, so it was not sent again. Look at its effect before you repeat it.',
  });
}
