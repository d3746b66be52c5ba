import { attempt, isSetback, type Setback } from '../eval/attempt.js';
import { finalize } from '../eval/finalize.js';
import { observed } from '../eval/session.js';
import { previewOf } from '../eval/unknown/previews.js';
import { OMIT } from '../formats/omit.js';
import { variableOutcome } from '../hosts/host-variables.js';
import type { Dict } from '../python/dict.js';
import type { Slot } from '../python/lazy.js';
import type { Value } from '../python/values.js';
import { type Read, Recorder } from './recorder.js';

/** One variable, or one member of it, as a template may read it. */
export type Reference = Pick<Read, 'scope' | 'name' | 'key'>;

export function slotOf({ scope, name, key }: Reference): Slot | undefined {
  return key === undefined ? scope.slot(name) : (scope.variable(name) as Dict).slot(key);
}

/** `undefined` where it is not defined, or is `omit`. */
export function outcomeOf({ scope, name, key }: Reference): Value | Setback | undefined {
  if (key === undefined) return variableOutcome(scope, name);
  return attempt(scope.place.session, () => {
    const slot = slotOf({ scope, name, key });
    return slot === undefined ? undefined : finalize(slot);
  });
}

/** What a variable's own templates read. They run again for it, since a scope evaluates each only once. */
export function readsOf({ scope, name, key }: Reference): Recorder {
  const fresh = scope.with();
  const recorder = new Recorder({ scope: fresh, name });
  const slot: Slot = fresh.slot(name) ?? OMIT;
  const { session } = scope.place;
  if (key !== undefined) return recorder;
  observed(session, recorder, () => {
    // A preview goes on to read what lies behind the first unknown value or fault.
    if (isSetback(attempt(session, () => finalize(slot)))) previewOf(slot, session);
  });
  return recorder;
}

function subscript(key: string): string {
  return /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

/** How a template of `reader` would spell it. */
export function labelOf({ scope, name, key }: Reference, reader: string | undefined): string {
  const { host = '' } = scope.place;
  const variable = host === reader ? name : `hostvars${subscript(host)}${subscript(name)}`;
  return key === undefined ? variable : variable + subscript(key);
}
