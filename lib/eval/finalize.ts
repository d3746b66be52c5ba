import { descend, spend } from '../diagnostics/budget.js';
import { OMIT } from '../formats/omit.js';
import { Secret } from '../formats/source-values.js';
import { NO_ELSE } from '../jinja/runtime/undefined.js';
import { Dict } from '../python/dict.js';
import { typeError, unsupported } from '../python/errors.js';
import { Lazy, resolved, type Slot, slotsOf } from '../python/lazy.js';
import { Range } from '../python/range.js';
import { toText } from '../python/text.js';
import { Tuple } from '../python/tuple.js';
import { defined, type PyObject, type Value } from '../python/values.js';
import { addMarks, hasMark, marked, SECRET, withoutMark } from './marks.js';

const STEPS_OF_A_CONTAINER = 4;

/**
 * The final form of a value: every member evaluated, `omit` left out, and tuples and sets made lists.
 * Each part that read a secret is wrapped in a `Secret`, so the caller's own reading stays unmarked.
 */
export function finalize(slot: Slot): Value {
  if (typeof slot !== 'object') return slot;
  return slot instanceof Lazy ? finalizeLazy(slot) : finalizeValue(slot);
}

function finalizeLazy(slot: Lazy): Value {
  const { value, thrown, marks } = marked(() => finalizeValue(slot.resolve()));
  addMarks(thrown ? marks : withoutMark(marks, SECRET));
  if (thrown) throw thrown;
  return hasMark(marks, SECRET) && value !== OMIT ? new Secret(withoutSecrets(value)) : value;
}

function finalizeValue(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value;
  if (!Array.isArray(value) && !(value instanceof Dict)) return finalizeObject(value);
  const budget = descend();
  try {
    return value instanceof Dict ? finalizeDict(value) : finalizeList(value);
  } finally {
    budget.depth--;
  }
}

/** What needs no change keeps its identity, so that hosts go on sharing it. */
function finalizeList(list: readonly Value[]): Value[] {
  const slots = slotsOf(list);
  spend(STEPS_OF_A_CONTAINER + (slots.length >> 2));
  const members = slots.map(finalize);
  if (members.includes(OMIT)) return members.filter((member) => member !== OMIT);
  return members.every((member, index) => member === slots[index]) ? (slots as Value[]) : members;
}

function finalizeDict(dict: Dict): Dict {
  const isPlain = dict.constructor === Dict;
  if (isPlain && holdsOnlyScalars(dict)) return dict;
  const finalized = new Dict();
  let isUnchanged = isPlain;
  dict.forEach((slot, key) => {
    const member = finalize(slot);
    isUnchanged &&= member === slot && member !== OMIT;
    if (member === OMIT) return;
    if (key === OMIT) throw unsupported('omit as the key of a value');
    if (key instanceof Tuple) throw typeError('a tuple cannot be the key of a value');
    finalized.set(key, member);
  });
  spend(1 + (finalized.size >> 2));
  return isUnchanged ? dict : finalized;
}

function holdsOnlyScalars(dict: Dict): boolean {
  let onlyScalars = true;
  dict.forEach((slot, key) => {
    onlyScalars &&= typeof slot !== 'object' && typeof key !== 'object';
  });
  spend(STEPS_OF_A_CONTAINER + (dict.size >> 2));
  return onlyScalars;
}

function finalizeObject(value: PyObject): Value {
  defined(value);
  if (value.typeName === 'Markup') return toText(value);
  if (value instanceof Range || value === NO_ELSE || value.call) {
    const hint =
      value instanceof Range ? 'Add `| list`.' : value.call ? 'Call it with ().' : 'Give the `if` an `else`.';
    throw typeError(`a value of type ${value.typeName} cannot be stored in a variable`).with({ hint });
  }
  return value.members && value.typeName !== 'bytes' ? finalizeValue([...value.members()]) : value;
}

export function holdsSecret(finalized: Value): boolean {
  if (typeof finalized !== 'object' || finalized === null) return false;
  if (Array.isArray(finalized)) return finalized.some(holdsSecret);
  return finalized instanceof Dict ? hasSecretMember(finalized) : finalized instanceof Secret;
}

function hasSecretMember(finalized: Dict): boolean {
  let found = false;
  finalized.forEach((member) => {
    found ||= typeof member === 'object' && holdsSecret(resolved(member));
  });
  return found;
}

/** A finalized value in clear, without marking the reader. */
export function withoutSecrets(finalized: Value): Value {
  if (!holdsSecret(finalized)) return finalized;
  if (Array.isArray(finalized)) return finalized.map(withoutSecrets);
  if (finalized instanceof Dict)
    return new Dict(finalized.entries().map(([key, member]) => [key, withoutSecrets(member)]));
  return withoutSecrets((finalized as Secret).value);
}

/** A finalized value in clear, for code that acts on it. Its faults are then concealed. */
export function revealed(finalized: Value): Value {
  const clear = withoutSecrets(finalized);
  if (clear !== finalized) addMarks(SECRET);
  return clear;
}

export function asSecret(finalized: Value): Secret {
  return finalized instanceof Secret ? finalized : new Secret(withoutSecrets(finalized));
}
