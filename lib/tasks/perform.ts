import { VarforgeError } from '../diagnostics/errors.js';
import { mergeNeeds, type Need, NO_NEEDS } from '../diagnostics/unknown.js';
import { Layer } from '../eval/layers.js';
import { concealIfSecret } from '../eval/secrets/conceal.js';
import { Unknown } from '../eval/unknown/doubts.js';
import { factTiers } from '../hosts/layers/facts.js';
import { isInclude } from '../project/playbook/task.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import { ANY_HOST, type Effect } from './effects.js';
import { factsEffect, isFactModule, pendingFactsEffect } from './fact-modules.js';
import { type Arguments, argumentsOf, environmentOf } from './fields/arguments.js';
import { withBecomeOptions } from './fields/become-options.js';
import { rendersTemplate, templateContent } from './fields/content.js';
import { flagOf, optionsOf } from './fields/keywords.js';
import { targetOf } from './fields/target.js';
import { checkTargetKeywords } from './fields/task-variables.js';
import type { Invocation } from './invocation.js';
import type { LocalAction } from './local/action.js';
import { LOCAL_ACTIONS } from './local/index.js';
import { hasConditions, type JudgedResult, judgeResult, says } from './result-conditions.js';
import { withNoLog, withSecretsOfModule } from './secret-results.js';

/** What came of one invocation. */
export interface Outcome extends JudgedResult {
  readonly invocation: Invocation;
  readonly effects: readonly Effect[];
}

const NO_EFFECTS: readonly Effect[] = [];

function outcomeOf(
  invocation: Invocation,
  { result, failed, changed, fault, retryAfter }: JudgedResult,
  effects: readonly Effect[],
): Outcome {
  return { invocation, result, failed, changed, fault, retryAfter, effects: failed ? NO_EFFECTS : effects };
}

function skipped(invocation: Invocation): Outcome {
  invocation.payload.status = 'skipped';
  const result = Dict.of({
    changed: false,
    skipped: true,
    skip_reason: 'Conditional result was False',
    false_condition: invocation.refutedBy as Value,
  });
  return {
    invocation,
    result: invocation.doubt.length > 0 ? new Unknown(invocation.doubt) : result,
    failed: false,
    changed: false,
    effects: NO_EFFECTS,
  };
}

function failed(invocation: Invocation): Outcome {
  invocation.payload.status = 'failed';
  const msg = `Task failed: ${invocation.draft.faults[0]?.message}`;
  const result = Dict.of({ failed: true, msg, exception: '(traceback unavailable)', changed: false });
  return { invocation, result, failed: true, changed: false, effects: NO_EFFECTS };
}

/** It may run, or it runs with arguments that are not known. Whatever it could do becomes unknown. */
function deferred(invocation: Invocation, args: Arguments, needs: readonly Need[]): Outcome {
  const { payload, draft, step } = invocation;
  const local = LOCAL_ACTIONS.get(payload.action);
  const awaited = local || isInclude(payload.action) ? needs : mergeNeeds(needs, [invocation.resultNeed()]);
  const call = { run: step.run, draft, host: payload.host, args };
  const effects =
    local?.doubt?.(call, needs) ??
    (isFactModule(payload.action) ? [pendingFactsEffect(payload.action, args.values, awaited)] : NO_EFFECTS);
  const judged = judgeResult(new Unknown(awaited), draft);
  const isInert = local && !draft.task.mapping.has('changed_when') && !local.doubt;
  return {
    invocation,
    result: judged.result,
    failed: false,
    changed: isInert || judged.changed === false ? false : awaited,
    effects,
  };
}

function performLocally(invocation: Invocation, action: LocalAction, args: Arguments): Outcome | undefined {
  const { payload, draft, step } = invocation;
  const done = draft.field(() => {
    const outcome = action.perform({ run: step.run, draft, host: payload.host, args });
    return outcome.failure
      ? { ...outcome, failure: concealIfSecret(outcome.failure, draft.scope.place.session) }
      : outcome;
  });
  if (!done) return undefined;
  payload.args = done.shown ?? payload.args;
  if (hasConditions(draft)) {
    // The task's own conditions already see what it sets.
    const layers = (done.effects ?? []).flatMap((effect) =>
      effect.kind === 'define' ? new Layer('local', effect.definitions) : [],
    );
    draft.scope = draft.scope.with(...layers);
  }
  const judged = judgeResult(withNoLog(done.result, invocation), draft, invocation.attempt);
  if (judged.result instanceof Unknown) {
    draft.needs = mergeNeeds(draft.needs, judged.result.needs);
    return undefined;
  }
  if (judged.failed)
    draft.fail(
      judged.fault ?? done.failure ?? new VarforgeError('failed', 'the task fails by its own failed_when or until'),
    );
  payload.status = judged.failed ? 'failed' : says(done.result, 'skipped') ? 'skipped' : 'ready';
  return outcomeOf(invocation, judged, done.effects ?? NO_EFFECTS);
}

