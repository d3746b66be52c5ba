import { VarforgeError } from '../diagnostics/errors.js';
import { mergeNeeds, type Need } from '../diagnostics/unknown.js';
import { asSecret, holdsSecret } from '../eval/finalize.js';
import { Layer } from '../eval/layers.js';
import { concealIfSecret } from '../eval/secrets/conceal.js';
import { NO_NEEDS, Unknown } from '../eval/unknown/doubts.js';
import { factTiers } from '../hosts/layers/facts.js';
import { isInclude } from '../project/playbook/task.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import { ANY_HOST, type Effect } from './effects.js';
import { factsEffect, isFactModule, pendingFactsEffect } from './fact-modules.js';
import { type Arguments, argumentsOf, environmentOf } from './fields/arguments.js';
import { rendersTemplate, templateContent } from './fields/content.js';
import { flagOf, optionsOf } from './fields/keywords.js';
import { targetOf } from './fields/target.js';
import { checkTargetKeywords } from './fields/task-variables.js';
import type { Turn } from './invocation.js';
import type { LocalAction } from './local/action.js';
import { LOCAL_ACTIONS } from './local/index.js';
import { type Ending, endingOf, hasConditions, says } from './result-conditions.js';

/** What came of one turn. */
export interface Outcome extends Ending {
  readonly turn: Turn;
  readonly effects: readonly Effect[];
}

const NO_EFFECTS: readonly Effect[] = [];

function outcomeOf(turn: Turn, { result, failed, changed, fault }: Ending, effects: readonly Effect[]): Outcome {
  return { turn, result, failed, changed, fault, effects: failed ? NO_EFFECTS : effects };
}

function skipped(turn: Turn): Outcome {
  turn.payload.status = 'skipped';
  const result = Dict.of({
    changed: false,
    skipped: true,
    skip_reason: 'Conditional result was False',
    false_condition: turn.refutedBy as Value,
  });
  return {
    turn,
    result: turn.doubt.length > 0 ? new Unknown(turn.doubt) : result,
    failed: false,
    changed: false,
    effects: NO_EFFECTS,
  };
}

function failed(turn: Turn): Outcome {
  turn.payload.status = 'failed';
  const msg = `Task failed: ${turn.draft.faults[0]?.message}`;
  const result = Dict.of({ failed: true, msg, exception: '(traceback unavailable)', changed: false });
  return { turn, result, failed: true, changed: false, effects: NO_EFFECTS };
}

/** It may run, or it runs with arguments that are not known. Whatever it could do becomes unknown. */
function deferred(turn: Turn, args: Arguments, needs: readonly Need[]): Outcome {
  const { payload, draft, step } = turn;
  const local = LOCAL_ACTIONS.get(payload.action);
  const awaited = local || isInclude(payload.action) ? needs : mergeNeeds(needs, [turn.resultNeed()]);
  const call = { run: step.run, draft, host: payload.host, args };
  const effects =
    local?.doubt?.(call, needs) ??
    (isFactModule(payload.action) ? [pendingFactsEffect(payload.action, args.values, awaited)] : NO_EFFECTS);
  const ending = endingOf(new Unknown(awaited), draft);
  const isInert = local && !draft.task.mapping.has('changed_when') && !local.doubt;
  return {
    turn,
    result: ending.result,
    failed: false,
    changed: isInert || ending.changed === false ? false : awaited,
    effects,
  };
}

