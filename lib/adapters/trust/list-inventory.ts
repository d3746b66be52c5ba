import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { VarforgeError } from '../../diagnostics/errors.js';
import { type Limits, limitExceeded } from '../../diagnostics/limits.js';
import { type AnsibleStart, complaintsIn, Launch, tooOld } from './launch.js';

/** Runs `ansible-inventory` on one source. */
export async function listInventory(start: AnsibleStart, source: string, limits: Limits): Promise<string> {
  const launch = new Launch(start, 'list', source);
  try {
    // In a group of its own, so that a script which hangs is ended with it.
    const child = spawn(launch.program, launch.args, {
      ...launch.options,
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      detached: true,
    });
    await once(child, 'spawn').catch((error: Error) => {
      throw new VarforgeError('unavailable', `could not start ansible-inventory: ${error.message}`);
    });
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      process.kill(-(child.pid as number), 'SIGKILL');
    }, limits.inventoryMilliseconds);
    const [output, listing] = await Promise.all([text(child.stdio[2] as Readable), text(child.stdio[3] as Readable)]);
    clearTimeout(timer);
    if (isLate) throw limitExceeded('inventoryMilliseconds', limits);
    if (listing.startsWith('{"tooOld"')) throw tooOld();
    if (listing) return listing;
    throw new VarforgeError('failed', `Ansible could not read this source: ${complaintsIn(output)}`);
  } finally {
    launch.remove();
  }
}
