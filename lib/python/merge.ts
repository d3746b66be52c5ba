import { checkLimit, nested, spend } from '../diagnostics/budget.js';
import { equals } from './compare.js';
import { Dict } from './dict.js';
import { keptObjects } from './identity.js';
import { lazyList, type Slot, slotsOf } from './lazy.js';
import { contains } from './protocols.js';
import type { Value } from './values.js';

export const LIST_MERGES = ['replace', 'keep', 'append', 'prepend', 'append_rp', 'prepend_rp'] as const;

export type ListMerge = (typeof LIST_MERGES)[number];

export interface MergeOptions {
  /** Whether two dictionaries under one key are merged in turn. */
  readonly recursive: boolean;
  /** What becomes of two lists under one key. `_rp` first drops the left list's members that the right one has. */
  readonly listMerge: ListMerge;
}

/** A new dictionary in which `right` wins. Only members whose key is on both sides are ever resolved. */
export function mergeDicts(left: Dict, right: Dict, options: MergeOptions): Dict {
  // With nothing to add, the left one itself comes back, which shows as an alias in YAML (yaml-aliases-follow-identity).
  if (right.size === 0) return left;
  // Equal dictionaries are not merged at all, so their lists are not joined (combine).
  if (left.size === 0 || equals(left, right)) return right.copy();
  spend(left.size + right.size);
  // A member that has been read is one object in both the old dictionary and the new.
  if (keptObjects()) for (const side of [left, right]) side.values();
  const merged = left.copy();
  if (!options.recursive && options.listMerge === 'replace') return merged.update(right);
  for (const key of right.keys()) {
    const both = left.has(key) ? mergeMembers(left.get(key) as Value, right.get(key) as Value, options) : undefined;
    merged.set(key, both ?? (right.slot(key) as Slot));
  }
  return merged;
}

/** `undefined` where the right one simply replaces the left. */
function mergeMembers(left: Value, right: Value, options: MergeOptions): Value | undefined {
  if (Array.isArray(left) && Array.isArray(right)) return mergeLists(left, right, options.listMerge);
  if (!options.recursive || !(left instanceof Dict) || !(right instanceof Dict)) return undefined;
  return nested(() => mergeDicts(left, right, options));
}

function mergeLists(left: Value[], right: Value[], mode: ListMerge): Value[] | undefined {
  if (mode === 'replace') return undefined;
  if (mode === 'keep') return left;
  checkLimit('listLength', left.length + right.length);
  const kept = mode.endsWith('_rp') ? left.filter((member) => !contains(right, member)) : slotsOf(left);
  return lazyList(mode.startsWith('append') ? [...kept, ...slotsOf(right)] : [...slotsOf(right), ...kept]);
}
