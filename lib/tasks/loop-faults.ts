// A loop's own keywords are evaluated around its items. A fault in one fails the task, although the item may have run.
import { VarforgeError } from '../diagnostics/errors.js';
import { isConstant } from '../eval/cells.js';
import type { Scope } from '../eval/scope.js';
import { OMIT } from '../formats/omit.js';
import { Unknown } from '../formats/source-values.js';
import type { Task } from '../project/playbook/nodes.js';
import { type Written, written } from '../project/playbook/shapes.js';
import { isInclude } from '../project/playbook/task.js';
import { Draft } from './draft.js';
import type { Outcome } from './outcome.js';

export function templatedLabel({ loop }: Task): Written | undefined {
  const label = loop && written(loop.control, 'label');
  return label && !isConstant(label.value) ? label : undefined;
}

/**
 * Ansible makes the label after each item, even a skipped one (loop-label-is-evaluated). An undefined value fails the
 * item, and any other fault ends the loop (faulty-label-ends-the-loop).
 */
export function faultInLabel(task: Task, { value, source }: Written, scope: Scope): VarforgeError | undefined {
  const draft = new Draft(task, scope);
  const label = draft.field(() => draft.finalize(value, 'label'), source);
  return label === OMIT ? new VarforgeError('type', "'label' cannot be omitted", { source }) : draft.faults[0];
}

/** The payload keeps its status, since the fault does not change what is sent. */
export function failedBy<T extends Outcome>(outcome: T, fault: VarforgeError): T {
  const { invocation, result } = outcome;
  invocation.draft.fail(fault);
  invocation.payload.faults = invocation.draft.faults;
  // An include then brings nothing.
  if (isInclude(invocation.payload.action) && invocation.payload.status === 'ready')
    invocation.payload.status = 'skipped';
  if (invocation.doubt.length > 0 || invocation.step.run.policy.onFailure === 'go-on') return outcome;
  const marked = result instanceof Unknown ? result : result.copy().set('failed', true).set('msg', fault.message);
  // A skipped item has not evaluated `ignore_errors`.
  invocation.failsEarly ||= invocation.refutedBy !== undefined;
  return { ...outcome, result: marked, failed: true, fault };
}
