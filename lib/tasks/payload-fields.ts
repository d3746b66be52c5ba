import { VarforgeError } from '../diagnostics/errors.js';
import { mergeNeeds } from '../diagnostics/unknown.js';
import { attempt } from '../eval/attempt.js';
import { finalize } from '../eval/finalize.js';
import { isInclude } from '../project/playbook/task.js';
import { Dict } from '../python/dict.js';
import type { Draft } from './draft.js';
import type { Arguments } from './fields/arguments.js';
import { ARGUMENTS, argumentsOf } from './fields/arguments.js';
import { withBecomeOptions } from './fields/become-options.js';
import { contentSlot, rendersTemplate } from './fields/content.js';
import { environmentOf } from './fields/environment.js';
import { checkKeywordValues, inTurn } from './fields/keyword-faults.js';
import { optionsOf, refuseAsync } from './fields/keywords.js';
import { targetOf } from './fields/target.js';
import { isAlwaysEvaluated } from './fields/target-variables.js';
import type { Invocation } from './invocation.js';
import type { LocalAction } from './local/action.js';
import type { Target } from './payload.js';
import type { PayloadSlots } from './payload-preview.js';
/** What was made of a payload's fields. */
export interface Fields extends PayloadSlots {
  readonly args: Arguments;
  /** With provisional ones too. */
  readonly reach: Target | undefined;
}

/** An include fails where it cannot evaluate its `apply` (fault-in-apply). */
function checkApplied(draft: Draft): void {
  const applied = draft.task.action.inline.get('apply');
  if (applied === undefined) return;
  const outcome = attempt(draft.scope.place.session, () => finalize(draft.bind(applied, 'apply')));
  if (outcome instanceof VarforgeError) draft.fail(outcome);
}

/** An include and the gathering of facts send no environment of their own, but fail on a fault in it (faults-around-an-include). */
function checkEnvironment(invocation: Invocation): void {
  const { draft } = invocation;
  const around = draft.within(draft.scope);
  environmentOf(around);
  for (const fault of around.faults) draft.fail(fault);
  invocation.failsEarly ||= around.faults.length > 0;
}

function checkConnectionVariables(draft: Draft): void {
  const { scope, task } = draft;
  if (task.inherited.settings.has('delegate_to')) return;
  for (const name of scope.connectionNames().filter(isAlwaysEvaluated)) {
    const outcome = attempt(scope.place.session, () => finalize(scope.slot(name) ?? null));
    if (outcome instanceof VarforgeError) draft.fail(outcome);
  }
}

/** Evaluates the fields of a payload, and gives it those that are certain. */
export function evaluateFields(invocation: Invocation, local: LocalAction | undefined): Fields {
  const { payload, draft } = invocation;
  const { action } = payload;
  invocation.failsEarly = draft.faults.length > 0;
  checkKeywordValues(invocation);
  const evaluateArguments = (): Arguments =>
    argumentsOf(action, draft, isInclude(action) ? ['apply'] : local?.rawArguments);
  const args = action === draft.task.action.name ? draft.shared(ARGUMENTS, evaluateArguments) : evaluateArguments();
  const { values, provisional, written: slots, unknownSets } = args;
  payload.args = provisional.size === 0 ? values : new Dict(values.entries().filter(([key]) => !provisional.has(key)));
  if (isInclude(action) || action === 'gather_facts') checkEnvironment(invocation);
  if (isInclude(action)) {
    checkApplied(draft);
    checkConnectionVariables(draft);
    return { args, slots, unknownSets, reach: undefined };
  }
  const content = rendersTemplate(action) ? contentSlot(action, args, draft) : undefined;
  if (content !== undefined) {
    draft.field(() => refuseAsync(draft, action));
    const text = draft.field(() => finalize(content));
    if (draft.lastProviso.length === 0) payload.content = text;
  }
  // A local action needs neither an environment nor a target, but a fault in either fails it.
  const around = draft.within(draft.scope);
  const environment = action === 'gather_facts' ? undefined : environmentOf(around);
  const [ofEnvironment] = around.faults;
  invocation.failsEarly ||= ofEnvironment !== undefined;
  const hasUnknownEnvironment = !around.isClean;
  const isEnvironmentCertain = around.proviso.length === 0;
  const isDelegated = draft.task.inherited.settings.has('delegate_to');
  const isUndecided = isDelegated && !invocation.delegate && !draft.isClean;
  const reach = isUndecided
    ? undefined
    : around.field(() =>
        targetOf(draft, invocation.delegate?.scope ?? draft.scope, payload.delegateTo ?? payload.host),
      );
  if (draft.faults.length + around.faults.length > 0)
    draft.faults = inTurn([...draft.faults, ...around.faults], ofEnvironment);
  if (local) return { args, slots, unknownSets, reach: undefined };
  const isTargetCertain = around.lastProviso.length === 0 && !(isDelegated && draft.proviso.length > 0);
  draft.needs = mergeNeeds(draft.needs, around.needs);
  draft.proviso = mergeNeeds(draft.proviso, around.proviso);
  if (isEnvironmentCertain) payload.environment = environment;
  if (isTargetCertain) payload.target = reach;
  payload.options = withBecomeOptions(optionsOf(draft), payload.target, draft);
  return {
    args,
    slots,
    unknownSets,
    content,
    reach,
    hasUnknownEnvironment,
    environment: isEnvironmentCertain ? undefined : environment,
    target: isTargetCertain ? undefined : reach,
  };
}
