import pLimit from 'p-limit';
import { toJson } from '../../service/protocol/response-body.js';
import type { Service } from '../service.js';
import { ServiceThread, type ThreadChoice, type ThreadEntry } from './service-thread.js';

/** More than a machine has cores, so that a quick request gets its share of them beside slow ones. */
const MOST_THREADS = 16;
const IDLE_MILLISECONDS = 60_000;

/** Answers each request on a thread that has nothing else to do. */
export function threadPool(entry: ThreadEntry, choice: ThreadChoice): Service {
  const inTurn = pLimit(MOST_THREADS);
  // The last to finish is asked next, since its caches and runs are the warmest. The others end when they stay idle.
  const idle = [new ServiceThread(entry, choice)];
  const endSpares = setTimeout(() => {
    for (const spare of idle.splice(0, idle.length - 1)) spare.end();
  }, IDLE_MILLISECONDS).unref();

  return (request) =>
    inTurn(async () => {
      const warmest = idle.pop();
      const thread = warmest?.isAlive ? warmest : new ServiceThread(entry, choice);
      const answer = await thread.ask(typeof request === 'string' ? request : toJson(request));
      if (thread.isAlive) idle.push(thread);
      endSpares.refresh();
      return answer;
    });
}
