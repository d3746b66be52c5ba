import { Bytes } from '../bytes.js';
import { PyDate, PyDateTime, TimeDelta } from '../datetime/index.js';
import { PyTime } from '../datetime/time.js';
import { Dict } from '../dict.js';
import { DecryptedText } from '../identity.js';
import { Range } from '../range.js';
import { PySet } from '../set.js';
import { Tuple } from '../tuple.js';
import { defined, type PyObject, type Value } from '../values.js';
import { BYTES_METHODS } from './bytes.js';
import { DATE_METHODS, DATE_TIME_METHODS, TIME_DELTA_METHODS, TIME_METHODS } from './datetime.js';
import { DICT_METHODS } from './dict.js';
import { bindMethod } from './method.js';
import { floatAttribute, integerAttribute } from './numbers.js';
import { LIST_METHODS, SEQUENCE_METHODS } from './sequences.js';
import { SET_METHODS } from './set.js';
import { TEXT_METHODS } from './text.js';

export { BoundMethod } from './method.js';

/** `getattr(value, name)`, or `undefined`. Only declared names are found, never a JavaScript property. */
export function getAttribute(value: Value, name: string): Value | undefined {
  if (value instanceof Dict) return bindMethod(DICT_METHODS, value, name);
  if (typeof value === 'string') return bindMethod(TEXT_METHODS, value, name);
  if (Array.isArray(value)) return bindMethod(LIST_METHODS, value, name);
  if (typeof value === 'number') return floatAttribute(value, name);
  if (typeof value !== 'object') return integerAttribute(BigInt(value), name);
  if (value === null) return undefined;
  if (value instanceof DecryptedText) return getAttribute(value.text, name);
  const own = defined(value).attribute?.(name);
  return own === undefined ? objectMethod(value, name) : own;
}

function objectMethod(value: PyObject, name: string): Value | undefined {
  if (value instanceof Tuple || value instanceof Range) return bindMethod<Value>(SEQUENCE_METHODS, value, name);
  if (value instanceof PySet) return bindMethod(SET_METHODS, value, name);
  if (value instanceof Bytes) return bindMethod(BYTES_METHODS, value, name);
  if (value instanceof PyDateTime) return bindMethod(DATE_TIME_METHODS, value, name);
  if (value instanceof PyDate) return bindMethod(DATE_METHODS, value, name);
  if (value instanceof PyTime) return bindMethod(TIME_METHODS, value, name);
  return value instanceof TimeDelta ? bindMethod(TIME_DELTA_METHODS, value, name) : undefined;
}
