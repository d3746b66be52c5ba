import { nested } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { mergeAllNeeds, mergeNeeds, NO_NEEDS, UnknownValue } from '../../diagnostics/unknown.js';
import { OMIT } from '../../formats/omit.js';
import { Unknown } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import type { Slot } from '../../python/lazy.js';
import { resolved, slotsOf } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
import { outcomeOfMarked } from '../attempt.js';
import { finalize } from '../finalize.js';
import { adopt, hasMark, marked, SECRET } from '../marks.js';
import type { Session } from '../session.js';
import { View } from './doubts.js';
import { previewOfSlot } from './previews.js';
/** As `finalize`, but a member that is not known stays behind as an `Unknown`, and spoils no other. */
export function finalizeKnown(slot: Slot, session: Session): Value {
  const read = marked(() => finalize(slot));
  const { thrown, marks } = read;
  const isProvisionalFault = thrown instanceof VarforgeError && thrown.code !== 'limit' && marks.proviso.length > 0;
  if (!(thrown instanceof UnknownValue || isProvisionalFault)) return adopt(read);
  const opened = marked(() => {
    const value = resolved(slot);
    return value instanceof Dict && !(value instanceof View)
      ? value
      : Array.isArray(value)
        ? slotsOf(value)
        : undefined;
  });
  if (opened.value === undefined || hasMark(opened.marks, SECRET)) {
    const { value, gaps } = previewOfSlot(slot, session);
    const { needs } = outcomeOfMarked(session, read) as UnknownValue;
    return new Unknown(mergeNeeds(needs, gaps.needs), value);
  }
  const container = adopt(opened) as Dict | readonly Slot[];
  const member = (each: Slot): Value => nested(() => finalizeKnown(each, session));
  if (!(container instanceof Dict)) return container.map(member).filter((each) => each !== OMIT);
  const entries = container.keys().map((key) => [key, member(container.slot(key) as Slot)] as const);
  return new Dict(entries.filter(([, each]) => each !== OMIT));
}

/** What the unknown members of such a value need. */
export function needsIn(value: Value): readonly Need[] {
  if (typeof value !== 'object') return NO_NEEDS;
  if (value instanceof Unknown) return value.needs;
  const members = value instanceof Dict ? value.values() : value;
  return Array.isArray(members) ? mergeAllNeeds(members.map(needsIn)) : NO_NEEDS;
}
