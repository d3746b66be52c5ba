import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { VarforgeError } from './errors.js';

const MEBIBYTE = 1024 * 1024;

/** Past this share of the memory, garbage is collected to see how much is really in use. */
const SUSPECT_SHARE = 0.85;
/** V8 itself aborts the process when four collections in a row leave 80% in use. */
const FULL_SHARE = 0.75;

/** Bytes. */
interface Ceilings {
  readonly heap: number;
  readonly process: number;
}

let ceilings: Ceilings | undefined;

function readCeilings(): Ceilings {
  const { NODE_OPTIONS = '', AWS_LAMBDA_FUNCTION_MEMORY_SIZE: lambda } = process.env;
  const options = [NODE_OPTIONS, ...process.execArgv].join(' ');
  // V8's own figure includes the young generation, which is much of a small heap and keeps nothing for long.
  const oldSpace = [...options.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  return {
    heap: Number(oldSpace) * MEBIBYTE || getHeapStatistics().heap_size_limit,
    process: Number(lambda) * MEBIBYTE || process.constrainedMemory() || Number.POSITIVE_INFINITY,
  };
}

function sharesInUse(coming: number): Ceilings {
  ceilings ??= readCeilings();
  const { used_heap_size: used, external_memory: buffers } = getHeapStatistics();
  // An answer lies in buffers, and is copied once on its way out.
  return { heap: (used + coming) / ceilings.heap, process: (used + coming + 2 * buffers) / ceilings.process };
}

function isPast(share: number, coming: number): boolean {
  return Math.max(...Object.values(sharesInUse(coming))) > share;
}

function collectGarbage(): void {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
  setFlagsFromString('--no-expose-gc');
}

export function memoryExceeded(hint = 'Raise NODE_OPTIONS=--max-old-space-size=MEGABYTES'): VarforgeError {
  return new VarforgeError('limit', 'the request needs more memory than this process has', {
    hint: `${hint}, or ask for less at a time, with \`hosts\` or \`shard\`.`,
  });
}

/**
 * The error to end a request with, before V8 or the system ends the whole process.
 * @param coming Bytes that are about to be taken from the heap.
 */
export function memoryShortage(coming: number): VarforgeError | undefined {
  if (!isPast(SUSPECT_SHARE, coming)) return undefined;
  collectGarbage();
  // The buffers that one collection finds dead may be freed only by the next.
  if (sharesInUse(coming).process > FULL_SHARE) collectGarbage();
  if (!isPast(FULL_SHARE, coming)) return undefined;
  const isOfProcess = sharesInUse(coming).process > FULL_SHARE || 'AWS_LAMBDA_FUNCTION_MEMORY_SIZE' in process.env;
  return memoryExceeded(isOfProcess ? 'Give the function or the container more' : undefined);
}
