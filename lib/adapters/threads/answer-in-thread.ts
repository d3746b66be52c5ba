import { on } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { VarforgeError } from '../../diagnostics/errors.js';
import { openService } from '../open-service.js';
import type { ThreadAnswer, ThreadChoice } from './service-thread.js';

/** Small buffers lie in a pool that others still use, so they are copied. */
function movable(chunks: readonly Uint8Array[]): ArrayBuffer[] {
  const whole = chunks.filter(({ byteLength, buffer }) => byteLength === buffer.byteLength);
  return [...new Set(whole.map(({ buffer }) => buffer as ArrayBuffer))];
}

/** The other end of a `ServiceThread`. */
export async function answerInThread(): Promise<void> {
  if (!parentPort) throw new VarforgeError('bad-request', 'only a worker thread of Varforge can run this');
  const service = await openService(process.env, workerData as ThreadChoice);
  for await (const [request] of on(parentPort, 'message')) {
    const { chunks, errorCode } = await service(request);
    parentPort.postMessage({ chunks, errorCode } satisfies ThreadAnswer, movable(chunks));
  }
}
