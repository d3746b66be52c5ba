import type { Task } from '../../project/playbook/nodes.js';
import { Dict } from '../../python/dict.js';
import { targetOf } from '../fields/target.js';
import { Invocation } from '../invocation.js';
import type { LiveRun } from '../live/live-run.js';
import type { Step, Walk } from '../run.js';
import { type Batch, beginStep, hostOf, type Position } from './batch.js';
import type { Runner } from './runner.js';

function* resetOne(live: LiveRun, batch: Batch, step: Step, runner: Runner): Walk {
  const prepare = (): Invocation => {
    const invocation = new Invocation(step, { host: hostOf(batch, runner), tiers: [], doubt: runner.doubt });
    const { payload, draft } = invocation;
    payload.args = Dict.of({ _raw_params: 'reset_connection' });
    payload.target = draft.field(() => targetOf(draft, draft.scope, runner.name));
    return invocation;
  };
  yield* live.order(yield* live.evaluate(runner.name, { own: `${runner.name}/${step.path}` }, prepare));
}

/** Only an executor has connections, so a plan shows nothing of this. Ansible ignores the task's `when`. */
export function* resetConnections(batch: Batch, task: Task, runners: readonly Runner[], position: Position): Walk {
  const { live } = batch.run;
  if (!live) return;
  const step = beginStep(batch, { ...task, inherited: { ...task.inherited, conditions: [] } }, position);
  yield* live.together(new Map(runners.map((runner) => [runner.name, resetOne(live, batch, step, runner)])));
}
