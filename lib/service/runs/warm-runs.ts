import { createHash } from 'node:crypto';
import { getHeapStatistics } from 'node:v8';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Backend } from '../backend.js';
import type { Journal } from './journal.js';
import { Progress } from './progress.js';
import type { Access } from './run-fleet.js';

/** A walk holds its hosts' facts, so few are kept, and only one once the heap is half full. */
const KEPT_RUNS = 4;
/** It also holds what it has decrypted, so an idle one is dropped. */
const IDLE_MILLISECONDS = 30 * 60 * 1000;

interface Seat {
  readonly inTurn: LimitFunction;
  progress?: Progress;
}

/** The runs that this process can resume. They are only a cache: any of them can be replayed from its journal. */
export class WarmRuns {
  readonly #seats = new LRUCache<string, Seat>({
    max: KEPT_RUNS,
    ttl: IDLE_MILLISECONDS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });

  /** Gives `work` the run as far as it is stored. Calls on one run take turns. */
  use<T>(
    journal: Journal,
    project: string,
    access: Access,
    backend: Backend,
    work: (progress: Progress) => Promise<T>,
  ): Promise<T> {
    const key = createHash('sha256')
      .update(JSON.stringify([journal.pointer.journal, access]))
      .digest('hex');
    const seat = this.#seats.get(key) ?? { inTurn: pLimit(1) };
    const heap = getHeapStatistics();
    if (heap.used_heap_size > heap.heap_size_limit / 2) this.#seats.clear();
    this.#seats.set(key, seat);
    return seat.inTurn(async () => {
      seat.progress ??= await Progress.open(journal, project, access, backend);
      await seat.progress.catchUp(backend);
      return work(seat.progress);
    });
  }
}
