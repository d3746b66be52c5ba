import { valueError } from '../../python/errors.js';
import { anything, maybeUndefined } from '../../python/parameters.js';
import { isTruthy } from '../../python/protocols.js';
import { toText, typeName } from '../../python/text.js';
import { Undefined } from '../../python/values.js';
import { type AnsiblePlugin, defineFilter } from '../define.js';

const TRUE_WORDS: ReadonlySet<string> = new Set(['yes', 'on', 'true', '1']);

export const LOGIC_FILTERS: readonly AnsiblePlugin[] = [
  defineFilter({
    name: 'bool',
    summary: 'Gives true for yes, on, true and 1 in any case, and false for everything else.',
    params: { value: anything() },
    run({ value }) {
      // Ansible quotes any other value in a warning, and so reads all its members (members-that-fail).
      if (typeof value === 'object') toText(value);
      return typeof value === 'string'
        ? TRUE_WORDS.has(value.toLowerCase())
        : value === true || value === 1n || value === 1;
    },
  }),
  defineFilter({
    name: 'ternary',
    summary: 'Picks one value if the input is true and another if it is false, with an optional third for none.',
    params: {
      value: anything(),
      true_val: maybeUndefined(),
      false_val: maybeUndefined(),
      none_val: maybeUndefined({ default: null }),
    },
    run({ value, true_val, false_val, none_val }) {
      if (value === null && none_val !== null) return none_val;
      return isTruthy(value) ? true_val : false_val;
    },
  }),
  defineFilter({
    name: 'mandatory',
    summary: 'Passes a defined value through, and fails on an undefined one in a way that `default` cannot hide.',
    params: { a: maybeUndefined(), msg: maybeUndefined({ default: null }) },
    run({ a: value, msg }) {
      if (!(value instanceof Undefined)) return value;
      const message = msg === null ? `a mandatory value is missing: ${value.error.message}` : toText(msg);
      throw valueError(message).with({ hint: value.error.hint, subject: value.error.subject });
    },
  }),
  defineFilter({
    name: 'type_debug',
    summary: "Names the value's Python type.",
    params: { obj: maybeUndefined() },
    run: ({ obj }) => (obj instanceof Undefined ? 'UndefinedMarker' : typeName(obj)),
  }),
];
