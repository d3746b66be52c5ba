import type { Source } from './diagnostic.js';
import { Signal } from './errors.js';

/** Something that only a real run can tell. A caller supplies one with a `key` through `answers`. */
export type AnswerableNeed = { kind: 'lookup' | 'plugin' | 'prompt'; key: string; name: string };

export type Need =
  | { kind: 'result'; id: string; host: string; source: Source; register?: string | undefined }
  | { kind: 'facts'; host: string; id?: string | undefined }
  | AnswerableNeed;

export const NO_NEEDS: readonly Need[] = [];

/** Thrown on reading a value that cannot be known yet. Only the code that writes an output field catches it. */
export class UnknownValue extends Signal {
  constructor(readonly needs: readonly Need[]) {
    super('the value is not known before the playbook runs');
  }
}

function identify(need: Need): string {
  if (need.kind === 'result') return `result ${need.id}`;
  return need.kind === 'facts' ? `facts ${need.host} ${need.id}` : `${need.kind} ${need.key}`;
}

export function mergeNeeds(first: readonly Need[], second: readonly Need[]): readonly Need[] {
  if (first.length === 0 || first === second) return second;
  if (second.every((need) => first.includes(need))) return first;
  return [...new Map([...first, ...second].map((need) => [identify(need), need])).values()];
}
