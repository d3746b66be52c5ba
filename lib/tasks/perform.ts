import { mergeNeeds, NO_NEEDS } from '../diagnostics/unknown.js';
import { holdsSecret } from '../eval/finalize.js';
import { Unknown } from '../formats/source-values.js';
import { isInclude } from '../project/playbook/task.js';
import { Dict } from '../python/dict.js';
import { controllerWriteOf } from './controller-writes.js';
import { ANY_HOST } from './effects.js';
import type { Arguments } from './fields/arguments.js';
import { certainFlag } from './fields/keywords.js';
import type { Invocation } from './invocation.js';
import type { LocalAction } from './local/action.js';
import { LOCAL_ACTIONS } from './local/index.js';
import { deferred, failed, skipped, unopened } from './not-performed.js';
import type { Outcome } from './outcome.js';
import { NO_EFFECTS } from './outcome.js';
import type { Fields } from './payload-fields.js';
import { evaluateFields } from './payload-fields.js';
import { previewPayload, skippedPreview } from './payload-preview.js';
import { performLocally } from './perform-locally.js';
import { performRemotely } from './perform-remotely.js';
import { amendedEffects, toEitherHost } from './possible-effects.js';

function includeResult(action: string, args: Dict): Dict {
  if (action !== 'include_tasks') return Dict.of({ include_args: args, changed: false });
  return Dict.of({
    include: args.get('file') ?? args.get('_raw_params') ?? null,
    include_args: new Dict(),
    changed: false,
  });
}

function decide(invocation: Invocation, local: LocalAction | undefined, args: Arguments): Outcome {
  const { payload, draft, doubt, proviso } = invocation;
  const goesOn = invocation.step.run.policy.onFailure === 'go-on';
  if (draft.isClean && doubt.length === 0) {
    if (isInclude(payload.action)) {
      const result = includeResult(payload.action, args.values);
      return {
        invocation,
        result,
        failed: false,
        changed: false,
        effects: NO_EFFECTS,
        proviso: mergeNeeds(proviso, draft.proviso),
      };
    }
    const outcome = local ? performLocally(invocation, local, args) : performRemotely(invocation, args);
    if (outcome && !(goesOn && payload.status === 'failed')) return outcome;
  }
  const isFailure = draft.faults.length > 0 && doubt.length + proviso.length === 0;
  if (isFailure && !goesOn) return failed(invocation);
  payload.status = isFailure ? 'failed' : 'deferred';
  payload.needs = isFailure ? NO_NEEDS : [doubt, draft.needs, proviso, draft.proviso].reduce(mergeNeeds);
  // Where the host goes on, what a failed task would have set is unknown, so that its readers are not blamed too.
  const outcome = deferred(invocation, args, isFailure ? [invocation.resultNeed()] : payload.needs);
  return { ...outcome, failed: isFailure };
}

function isMasked({ payload, step }: Invocation): boolean {
  return !step.run.fleet.session.reveal && (holdsSecret(payload.args ?? null) || holdsSecret(payload.content ?? null));
}

/** Defers a payload that rests on an unopened source, and gives a preview to one that does not say everything. */
function conclude(invocation: Invocation, fields: Fields): void {
  const { payload, draft, step } = invocation;
  const ofHost = draft.scope.isCertain ? NO_NEEDS : step.run.fleet.provisoOf(payload.host);
  const proviso = mergeNeeds(mergeNeeds(invocation.proviso, draft.proviso), ofHost);
  if (proviso.length > 0 && payload.status !== 'failed') {
    if (payload.status === 'skipped') payload.preview = skippedPreview();
    payload.status = 'deferred';
    payload.needs = mergeNeeds(payload.needs, proviso);
  }

  const isPastLimit = draft.faults.some(({ code }) => code === 'limit');
  if (
    step.run.live ||
    payload.preview ||
    isPastLimit ||
    payload.status === 'skipped' ||
    (payload.status === 'ready' && !isMasked(invocation))
  )
    return;
  payload.preview = previewPayload(invocation, fields);
  if (payload.status === 'deferred') payload.needs = mergeNeeds(payload.needs, payload.preview.gaps.needs);
}

function performFields(invocation: Invocation): Outcome {
  const { payload, draft, step } = invocation;
  const local = LOCAL_ACTIONS.get(payload.action);
  payload.local = local !== undefined;
  const { faults } = draft;
  const fields = evaluateFields(invocation, local);
  // After a fault in its condition, nothing says that the task would have run.
  if (faults.length > 0) draft.faults = faults;
  const { scope } = draft;
  const outcome = decide(invocation, local, fields.args);
  const afterwards = draft.scope;
  draft.scope = scope;
  conclude(invocation, fields);
  draft.scope = afterwards;
  const shown = payload.status === 'deferred' ? payload.preview?.args : undefined;
  const write =
    local || payload.status === 'failed'
      ? undefined
      : controllerWriteOf(
          payload.action,
          shown ?? fields.args.values,
          fields.reach,
          step.run.fleet.playbookFolder,
          invocation.hasUnknownDelegate,
        );
  outcome.args = fields.args;
  if (write) outcome.effects = [...outcome.effects, { kind: 'write', write }];
  return outcome;
}

/** Evaluates the rest of an invocation, and fills in its payload. */
export function perform(invocation: Invocation): Outcome {
  const { payload, draft, delegate, refutedBy } = invocation;
  const needs = draft.task.unopened;
  const outcome =
    refutedBy !== undefined ? skipped(invocation) : needs ? unopened(invocation, needs) : performFields(invocation);
  payload.faults = draft.faults;
  const isDelegated = delegate !== undefined || invocation.hasUnknownDelegate;
  const goesThere = outcome.effects.length > 0 && isDelegated && certainFlag(draft, 'delegate_facts');
  if (goesThere === false) return outcome;
  if (goesThere !== true) return { ...outcome, effects: toEitherHost(outcome.effects, delegate?.name, goesThere) };
  // Any host may get the variables, and so none surely does.
  const effects = delegate
    ? outcome.effects
    : amendedEffects(outcome.effects, ({ source }) => ({ raw: new Unknown(draft.needs), source }));
  return { ...outcome, effects: effects.map((effect) => ({ ...effect, to: delegate?.name ?? ANY_HOST })) };
}
