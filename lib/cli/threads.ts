import { availableParallelism } from 'node:os';
import type { Command } from 'commander';
import { openService, type ServiceChoice } from '../adapters/open-service.js';
import type { Service } from '../adapters/service.js';
import type { ThreadEntry } from '../adapters/threads/service-thread.js';
import { RequestAborted } from '../diagnostics/budget.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { limitsFromEnvironment } from '../diagnostics/limits.js';
import type { OnProgress } from '../service/backend.js';

const HIDDEN_COMMAND = 'answer-in-thread';

/** Each thread loads the inventory and warms up V8's compiler for itself, which fewer hosts would not repay. */
const HOSTS_FOR_A_THREAD = 5000;
/** Each also has a heap of its own. */
const MOST_THREADS = 8;

/** A thread runs the command's own script. */
export const THREAD_ENTRY: ThreadEntry = [process.argv[1] as string, HIDDEN_COMMAND];

export function threadCommand(program: Command): void {
  program
    .command(HIDDEN_COMMAND, { hidden: true })
    .action(async () => (await import('../adapters/threads/answer-in-thread.js')).answerInThread());
}

export function threadsFor(hosts: number, cores: number): number {
  return Math.max(1, Math.min(cores, MOST_THREADS, Math.floor(hosts / HOSTS_FOR_A_THREAD)));
}

/**
 * Answers a `vars` request. It begins on this thread, which learns the number of hosts at no cost to a small request.
 * Where they are many, it stops before the first and starts again in shards.
 */
export function spreadingService({ shards, listings, onProgress }: ServiceChoice): Service {
  return async (request) => {
    let threads = 1;
    const countHosts: OnProgress = (unit, number, total = 0) => {
      if (unit === 'host' && number === 1)
        threads = shards === undefined ? threadsFor(total, availableParallelism()) : Math.min(shards, total);
      if (threads > 1) throw new RequestAborted(new VarforgeError('limit', 'too many hosts for one thread'));
      onProgress?.(unit, number, total);
    };
    const answer = await (await openService(process.env, { listings, onProgress: countHosts }))(request);
    if (threads === 1) return answer;
    const { answerInShards } = await import('../adapters/threads/answer-in-shards.js');
    const here = await openService(process.env, {
      listings,
      onProgress: (unit, number, total = 0) => onProgress?.(unit, number * threads, total * threads),
    });
    const limits = limitsFromEnvironment(process.env);
    return answerInShards(request, here, { entry: THREAD_ENTRY, choice: { listings }, threads, limits });
  };
}
