import type { Need } from '../diagnostics/unknown.js';
import { NO_NEEDS } from '../diagnostics/unknown.js';
import { Unknown } from '../formats/source-values.js';
import { factTiers } from '../hosts/layers/facts.js';
import { factsEffect, isFactModule, pendingFactsEffect } from './fact-modules.js';
import type { Arguments } from './fields/arguments.js';
import type { Invocation } from './invocation.js';
import { SOPS_LOADER } from './local/include-vars.js';
import type { Outcome } from './outcome.js';
import { NO_EFFECTS, outcomeOf } from './outcome.js';
import { possibleEffects } from './possible-effects.js';
import { judgeResult } from './result-conditions.js';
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
  if (effect?.kind === 'facts') {
    // The task's own conditions already see its facts.
    const facts = effect.change(step.run.fleet.stateOf(host).facts);
    const injectsAll = draft.scope.place.session.project.config.get('INJECT_FACTS_AS_VARS');
    draft.scope = draft.scope.with(...factTiers(facts, injectsAll));
  }
  const judged = judgeResult(given ?? new Unknown(needs), draft, invocation.attempt);
  if (judged.fault) draft.fail(judged.fault);

  const { proviso } = invocation;
  const loaded = action === SOPS_LOADER && !given ? possibleEffects(invocation, args, needs) : NO_EFFECTS;
  return outcomeOf(invocation, judged, effect ? [effect] : loaded, proviso);
}
