import { VarforgeError } from '../../diagnostics/errors.js';
import { attempt } from '../../eval/attempt.js';
import { finalize } from '../../eval/finalize.js';
import type { Field } from '../../eval/sharing/shared-fields.js';
import { Dict } from '../../python/dict.js';
import type { Slot } from '../../python/lazy.js';
import type { Draft } from '../draft.js';
import { addDictionary } from './arguments.js';
import { finalizeMembers } from './dictionaries.js';

/** So that a play can extend `PATH` and still gather its facts, such an entry is left out (environment-forms). */
function readsUngatheredEnvironment(slot: Slot, { scope }: Draft): boolean {
  if (typeof slot !== 'object') return false;
  const outcome = attempt(scope.place.session, () => finalize(slot));
  return outcome instanceof VarforgeError && outcome.code === 'undefined' && /ansible_env/.test(outcome.subject ?? '');
}

const ENVIRONMENT: Field<Dict | undefined> = { name: 'environment', isReusable: () => true };

/** Merged from play, roles, blocks and task. */
export function environmentOf(draft: Draft): Dict | undefined {
  if (draft.task.inherited.environments.length === 0) return undefined;
  return draft.shared(ENVIRONMENT, () => mergedEnvironment(draft));
}

function mergedEnvironment(draft: Draft): Dict | undefined {
  const merged = new Dict();
  for (const environment of draft.task.inherited.environments) {
    const slots = new Dict();
    addDictionary(slots, environment, 'environment', draft);
    for (const key of environment.value instanceof Dict ? slots.keys() : [])
      if (readsUngatheredEnvironment(slots.slot(key) as Slot, draft)) slots.delete(key);
    merged.update(finalizeMembers(slots, draft));
  }
  return merged.size > 0 ? merged : undefined;
}
