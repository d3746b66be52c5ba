import { VarforgeError } from '../../diagnostics/errors.js';
import { unlessFaulty } from '../../project/playbook/task-loader.js';
import { type Run, type Walk, withoutPause } from '../run.js';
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

/**
 * Walks a playbook, and tells the run's listener of each payload.
 * @returns Whether `ansible-playbook` would exit with success.
 */
export function* walkPlaybook(run: Run, path: string): Walk<boolean> {
  checkLimitPattern(run);
  const { loading, plays } = openPlaybook(run.fleet, path, run.policy.onFatal);
  // As in Ansible, every play is read before the first one runs.
  const loaded = plays.flatMap((load) => unlessFaulty(loading, load));
  for (const play of loaded) run.listener.play?.(play);
  const everyone = new Map<string, Runner>();
  for (const [index, play] of loaded.entries()) {
    try {
      if (!(yield* new PlayRun(run, loading, everyone, play).go(index))) return false;
    } catch (error) {
      if (!(error instanceof VarforgeError) || error.code === 'limit') throw error;
      run.policy.onFatal(error);
    }
  }
  return ![...everyone.values()].some(({ isOut }) => isOut);
}

/** The whole walk at once, for a run that has no executor to wait for. */
export function runPlaybook(run: Run, path: string): void {
  withoutPause(walkPlaybook(run, path));
}
