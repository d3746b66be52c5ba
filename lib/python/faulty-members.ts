// Ansible evaluates all the members of a list or dictionary at once where a filter or method compares or lists them.
// One that is undefined then fails the call, even if the answer does not depend on it (members-that-are-at-fault).
import { spend } from '../diagnostics/budget.js';
import { UnknownValue } from '../diagnostics/unknown.js';
import { Dict } from './dict.js';
import { Lazy, type Slot, slotsOf } from './lazy.js';
import { defined, type Value } from './values.js';

function refuseFaulty(slot: Slot): void {
  try {
    defined(slot instanceof Lazy ? slot.peek() : slot);
  } catch (error) {
    if (!(error instanceof UnknownValue)) throw error;
  }
}

/** Throws the fault of the first member that has one, and looks no deeper. An unknown member is taken to have none. */
export function refuseFaultyMembers(container: Value): void {
  if (container instanceof Dict) {
    spend(container.size >> 4);
    container.forEach(refuseFaulty);
  } else if (Array.isArray(container)) {
    spend(container.length >> 6);
    slotsOf(container).forEach(refuseFaulty);
  }
}
