import { randomUUID } from 'node:crypto';
import { type Limits, limitExceeded } from '../../diagnostics/limits.js';
import { Dict } from '../../python/dict.js';
import { readRequest } from '../../service/protocol/call.js';
import { failureBody, type ResponseBody, toJson } from '../../service/protocol/response-body.js';
import { mergeShards } from '../remote/merge-shards.js';
import type { Service } from '../service.js';
import { ServiceThread, type ThreadChoice, type ThreadEntry } from './service-thread.js';

export interface Spread {
  readonly entry: ThreadEntry;
  readonly choice: ThreadChoice;
  /** This one included. */
  readonly threads: number;
  readonly limits: Limits;
}

/** Answers the first shard `here`, and each of the others on a thread of its own. */
export async function answerInShards(request: string | object, here: Service, spread: Spread): Promise<ResponseBody> {
  const { entry, choice, threads: count, limits } = spread;
  const shared = Dict.of({ now: new Date().toISOString(), seed: randomUUID(), listingId: randomUUID() }).update(
    readRequest(request),
  );
  const shard = (index: number): Dict =>
    shared.copy().set('shard', Dict.of({ index: BigInt(index), count: BigInt(count) }));
  const threads = Array.from({ length: count - 1 }, () => new ServiceThread(entry, choice));
  try {
    const others = threads.map((thread, index) => thread.ask(toJson(shard(index + 1))));
    const first = await here(shard(0));
    const whole = first.errorCode ? first : mergeShards([first, ...(await Promise.all(others))]);
    return whole.byteLength > limits.answerBytes ? failureBody(limitExceeded('answerBytes', limits)) : whole;
  } finally {
    for (const thread of threads) thread.end();
  }
}
