import { mergeNeeds, type Need, NO_NEEDS } from '../../diagnostics/unknown.js';
import { holdsSecret, withoutSecrets } from '../../eval/finalize.js';
import { concealedError } from '../../eval/secrets/conceal.js';
import { toText } from '../../python/text.js';
import { Draft } from '../draft.js';
import { settingOf } from '../fields/keywords.js';
import type { Outcome } from '../outcome.js';
import type { Batch } from './batch.js';
import type { Runner } from './runner.js';

/** Notifies the handlers of an invocation that changed something, or may have. */
export function notifyHandlers(batch: Batch, runner: Runner, outcome: Outcome, loopChanged: boolean): void {
  const { invocation } = outcome;
  const { task, run } = invocation.step;
  const changed = outcome.changedEarly ?? outcome.changed;
  const [written] = task.inherited.settings.get('notify') ?? [];
  if (task.unopened && invocation.refutedBy === undefined) {
    for (const handler of batch.notifications.all)
      if (handler !== task) batch.notifications.add(handler, runner, invocation.payload.needs);
  }
  if (
    !written ||
    (invocation.refutedBy !== undefined && invocation.proviso.length === 0) ||
    (changed === false && !loopChanged)
  )
    return;
  const { notifications } = batch;
  const { project, reveal } = run.fleet.session;
  const needs: readonly Need[] = mergeNeeds(
    mergeNeeds(invocation.doubt, invocation.proviso),
    typeof changed === 'boolean' || loopChanged ? NO_NEEDS : changed,
  );
  const draft = new Draft(task, invocation.draft.scope);
  const finalized = draft.field(() => settingOf(draft, 'notify') ?? []);
  if (finalized === undefined) {
    for (const handler of notifications.all) notifications.add(handler, runner, mergeNeeds(needs, draft.needs));
    return;
  }
  // Another name could reach any handler.
  if (draft.proviso.length > 0)
    for (const handler of notifications.all) notifications.add(handler, runner, mergeNeeds(needs, draft.proviso));
  for (const name of [withoutSecrets(finalized)]
    .flat()
    .filter((each) => typeof each === 'string')
    .map(toText)) {
    if (notifications.find(name).length > 0) {
      notifications.ask(name, runner, mergeNeeds(needs, draft.proviso));
      continue;
    }
    if (notifications.isIncomplete || draft.proviso.length > 0 || run.fleet.provisoOf(runner.name).length > 0) continue;
    const missing = notifications.missing(name, task).with({ source: written.source });
    const fault = holdsSecret(finalized) && !reveal ? concealedError(missing, project) : missing;
    const isFatal = project.config.get('ERROR_ON_MISSING_HANDLER');
    if (isFatal && needs.length === 0) run.policy.onFatal(fault);
    if (isFatal) invocation.payload.faults = [...invocation.payload.faults, fault];
    else project.warn(fault.toDiagnostic());
  }
}
