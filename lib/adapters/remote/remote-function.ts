import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { VarforgeError } from '../../diagnostics/errors.js';
import { ResponseBody } from '../../service/protocol/response-body.js';
import { callAws, clientConfig } from '../aws/clients.js';
import type { Environment } from '../environment.js';
import { type Envelope, isEnvelope } from '../lambda/envelope.js';

const REQUEST_BYTES = 6 * 1024 * 1024;
/** A function is silent while it works, for up to Lambda's 15 minutes. */
const SILENCE_MILLISECONDS = 910_000;

export interface RemoteReply {
  readonly answer: ResponseBody;
  readonly versions: Envelope['versions'];
}

/** A deployed function, called with the lossless `{json}` form. */
export class RemoteFunction {
  readonly #client: LambdaClient;

  /** @param name A function's name or ARN. */
  constructor(
    private readonly name: string,
    environment: Environment,
  ) {
    const config = clientConfig('LAMBDA', environment);
    const requestHandler = { ...config.requestHandler, socketTimeout: SILENCE_MILLISECONDS };
    this.#client = new LambdaClient({ ...config, requestHandler });
  }

  async invoke(json: string): Promise<RemoteReply> {
    const payload = Buffer.from(JSON.stringify({ json } satisfies Envelope));
    if (payload.length > REQUEST_BYTES) {
      throw new VarforgeError('limit', 'the request is larger than the 6 MB that Lambda takes', {
        hint: 'Send facts in several `facts.set` requests, and leave out what the results do not need.',
      });
    }
    const { FunctionError, reply } = await callAws(`invoke ${this.name}`, async () => {
      const output = await this.#client.send(new InvokeCommand({ FunctionName: this.name, Payload: payload }));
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
}
