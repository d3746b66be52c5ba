import type { Need } from '../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS } from '../diagnostics/unknown.js';
import { attempt, isSetback, presumed } from '../eval/attempt.js';
import { Unknown } from '../formats/source-values.js';
import { isInclude } from '../project/playbook/task.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import { Draft } from './draft.js';
import type { Effect } from './effects.js';
import { isFactModule } from './fact-modules.js';
import type { Arguments } from './fields/arguments.js';
import { argumentsOf } from './fields/arguments.js';
import { loggableNeeds } from './fields/no-log.js';
import type { Invocation } from './invocation.js';
import { LOCAL_ACTIONS } from './local/index.js';
import type { Outcome } from './outcome.js';
import { anythingMayBeSet, NO_EFFECTS } from './outcome.js';
import { previewPayload, skippedPreview } from './payload-preview.js';
import { amendedEffects, asProvisos, possibleEffects, provisionalEffects } from './possible-effects.js';
import { hasConditions, judgeResult } from './result-conditions.js';

export function skipped(invocation: Invocation): Outcome {
  const { payload, draft, doubt, proviso } = invocation;
  payload.status = 'skipped';
  const known = Dict.of({
    changed: false,
    skipped: true,
    skip_reason: 'Conditional result was False',
    false_condition: invocation.refutedBy as Value,
  });
  const result = doubt.length > 0 ? new Unknown(doubt) : known;
  if (proviso.length === 0) return { invocation, result, failed: false, changed: false, effects: NO_EFFECTS };
  const local = LOCAL_ACTIONS.get(payload.action);
  Object.assign(payload, { status: 'deferred', needs: proviso, local: local !== undefined, preview: skippedPreview() });
  const mayAct = local?.doubt !== undefined || isFactModule(payload.action);
  const possible = mayAct
    ? possibleEffects(invocation, argumentsOf(payload.action, new Draft(draft.task, draft.scope)), proviso)
    : NO_EFFECTS;
  const bringsTasks = isInclude(payload.action) || draft.task.unopened !== undefined;
  const effects = bringsTasks ? [anythingMayBeSet(proviso)] : asProvisos(possible, proviso);
  return { invocation, result, failed: false, changed: proviso, effects, proviso };
}

export function failed(invocation: Invocation): Outcome {
  invocation.payload.status = 'failed';
  const msg = `Task failed: ${invocation.draft.faults[0]?.message}`;
  const result = Dict.of({ failed: true, msg, exception: '(traceback unavailable)', changed: false });
  return { invocation, result, failed: true, changed: false, effects: NO_EFFECTS };
}

/** It may run, or it runs with arguments that are not known. Whatever it could do becomes unknown. */
export function deferred(invocation: Invocation, args: Arguments, lacking: readonly Need[]): Outcome {
  const { payload, draft } = invocation;
  const local = LOCAL_ACTIONS.get(payload.action);
  const needs = invocation.step.run.live ? lacking : loggableNeeds(lacking, draft);
  const awaited = local || isInclude(payload.action) ? needs : mergeNeeds(needs, [invocation.resultNeed()]);
  const effects = possibleEffects(invocation, args, awaited);
  const judged = judgeResult(new Unknown(awaited), draft);
  const isInert = local && !draft.task.mapping.has('changed_when') && !local.doubt;
  const changed = isInert || judged.changed === false ? false : awaited;
  return {
    invocation,
    result: judged.result,
    failed: false,
    failedWhen: judged.failedWhen === undefined ? undefined : false,
    changed,
    effects,
    effectsIfReached: effectsIfReached(invocation, args),
  };
}

/** Later tasks of an include that may not be reached still see what its `set_fact` and `include_vars` set. */
function effectsIfReached(invocation: Invocation, args: Arguments): readonly Effect[] | undefined {
  const { payload, draft, step, doubt, hasOwnDoubt, proviso } = invocation;
  const action =
    payload.action === 'set_fact' || payload.action === 'include_vars' ? LOCAL_ACTIONS.get(payload.action) : undefined;
  if (
    !action ||
    doubt.length === 0 ||
    hasOwnDoubt ||
    proviso.length > 0 ||
    draft.faults.length > 0 ||
    hasConditions(draft)
  )
    return undefined;
  const call = { run: step.run, draft, host: payload.host, args, surelyRuns: true };
  const done = draft.isClean ? presumed(attempt(draft.scope.place.session, () => action.perform(call))) : undefined;
  if (isSetback(done) || (done && args.values.has('cacheable'))) return undefined;
  const effects = done
    ? provisionalEffects(invocation, args, done.effects ?? NO_EFFECTS, NO_NEEDS)
    : (action.doubt?.(call, draft.needs) ?? NO_EFFECTS);
  return amendedEffects(effects, (definition) => ({ ...definition, doubt }));
}

/** A task that stands for those of a role or file that cannot be read. */
export function unopened(invocation: Invocation, needs: readonly Need[]): Outcome {
  const { payload, draft, step, doubt, proviso } = invocation;
  const { inline } = draft.task.action;
  Object.assign(payload, { status: 'deferred', needs: [needs, doubt, proviso].reduce(mergeNeeds), args: inline });
  if (!step.run.live) payload.preview = previewPayload(invocation, { slots: inline });
  return { invocation, result: new Unknown(needs), failed: false, changed: false, effects: [anythingMayBeSet(needs)] };
}
