import { VarforgeError } from '../diagnostics/errors.js';
import { mergeNeeds } from '../diagnostics/unknown.js';
import { Layer } from '../eval/layers.js';
import { addMarks, provisoMarks } from '../eval/marks.js';
import { concealIfSecret } from '../eval/secrets/conceal.js';
import { Unknown } from '../formats/source-values.js';
import type { Dict } from '../python/dict.js';
import type { Arguments } from './fields/arguments.js';
import { refuseAsync } from './fields/keywords.js';
import type { Invocation } from './invocation.js';
import type { LocalAction } from './local/action.js';
import type { Outcome } from './outcome.js';
import { NO_EFFECTS, outcomeOf } from './outcome.js';
import { provisionalEffects } from './possible-effects.js';
import type { JudgedResult } from './result-conditions.js';
import { hasConditions, judgedAgain, judgeResult, says } from './result-conditions.js';
import { withNoLog } from './secret-results.js';

export function performLocally(invocation: Invocation, action: LocalAction, args: Arguments): Outcome | undefined {
  const { payload, draft, step } = invocation;
  const done = draft.field(() => {
    for (const proviso of args.provisional.values()) addMarks(provisoMarks(proviso));
    refuseAsync(draft, payload.action);
    const outcome = action.perform({ run: step.run, draft, host: payload.host, args, pending: step.pending });
    return outcome.failure
      ? { ...outcome, failure: concealIfSecret(outcome.failure, draft.scope.place.session) }
      : outcome;
  });
  if (!done) return undefined;
  const proviso = mergeNeeds(invocation.proviso, draft.lastProviso);
  if (args.provisional.size === 0) payload.args = done.shown ?? payload.args;
  const effects = provisionalEffects(invocation, args, done.effects ?? NO_EFFECTS, invocation.proviso);
  if (hasConditions(draft)) {
    // The task's own conditions already see what it sets.
    const layers = effects.flatMap((effect) =>
      effect.kind === 'define' ? new Layer('local', effect.definitions) : [],
    );
    draft.scope = draft.scope.with(...layers);
  }
  const judge = (result: Dict): JudgedResult => judgeResult(withNoLog(result, invocation), draft, invocation.attempt);
  // Only once the task is over is it known to change the inventory, and then it is judged again (inventory-changes).
  const isLate = done.effects?.some(({ kind }) => kind === 'inventory');
  const early = isLate && hasConditions(draft) ? judge(done.result.copy().set('changed', false)) : undefined;
  const isOver = early && ((early.failed && early.failedWhen !== false) || early.retryAfter !== undefined);
  const judged = !early ? judge(done.result) : isOver ? early : judgedAgain(early, says(done.result, 'changed'), draft);
  if (judged.result instanceof Unknown) {
    draft.needs = mergeNeeds(draft.needs, judged.result.needs);
    return undefined;
  }
  if (judged.failed) {
    const fault =
      judged.fault ?? done.failure ?? new VarforgeError('failed', 'the task fails by its own failed_when or until');
    if (proviso.length > 0) {
      // A task is taken to succeed unless it is known to fail.
      draft.gaps.addFault(fault.locatedAt(payload.source), 'provisional');
      draft.needs = mergeNeeds(draft.needs, proviso);
      return undefined;
    }
    draft.fail(fault);
  }
  const changedEarly = isLate ? (early?.changed ?? false) : undefined;
  payload.status = judged.failed ? 'failed' : says(done.result, 'skipped') ? 'skipped' : 'ready';
  const outcome = outcomeOf(invocation, judged, effects, proviso);
  return isLate ? { ...outcome, changedEarly } : outcome;
}
