import { mergeNeeds, type Need } from '../../diagnostics/unknown.js';
import { holdsSecret, withoutSecrets } from '../../eval/finalize.js';
import { concealedError } from '../../eval/secrets/conceal.js';
import { NO_NEEDS } from '../../eval/unknown/doubts.js';
import { toText } from '../../python/text.js';
import { Draft } from '../draft.js';
import type { Outcome } from '../perform.js';
import type { Batch } from './batch.js';
import type { Runner } from './runner.js';

/** Notifies the handlers of a turn that changed something, or may have. */
export function notifyHandlers(batch: Batch, runner: Runner, { turn, changed }: Outcome, loopChanged: boolean): void {
  const { task, run } = turn.step;
  const [written] = task.inherited.settings.get('notify') ?? [];
  if (!written || turn.refutedBy !== undefined || (changed === false && !loopChanged)) return;
  const { notifications } = batch;
  const { project, reveal } = run.estate.inputs;
  const needs: readonly Need[] = mergeNeeds(
    turn.doubt,
    typeof changed === 'boolean' || loopChanged ? NO_NEEDS : changed,
  );
  const draft = new Draft(task, turn.draft.scope);
  const settled = draft.field(() => draft.settle(written.value, 'notify'), written.source);
  if (settled === undefined) {
    for (const handler of notifications.all) notifications.add(handler, runner, mergeNeeds(needs, draft.needs));
    return;
  }
  for (const name of [withoutSecrets(settled)]
    .flat()
    .filter((each) => typeof each === 'string')
    .map(toText)) {
    if (notifications.find(name).length > 0) {
      notifications.ask(name, runner, needs);
      continue;
    }
    const missing = notifications.missing(name, task).with({ source: written.source });
    const fault = holdsSecret(settled) && !reveal ? concealedError(missing, project) : missing;
    const isFatal = project.config.get('ERROR_ON_MISSING_HANDLER');
    if (isFatal && run.explores) turn.payload.faults = [...turn.payload.faults, fault];
    else if (isFatal && needs.length === 0) throw fault;
    else project.warn(fault.toDiagnostic());
  }
}