function performLocally(turn: Turn, action: LocalAction, args: Arguments): Outcome | undefined {
  const { payload, draft, step } = turn;
  const done = draft.field(() => {
    const outcome = action.perform({ run: step.run, draft, host: payload.host, args });
    return outcome.failure
      ? { ...outcome, failure: concealIfSecret(outcome.failure, draft.scope.place.inputs) }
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
  const ending = endingOf(done.result, draft);
  if (ending.result instanceof Unknown) {
    draft.needs = mergeNeeds(draft.needs, ending.result.needs);
    return undefined;
  }
  if (ending.failed)
    draft.fail(
      ending.fault ?? done.failure ?? new VarforgeError('failed', 'the task fails by its own failed_when or until'),
    );
  payload.status = ending.failed ? 'failed' : says(done.result, 'skipped') ? 'skipped' : 'ready';
  return outcomeOf(turn, ending, done.effects ?? NO_EFFECTS);
}

/** A module often echoes its arguments, so all that its result says beyond its status is as secret as they are. */
function asSecretResult(result: Dict): Dict {
  const isStatus = (key: Value, value: Value): boolean =>
    typeof value === 'boolean' || key === 'rc' || key === 'ansible_facts';
  return new Dict(result.entries().map(([key, value]) => [key, isStatus(key, value) ? value : asSecret(value)]));
}

function performRemotely(turn: Turn): Outcome {
  const { payload, draft, step } = turn;
  const { id, host, source, action, args, environment } = payload;
  const given = step.run.results.find({ id, host, source, action, register: step.task.register });
  const isImplicit = action === 'gather_facts';
  const needs: readonly Need[] = given ? NO_NEEDS : [isImplicit ? { kind: 'facts', host, id } : turn.resultNeed()];
  const factNeeds = (): Need[] => [{ kind: 'facts', host: turn.delegate?.name ?? host, id }];
  const effect = given
    ? factsEffect(action, given)
    : isFactModule(action)
      ? pendingFactsEffect(action, args, factNeeds())
      : undefined;
  if (effect?.kind === 'facts') {
    // The task's own conditions already see its facts.
    const facts = effect.change(step.run.estate.stateOf(host).facts);
    const injectsAll = draft.scope.place.inputs.project.config.get('INJECT_FACTS_AS_VARS');
    draft.scope = draft.scope.with(...factTiers(facts, { injectsAll, onNeeded: undefined }));
  }
  const isSecret = given && (holdsSecret(args ?? null) || holdsSecret(environment ?? null));
  const ending = endingOf(given ? (isSecret ? asSecretResult(given) : given) : new Unknown(needs), draft);
  if (ending.fault) draft.fail(ending.fault);
  // The payload stays ready, so nothing else would say why its host goes no further.
  if (ending.fault && !step.run.explores) step.run.estate.inputs.project.warn(ending.fault.toDiagnostic());
  return outcomeOf(turn, ending, effect ? [effect] : NO_EFFECTS);
}

/** Whether all the arguments that decide a rendered file are known. */
function knowsTemplate({ slots, values }: Arguments): boolean {
  const decides = (key: Value): boolean => /^(?:src|dest|\w+_(?:string|blocks|sequence))$/.test(String(key));
  return slots?.keys().every((key) => !decides(key) || values.has(key)) ?? false;
}

function evaluateFields(turn: Turn, local: LocalAction | undefined): Arguments {
  const { payload, draft } = turn;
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
  const isUndecided = draft.task.inherited.settings.has('delegate_to') && !turn.delegate && !draft.isClean;
  const target = isUndecided
    ? undefined
    : draft.field(() => {
        checkTargetKeywords(draft);
        return targetOf(draft, turn.delegate?.scope ?? draft.scope, payload.delegateTo ?? payload.host);
      });
  if (local) draft.needs = needs;
  else {
    payload.environment = environment;
    payload.target = target;
    payload.options = optionsOf(draft);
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

function decide(turn: Turn): Outcome {
  const { payload, draft } = turn;
  if (turn.refutedBy !== undefined) return skipped(turn);
  const local = LOCAL_ACTIONS.get(payload.action);
  payload.local = local !== undefined;
  const wasSound = draft.faults.length === 0;
  const faults = draft.faults;
  const args = evaluateFields(turn, local);
  // After a fault in its condition, nothing says that the task would have run.
  if (!wasSound) draft.faults = faults;

  if (draft.isClean && turn.doubt.length === 0) {
    if (isInclude(payload.action))
      return outcomeOf(
        turn,
        { result: includeResult(payload.action, args.values), failed: false, changed: false },
        NO_EFFECTS,
      );
    const outcome = local ? performLocally(turn, local, args) : performRemotely(turn);
    if (outcome && !(turn.step.run.explores && payload.status === 'failed')) return outcome;
  }
  const isFailure = draft.faults.length > 0 && turn.doubt.length === 0;
  if (isFailure && !turn.step.run.explores) return failed(turn);
  payload.status = isFailure ? 'failed' : 'deferred';
  payload.needs = isFailure ? NO_NEEDS : mergeNeeds(turn.doubt, draft.needs);
  // For `check`, what a failed task would have set is unknown, so that its readers are not blamed too.
  const outcome = deferred(turn, args, isFailure ? [turn.resultNeed()] : payload.needs);
  return { ...outcome, failed: isFailure };
}

/** Evaluates the rest of a turn, and fills in its payload. */
export function perform(turn: Turn): Outcome {
  const outcome = decide(turn);
  const { payload, draft } = turn;
  payload.faults = draft.faults;
  const { delegate } = turn;
  const isDelegated = delegate !== undefined || turn.hasUnknownDelegate;
  if (outcome.effects.length === 0 || !isDelegated || !flagOf(draft, 'delegate_facts')) return outcome;
  return { ...outcome, effects: outcome.effects.map((effect) => ({ ...effect, to: delegate?.name ?? ANY_HOST })) };
}
