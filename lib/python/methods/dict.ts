import { checkLimit, spend } from '../../diagnostics/budget.js';
import { Dict } from '../dict.js';
import { typeError, valueError } from '../errors.js';
import { refuseFaultyMembers } from '../faulty-members.js';
import { forShallowCopy } from '../isolate.js';
import { lazyList, type Slot } from '../lazy.js';
import { iterable } from '../parameter-types.js';
import { anything, rest, restKeywords } from '../parameters.js';
import { iterate } from '../protocols.js';
import { toRepr } from '../text.js';
import { Tuple } from '../tuple.js';
import { defined, type Keywords, type Value } from '../values.js';
import { KEYWORDS, MUTATES, methodsOf, methodTable } from './method.js';

const method = methodsOf<Dict>();
const KEY_AND_DEFAULT = { key: anything(), default: anything({ default: null }) };

function pairOf(member: Value): [Value, Value] {
  const pair = iterate(member);
  if (pair.length !== 2) throw valueError(`a dictionary is built from pairs, not from sequences of ${pair.length}`);
  return pair as [Value, Value];
}

/** `dict(*args, **keywords)`. */
export function buildDict(args: readonly Value[], keywords: Keywords | undefined): Dict {
  if (args.length > 1) throw typeError(`a dictionary is built from one argument, not ${args.length}`);
  const [source = []] = args;
  const dict = source instanceof Dict ? source.copy() : new Dict(iterate(source).map(pairOf));
  for (const [name, value] of keywords ?? []) dict.set(name, value);
  spend(dict.size >> 2);
  return dict;
}

function keysOf(dict: Dict): Value[] {
  const keys = dict.keys();
  spend(keys.length >> 6);
  return keys;
}

function take(dict: Dict, key: Value): Value {
  const member = dict.get(key);
  if (member === undefined) throw valueError(`the dictionary has no key ${toRepr(key)}`);
  dict.delete(key);
  return member;
}

function getOr(dict: Dict, key: Value, fallback: Value): Value {
  const member = dict.get(key);
  return member === undefined ? fallback : member;
}

/** Ansible turns what `keys`, `values` and `items` return into lists, so there are no view types. */
export const DICT_METHODS = methodTable<Dict>({
  clear: method(
    {},
    (self) => {
      for (const key of self.keys()) self.delete(key);
      return null;
    },
    MUTATES,
  ),
  copy: method({}, (self) => {
    spend(self.size >> 2);
    return new Dict(self.keys().map((key) => [key, forShallowCopy(self.slot(key) as Slot)]));
  }),
  fromkeys: method(
    { keys: iterable(), value: anything({ default: null }) },
    (_, { keys, value }) => new Dict(keys.map((key) => [key, value])),
  ),
  get: method(KEY_AND_DEFAULT, (self, args) => getOr(self, args.key, args.default), KEYWORDS),
  items: method({}, (self) => keysOf(self).map((key) => new Tuple([key, defined(self.get(key) as Value)]))),
  keys: method({}, (self) => [...keysOf(self)]),
  pop: method(
    { key: anything(), fallback: rest() },
    (self, { key, fallback }) => {
      if (fallback.length > 1) throw typeError('pop() takes at most 2 arguments');
      return fallback[0] === undefined || self.has(key) ? take(self, key) : fallback[0];
    },
    MUTATES,
  ),
  popitem: method(
    {},
    (self) => {
      const key = keysOf(self).at(-1);
      if (key === undefined) throw valueError('popitem() was called on an empty dictionary');
      return new Tuple([key, take(self, key)]);
    },
    MUTATES,
  ),
  setdefault: method(
    KEY_AND_DEFAULT,
    (self, args) => {
      if (!self.has(args.key)) checkLimit('listLength', self.set(args.key, args.default).size);
      return self.get(args.key) as Value;
    },
    MUTATES,
  ),
  update: method(
    { args: rest(), kwargs: restKeywords() },
    (self, { args, kwargs }) => {
      checkLimit('listLength', self.update(buildDict(args, kwargs)).size);
      return null;
    },
    { ...MUTATES, ...KEYWORDS },
  ),
  values: method({}, (self) => {
    const values = lazyList(keysOf(self).map((key) => self.slot(key) as Slot));
    refuseFaultyMembers(values);
    return values;
  }),
});
