import type { Need } from '../../diagnostics/unknown.js';
import { mergeNeeds, type UnknownValue } from '../../diagnostics/unknown.js';
import { OMIT } from '../../formats/omit.js';
import { Gaps } from '../../jinja/preview/preview.js';
import type { Slot } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
import { Provisional } from '../attempt.js';
import { holdsSecret } from '../finalize.js';
import { marked } from '../marks.js';
import type { Scope } from '../scope.js';
import type { Session } from '../session.js';
import { holeNamed, previewOf } from './previews.js';
/** Why a variable or a template has no certain value, with what is known of it. */
export interface Deferral {
  readonly needs: readonly Need[];
  /** Absent where it is provisionally undefined or omitted. */
  readonly preview: Value | undefined;
  readonly gaps: Gaps;
}

/** @param name Stands in the preview where the slot has no Jinja to show. */
export function deferralOf(
  unknown: UnknownValue,
  slotOf: () => Slot | undefined,
  name: string,
  session: Session,
): Deferral {
  if (unknown instanceof Provisional && !unknown.fault && !holdsSecret(unknown.value ?? null))
    return { needs: unknown.needs, preview: unknown.value === OMIT ? undefined : unknown.value, gaps: new Gaps() };
  const slot = marked(slotOf).value;
  const { value, gaps } = slot === undefined ? { value: undefined, gaps: new Gaps() } : previewOf(slot, session);
  return { needs: mergeNeeds(unknown.needs, gaps.needs), preview: value === undefined ? holeNamed(name) : value, gaps };
}

export function variableDeferral(unknown: UnknownValue, scope: Scope, name: string): Deferral {
  return deferralOf(unknown, () => scope.slot(name), name, scope.place.session);
}
