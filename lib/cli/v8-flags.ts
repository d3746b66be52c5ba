import { setFlagsFromString } from 'node:v8';

/** V8's defaults suit a server that runs for days. Each of these saves a command some CPU time. */
export function tuneForShortRuns(): void {
  // Little survives each collection, so helper threads mostly wait for each other.
  setFlagsFromString('--no-parallel-scavenge');
  // The young generation reaches its full size at once, instead of copying what is loaded first again and again.
  setFlagsFromString('--semi-space-growth-factor=16');
  // What is loaded first lives long, and V8 would take that for the rule, and keep each task's garbage until a full collection.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // Node 20 optimises much code that is about to finish. Later versions have a cheaper tier, and lack the flag.
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=200000');
}