function performRemotely(invocation: Invocation): Outcome {
  const { payload, draft, step } = invocation;
  const { id, host, source, action, args } = payload;
  const found = step.run.results.find({ id, host, source, action, register: step.task.register });
  const given = found && withSecretsOfModule(found, invocation);
  const isImplicit = action === 'gather_facts';
  const needs: readonly Need[] = given
    ? NO_NEEDS
    : [isImplicit ? { kind: 'facts', host, id } : invocation.resultNeed()];
  // The task's own conditions wait for the result, since a lookup in them must see what the task did.
  if (!given && step.run.live)
    return outcomeOf(invocation, { result: new Unknown(needs), failed: false, changed: needs }, NO_EFFECTS);
  const factNeeds = (): Need[] => [{ kind: 'facts', host: invocation.delegate?.name ?? host, id }];
  const effect = given
    ? factsEffect(action, given)
    : isFactModule(action)
      ? pendingFactsEffect(action, args, factNeeds())
      : undefined;
  if (effect?.kind === 'facts') {
    // The task's own conditions already see its facts.
    const facts = effect.change(step.run.fleet.stateOf(host).facts);
    const injectsAll = draft.scope.place.session.project.config.get('INJECT_FACTS_AS_VARS');
    draft.scope = draft.scope.with(...factTiers(facts, { injectsAll, onNeeded: undefined }));
  }
  const judged = judgeResult(given ?? new Unknown(needs), draft, invocation.attempt);
  if (judged.fault) draft.fail(judged.fault);

  return outcomeOf(invocation, judged, effect ? [effect] : NO_EFFECTS);
}

/** Whether all the arguments that decide a rendered file are known. */
function knowsTemplate({ slots, values }: Arguments): boolean {
  const decides = (key: Value): boolean => /^(?:src|dest|\w+_(?:string|blocks|sequence))$/.test(String(key));
  return slots?.keys().every((key) => !decides(key) || values.has(key)) ?? false;
}

function evaluateFields(invocation: Invocation, local: LocalAction | undefined): Arguments {
  const { payload, draft } = invocation;
  const { action } = payload;
  const before = draft.needs.length + draft.faults.length;
  const args = argumentsOf(action, draft, isInclude(action) ? ['apply'] : local?.rawArguments);
  payload.args = args.values;
  if (isInclude(action)) return args;
  if (rendersTemplate(action) && (draft.needs.length + draft.faults.length === before || knowsTemplate(args))) {
    payload.content = draft.field(() => templateContent(action, args.values, draft));
  }

  // A local action needs neither, but a fault in either fails it.
  const { needs } = draft;
  const environment = action === 'gather_facts' ? undefined : environmentOf(draft);
  const isUndecided = draft.task.inherited.settings.has('delegate_to') && !invocation.delegate && !draft.isClean;
  const target = isUndecided
    ? undefined
    : draft.field(() => {
        checkTargetKeywords(draft);
        return targetOf(draft, invocation.delegate?.scope ?? draft.scope, payload.delegateTo ?? payload.host);
      });
  if (local) draft.needs = needs;
  else {
    payload.environment = environment;
    payload.target = target;
    payload.options = withBecomeOptions(optionsOf(draft), target, draft);
  }
  return args;
}

function includeResult(action: string, args: Dict): Dict {
  if (action !== 'include_tasks') return Dict.of({ include_args: args, changed: false });
  return Dict.of({
    include: args.get('file') ?? args.get('_raw_params') ?? null,
    include_args: new Dict(),
    changed: false,
  });
}

function decide(invocation: Invocation): Outcome {
  const { payload, draft } = invocation;
  if (invocation.refutedBy !== undefined) return skipped(invocation);
  const local = LOCAL_ACTIONS.get(payload.action);
  payload.local = local !== undefined;
  const goesOn = invocation.step.run.policy.onFailure === 'go-on';
  const wasSound = draft.faults.length === 0;
  const faults = draft.faults;
  const args = evaluateFields(invocation, local);
  // After a fault in its condition, nothing says that the task would have run.
  if (!wasSound) draft.faults = faults;

  if (draft.isClean && invocation.doubt.length === 0) {
    if (isInclude(payload.action))
      return outcomeOf(
        invocation,
        { result: includeResult(payload.action, args.values), failed: false, changed: false },
        NO_EFFECTS,
      );
    const outcome = local ? performLocally(invocation, local, args) : performRemotely(invocation);
    if (outcome && !(goesOn && payload.status === 'failed')) return outcome;
  }
  const isFailure = draft.faults.length > 0 && invocation.doubt.length === 0;
  if (isFailure && !goesOn) return failed(invocation);
  payload.status = isFailure ? 'failed' : 'deferred';
  payload.needs = isFailure ? NO_NEEDS : mergeNeeds(invocation.doubt, draft.needs);
  // Where the host goes on, what a failed task would have set is unknown, so that its readers are not blamed too.
  const outcome = deferred(invocation, args, isFailure ? [invocation.resultNeed()] : payload.needs);
  return { ...outcome, failed: isFailure };
}

/** Evaluates the rest of an invocation, and fills in its payload. */
export function perform(invocation: Invocation): Outcome {
  const outcome = decide(invocation);
  const { payload, draft } = invocation;
  payload.faults = draft.faults;
  const { delegate } = invocation;
  const isDelegated = delegate !== undefined || invocation.hasUnknownDelegate;
  if (outcome.effects.length === 0 || !isDelegated || !flagOf(draft, 'delegate_facts')) return outcome;
  return { ...outcome, effects: outcome.effects.map((effect) => ({ ...effect, to: delegate?.name ?? ANY_HOST })) };
}
