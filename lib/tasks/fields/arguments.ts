import { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { Cell } from '../../eval/cells.js';
import { holdsSecret } from '../../eval/finalize.js';
import { addMarks, SECRET } from '../../eval/marks.js';
import type { Field } from '../../eval/sharing/shared-fields.js';
import { takesRawParams } from '../../project/playbook/action.js';
import type { Written } from '../../project/playbook/shapes.js';
import { isPasswordVariable } from '../../project/secret-names.js';
import { Dict } from '../../python/dict.js';
import type { Slot } from '../../python/lazy.js';
import { OnDemand, resolved } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
import type { Draft } from '../draft.js';
import { finalizeMembers, openDictionary } from './dictionaries.js';
import { moduleDefaultsFor } from './module-defaults.js';

const ALSO_RAW = new Set(['add_host', 'group_by', 'set_fact']);
const SETS_VARIABLES = new Set(['add_host', 'set_fact']);

export function addDictionary(slots: Dict, dictionary: Written, keyword: string, draft: Draft): boolean {
  return draft.field(() => slots.update(openDictionary(dictionary, keyword, draft)), dictionary.source) !== undefined;
}

export interface Arguments {
  /** Those that are known, or provisional. */
  readonly values: Dict;
  /** What each provisional one rests on. */
  readonly provisional: ReadonlyMap<Value, readonly Need[]>;
  /** Those that no unknown set could override, known or not. */
  readonly written: Dict;
  /** The sets that are not known. */
  readonly unknownSets: readonly Written[];
  /** Every key, known or not; `undefined` where a whole set of them is unknown. */
  readonly slots: Dict | undefined;
  /** Whether any of them holds text from outside the project. */
  readonly readData: boolean;
}

/** The preview of a secret is made in the scope of its argument, and may read more than the value did. */
export const ARGUMENTS: Field<Arguments> = { name: 'args', isReusable: ({ values }) => !holdsSecret(values) };

/**
 * What the action plugin would receive: module defaults, then `args`, then what is written on the module.
 * @param unevaluated Arguments that the action takes as written.
 */
export function argumentsOf(action: string, draft: Draft, unevaluated: readonly string[] = []): Arguments {
  const { action: written, inherited } = draft.task;
  let slots = new Dict();
  const unknownSets: Written[] = [];
  const add = (dictionary: Written, keyword: string): void => {
    if (addDictionary(slots, dictionary, keyword, draft)) return;
    // The unknown set could override any of those beneath it.
    slots = new Dict();
    unknownSets.push(dictionary);
  };
  if (inherited.moduleDefaults.length > 0) {
    for (const defaults of draft.field(() => moduleDefaultsFor(action, draft)) ?? []) add(defaults, 'module_defaults');
  }
  for (const dictionary of written.beneath) add(dictionary, 'args');
  for (const key of written.inline.keys()) {
    if (!unevaluated.includes(key as string)) slots.set(key, draft.bind(written.inline.get(key) as Value, String(key)));
  }
  for (const key of SETS_VARIABLES.has(action) ? slots.keys() : []) {
    if (isPasswordVariable(String(key))) slots.set(key, secretSlot(slots.slot(key) as Slot));
  }
  const provisional = new Map<Value, readonly Need[]>();
  const values = finalizeMembers(slots, draft, provisional);
  if (values.has('_raw_params') && !takesRawParams(action) && !ALSO_RAW.has(action)) {
    const hint = 'Write each argument as key=value, and quote a value that has spaces.';
    draft.fail(new VarforgeError('syntax', `'${action}' takes no free-form text`, { hint }));
  }
  return {
    values,
    provisional,
    written: slots,
    unknownSets,
    slots: unknownSets.length === 0 ? slots : undefined,
    readData: draft.readData,
  };
}

function secretSlot(slot: Slot): Slot {
  if (slot instanceof Cell) return slot.asSecret();
  return new OnDemand(() => {
    addMarks(SECRET);
    return resolved(slot);
  });
}
