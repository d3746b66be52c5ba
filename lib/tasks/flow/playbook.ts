import { VarforgeError } from '../../diagnostics/errors.js';
import { unlessFaulty } from '../../project/playbook/task-loader.js';
import type { Run } from '../run.js';
import { openPlaybook } from './loading.js';
import { PlayRun } from './play.js';
import type { Runner } from './runner.js';

function checkLimitPattern({ fleet: { inventory, options, session } }: Run): void {
  if (options.limit === undefined) return;
  const mismatches: VarforgeError[] = [];
  const matched = inventory.match(options.limit, (mismatch) => mismatches.push(mismatch));
  if (matched.length === 0 && inventory.hosts.size > 0) {
    throw mismatches[0] ?? new VarforgeError('not-found', `no host matches '${options.limit}'`);
  }
  for (const mismatch of mismatches) session.project.warn(mismatch.toDiagnostic());
}

/** Walks a playbook, and tells the run's listener of each payload. */
export function runPlaybook(run: Run, path: string): void {
  checkLimitPattern(run);
  const { loading, plays } = openPlaybook(run.fleet, path, run.policy.onFatal);
  // As in Ansible, every play is read before the first one runs.
  const loaded = plays.flatMap((load) => unlessFaulty(loading, load));
  const everyone = new Map<string, Runner>();
  for (const [index, play] of loaded.entries()) {
    const [goesOn = true] = unlessFaulty(loading, () => new PlayRun(run, loading, everyone, play).go(index));
    if (!goesOn) return;
  }
}
