import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { VarforgeError } from '../../diagnostics/errors.js';
import { Dict } from '../../python/dict.js';
import { type Call, parseCall } from '../../service/protocol/call.js';
import { onlyReads } from '../../service/protocol/only-reads.js';
import { REQUEST_SCHEMAS } from '../../service/protocol/request.js';
import { failureBody, ResponseBody, toJson } from '../../service/protocol/response-body.js';
import { callAws } from '../aws/clients.js';
import type { Environment } from '../environment.js';
import type { Service } from '../service.js';
import { mergeShards } from './merge-shards.js';
import { type InvokeOptions, RemoteFunction, type RemoteReply } from './remote-function.js';

/** Each shard reads the whole inventory again, so smaller ones gain little. */
const HOSTS_IN_SHARD = 2000;
/** Where the account runs fewer at once, the others wait their turn. */
const CONCURRENT_SHARDS = 32;
const ATTEMPTS_AT_ONE_SHARD = 3;
const ATTEMPTS_AT_ONE_VERSION = 3;
const READING: InvokeOptions = { isRepeatable: true };

export interface RemoteOptions {
  /** For `vars`, `render` and variable diffs. By default, one for every 2,000 hosts that match. */
  readonly shards?: number | undefined;
}

/** Answers requests on a deployed function. Large ones are fanned out, and answers that went to S3 are fetched. */
export function remoteService(functionName: string, environment: Environment, options: RemoteOptions = {}): Service {
  const remote = new RemoteFunction(functionName, environment);
  async function answer(request: string | object): Promise<ResponseBody> {
    const call = parseCall(request);
    const sending = { isRepeatable: onlyReads(call.request) };
    if (call.request.resultUrl) return (await remote.invoke(toJson(call.data), sending)).answer;
    const count = canShard(call) ? (options.shards ?? (await shardCount(remote, call.data))) : 1;
    return count > 1 ? fanOut(remote, call.data, count) : (await ask(remote, call.data, sending)).answer;
  }
  return (request) => answer(request).catch(failureBody);
}

function canShard({ request, data }: Call): boolean {
  const comparesPayloads =
    request.op === 'diff' && Boolean(request.playbook ?? request.playbooks?.length ?? request.all);
  return 'shard' in REQUEST_SCHEMAS[request.op].shape && !data.has('shard') && !comparesPayloads;
}

async function shardCount(remote: RemoteFunction, request: Dict): Promise<number> {
  const fields = request.entries().filter(([name]) => String(name) in REQUEST_SCHEMAS.inventory.shape);
  const { answer } = await ask(remote, new Dict(fields).set('op', 'inventory'), READING);
  // The request itself will say what is wrong, in its own terms.
  return answer.errorCode ? 1 : Math.ceil(JSON.parse(answer.text()).hosts.length / HOSTS_IN_SHARD);
}

/** All shards must see one clock, one seed, one listing of a live inventory, and one version of each project. */
async function fanOut(remote: RemoteFunction, request: Dict, count: number): Promise<ResponseBody> {
  const shared = Dict.of({ now: new Date().toISOString(), seed: randomUUID(), listingId: randomUUID() }).update(
    request,
  );
  const shards = Array.from({ length: count }, (_, index) =>
    shared.copy().set('shard', Dict.of({ index: BigInt(index), count: BigInt(count) })),
  );
  for (let attempt = 0; attempt < ATTEMPTS_AT_ONE_VERSION; attempt++) {
    const replies = await pLimit(CONCURRENT_SHARDS).map(shards, (shard) => askShard(remote, shard));
    const answers = replies.map(({ answer }) => answer);
    const agree = replies.every(({ versions }) => isDeepStrictEqual(versions, replies[0]?.versions));
    if (agree || answers.some(({ errorCode }) => errorCode)) return mergeShards(answers);
  }
  throw new VarforgeError('unavailable', 'the project kept changing while its shards were being answered', {
    hint: 'Ask for one revision, as NAME@REVISION.',
  });
}

/** The shards' own load can throttle the fact table, and one that fails would waste all the others. */
async function askShard(remote: RemoteFunction, shard: Dict): Promise<RemoteReply> {
  for (let attempt = 1; ; attempt++) {
    const reply = await ask(remote, shard, READING);
    if (reply.answer.errorCode !== 'unavailable' || attempt === ATTEMPTS_AT_ONE_SHARD) return reply;
  }
}

async function ask(remote: RemoteFunction, request: Dict, sending: InvokeOptions): Promise<RemoteReply> {
  const reply = await remote.invoke(toJson(request), sending);
  const text = reply.answer.text();
  return text.startsWith('{"resultUrl":') ? { ...reply, answer: await download(JSON.parse(text).resultUrl) } : reply;
}

/** No message quotes the link, since whoever has it can read the answer. */
function download(resultUrl: string): Promise<ResponseBody> {
  return callAws('fetch the answer from S3', async () => {
    const response = await fetch(resultUrl);
    if (!response.ok) throw new Error(`HTTP status ${response.status}`);
    return new ResponseBody([new Uint8Array(await response.arrayBuffer())]);
  });
}
