import { nested } from '../diagnostics/budget.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { Bytes } from '../python/bytes.js';
import { PyDate, PyDateTime, TimeDelta } from '../python/datetime/index.js';
import { PyTime } from '../python/datetime/time.js';
import { Dict } from '../python/dict.js';
import { Lazy, type Slot, slotsOf } from '../python/lazy.js';
import { Markup } from '../python/markup.js';
import { PySet } from '../python/set.js';
import { floatText } from '../python/text.js';
import { Tuple } from '../python/tuple.js';
import { defined, type PyObject, type Value } from '../python/values.js';
import { OMIT } from './omit.js';
import { Secret, TemplateText, trustText, VaultText } from './source-values.js';

/**
 * A Python value as JSON, without loss. A plain number is an int, and each type that JSON lacks is `{type: content}`.
 * infra/ansible/bridge has the Python side.
 */
export type Wire = null | boolean | number | string | Wire[] | { readonly [type: string]: Wire };

const SPECIAL_FLOATS: Readonly<Record<string, number>> = { inf: Infinity, '-inf': -Infinity };

/** @param resolve Gives what a template or a vault value stands for. By default they stay as they are. */
export function fromWire(
  wire: Wire,
  resolve: (leaf: string | TemplateText | VaultText) => Value = (leaf) => leaf,
): Value {
  if (typeof wire === 'number') return BigInt(wire);
  if (typeof wire !== 'object' || wire === null) return wire;
  if (Array.isArray(wire)) return nested(() => wire.map((member) => fromWire(member, resolve)));
  const [type, content] = Object.entries(wire)[0] as [string, Wire];
  const [text, numbers] = [content as string, content as [number, number, number, ...number[]]];
  switch (type) {
    case 'int':
      return BigInt(text);
    case 'float':
      return SPECIAL_FLOATS[text] ?? Number(text);
    case 'dict':
      return new Dict(fromWire(content, resolve) as [Value, Value][]);
    case 'tuple':
      return new Tuple(fromWire(content, resolve) as Value[]);
    case 'set':
      return new PySet(fromWire(content, resolve) as Value[]);
    case 'bytes':
      return new Bytes(Buffer.from(text, 'base64'));
    case 'date':
      return new PyDate(numbers[0], numbers[1], numbers[2]);
    case 'time':
      return new PyTime(...(content as [number, number, number, number]));
    case 'datetime': {
      const [year, month, day, hour = 0, minute = 0, second = 0, microsecond = 0, offsetSeconds] = numbers;
      return new PyDateTime({ year, month, day, hour, minute, second, microsecond, offsetSeconds });
    }
    case 'timedelta':
      return new TimeDelta(BigInt(text));
    case 'omit':
      return OMIT;
    case 'template':
      return resolve(trustText(text));
    case 'vault':
      return resolve(new VaultText(text));
    default:
      throw new VarforgeError('unsupported', `a Python object of the type ${text} cannot be taken from Ansible`);
  }
}

/** @param defer May stand in for a value, which is then sent only if it is read. It must for a `Lazy`. */
export function toWire(slot: Slot, defer: (member: Lazy | Dict) => Wire | undefined): Wire {
  if (slot instanceof Lazy) return defer(slot) as Wire;
  if (typeof slot === 'number') return { float: floatText(slot) };
  if (typeof slot === 'bigint') return Number.isSafeInteger(Number(slot)) ? Number(slot) : { int: String(slot) };
  if (typeof slot !== 'object' || slot === null) return slot;
  const each = (members: readonly Slot[]): Wire[] => nested(() => members.map((member) => toWire(member, defer)));
  if (Array.isArray(slot)) return each(slotsOf(slot));
  if (!(slot instanceof Dict)) return objectToWire(defined(slot), each);
  const deferred = defer(slot);
  if (deferred) return deferred;
  const entries: Wire[] = [];
  slot.forEach((member, key) => {
    entries.push(each([key, member]));
  });
  return { dict: entries };
}

function objectToWire(value: PyObject, each: (members: readonly Slot[]) => Wire[]): Wire {
  if (value instanceof Secret) return each([value.value])[0] as Wire;
  if (value instanceof TemplateText) return { template: value.text };
  if (value instanceof VaultText) return { vault: value.envelope };
  if (value === OMIT) return { omit: true };
  if (value instanceof Markup) return value.text;
  if (value instanceof Tuple) return { tuple: each(value.items) };
  if (value instanceof PySet) return { set: each(value.members()) };
  if (value instanceof Bytes) return { bytes: Buffer.from(value.data).toString('base64') };
  if (value instanceof PyDate) return { date: [value.year, value.month, value.day] };
  if (value instanceof PyTime) return { time: [value.hour, value.minute, value.second, value.microsecond] };
  if (value instanceof TimeDelta) return { timedelta: String(value.totalMicroseconds) };
  if (value instanceof PyDateTime) {
    const { year, month, day, hour, minute, second, microsecond, offsetSeconds } = value.fields;
    const zone = offsetSeconds === undefined ? [] : [offsetSeconds];
    return { datetime: [year, month, day, hour, minute, second, microsecond, ...zone] };
  }
  if (value.members) return each(value.members());
  throw new VarforgeError('unsupported', `a value of type ${value.typeName} cannot be given to a Python plugin`);
}
