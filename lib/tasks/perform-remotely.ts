import type { Need } from '../diagnostics/unknown.js';
import { NO_NEEDS } from '../diagnostics/unknown.js';
import { Unknown } from '../formats/source-values.js';
import { factsEffect, isFactModule, pendingFactsEffect } from './fact-modules.js';
import type { Arguments } from './fields/arguments.js';
import type { Invocation } from './invocation.js';
import { SOPS_LOADER } from './local/include-vars.js';
import type { Outcome } from './outcome.js';
import { NO_EFFECTS, outcomeOf } from './outcome.js';
import { possibleEffects } from './possible-effects.js';
import { hasConditions, judgeResult } from './result-conditions.js';
import { ReturnedFacts } from './returned-facts.js';
import { withSecretsOfModule } from './secret-results.js';

export function performRemotely(invocation: Invocation, args: Arguments): Outcome {
  const { payload, draft, step } = invocation;
  const { id, host, source, action } = payload;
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
      ? pendingFactsEffect(action, args.values, factNeeds())
      : undefined;
  const { scope } = draft;
  const returned = effect?.kind === 'facts' && hasConditions(draft) && ReturnedFacts.of(effect, invocation);
  if (returned) draft.scope = scope.with(...returned.tiers);
  const judged = judgeResult(given ?? new Unknown(needs), draft, invocation.attempt);
  draft.scope = scope;
  if (judged.fault) draft.fail(judged.fault);

  const { proviso } = invocation;
  const loaded = action === SOPS_LOADER && !given ? possibleEffects(invocation, args, needs) : NO_EFFECTS;
  return outcomeOf(invocation, judged, effect ? [effect] : loaded, proviso);
}
