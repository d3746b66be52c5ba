import { nested, spend } from '../diagnostics/budget.js';
import { Secret } from '../formats/source-values.js';
import { NO_ELSE } from '../jinja/runtime/undefined.js';
import { OMIT } from '../plugins/omit.js';
import { Dict } from '../python/dict.js';
import { typeError } from '../python/errors.js';
import { Lazy, type Slot, slotsOf } from '../python/lazy.js';
import { Range } from '../python/range.js';
import { toText } from '../python/text.js';
import { defined, type PyObject, type Value } from '../python/values.js';
import { addMarks, beginReading, endReading, reading, SECRET } from './marks.js';

const STEPS_OF_A_CONTAINER = 4;

/**
 * The final form of a value: every member evaluated, `omit` left out, and tuples and sets made lists.
 * Each part that read a secret is wrapped in a `Secret`, so the caller's own reading stays unmarked.
 */
export function settle(slot: Slot): Value {
  if (!(slot instanceof Lazy)) return settleValue(slot);
  const outer = beginReading();
  try {
    const value = settleValue(slot.resolve());
    const isSecret = (reading.marks & SECRET) !== 0;
    reading.marks &= ~SECRET;
    return isSecret && value !== OMIT ? new Secret(withoutSecrets(value)) : value;
  } finally {
    const inner = endReading(outer);
    reading.marks |= inner;
  }
}

function settleValue(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return nested(() => settleList(value));
  return value instanceof Dict ? nested(() => settleDict(value)) : settleObject(value);
}

/** What needs no change keeps its identity, so that hosts go on sharing it. */
function settleList(list: readonly Value[]): Value[] {
  const slots = slotsOf(list);
  spend(STEPS_OF_A_CONTAINER + (slots.length >> 2));
  const members = slots.map(settle);
  if (members.includes(OMIT)) return members.filter((member) => member !== OMIT);
  return members.every((member, index) => member === slots[index]) ? (slots as Value[]) : members;
}

function settleDict(dict: Dict): Dict {
  const isPlain = dict.constructor === Dict;
  if (isPlain && holdsOnlyScalars(dict)) return dict;
  const settled = new Dict();
  let isUnchanged = isPlain;
  dict.forEach((slot, key) => {
    const member = settle(slot);
    isUnchanged &&= member === slot && member !== OMIT;
    if (member !== OMIT) settled.set(key, member);
  });
  spend(1 + (settled.size >> 2));
  return isUnchanged ? dict : settled;
}

function holdsOnlyScalars(dict: Dict): boolean {
  let onlyScalars = true;
  dict.forEach((slot) => {
    onlyScalars &&= typeof slot !== 'object';
  });
  spend(STEPS_OF_A_CONTAINER + (dict.size >> 2));
  return onlyScalars;
}

function settleObject(value: PyObject): Value {
  defined(value);
  if (value.typeName === 'Markup') return toText(value);
  if (value instanceof Range || value === NO_ELSE || value.call) {
    const hint =
      value instanceof Range ? 'Add `| list`.' : value.call ? 'Call it with ().' : 'Give the `if` an `else`.';
    throw typeError(`a value of type ${value.typeName} cannot be stored in a variable`).with({ hint });
  }
  return value.members && value.typeName !== 'bytes' ? settleValue([...value.members()]) : value;
}

export function holdsSecret(settled: Value): boolean {
  if (typeof settled !== 'object' || settled === null) return false;
  if (Array.isArray(settled)) return settled.some(holdsSecret);
  return settled instanceof Dict ? settled.values().some(holdsSecret) : settled instanceof Secret;
}

/** A settled value in clear, without marking the reader. */
export function withoutSecrets(settled: Value): Value {
  if (!holdsSecret(settled)) return settled;
  if (Array.isArray(settled)) return settled.map(withoutSecrets);
  if (settled instanceof Dict) return new Dict(settled.entries().map(([key, member]) => [key, withoutSecrets(member)]));
  return withoutSecrets((settled as Secret).value);
}

/** A settled value in clear, for code that acts on it. Its faults are then concealed. */
export function revealed(settled: Value): Value {
  const clear = withoutSecrets(settled);
  if (clear !== settled) addMarks(SECRET);
  return clear;
}

export function asSecret(settled: Value): Secret {
  return settled instanceof Secret ? settled : new Secret(withoutSecrets(settled));
}
