import { isNumeric } from './compare.js';
import { Dict } from './dict.js';
import { typeError } from './errors.js';
import { DecryptedText } from './identity.js';
import { parameterType } from './parameters.js';
import { isIterable, isTruthy, iterate } from './protocols.js';
import { toText, typeName } from './text.js';
import type { Value } from './values.js';

export function wrongType(name: string, wanted: string, value: Value): Error {
  return typeError(`'${name}' must be ${wanted}, not ${typeName(value)}`);
}

function checkInteger(value: Value, name: string): bigint {
  if (typeof value === 'bigint' || typeof value === 'boolean') return BigInt(value);
  throw wrongType(name, 'an integer', value);
}

/** A `str` and nothing else. */
export const text = parameterType<string>((value, name) => {
  if (typeof value === 'string') return value;
  if (value instanceof DecryptedText) return value.text;
  throw wrongType(name, 'text', value);
});

/** `str()` of any value. */
export const asText = parameterType<string>(toText);

export const integer = parameterType<bigint>(checkInteger);

/** An `int` that is a position, width or count. */
export const index = parameterType<number>((value, name) => Number(checkInteger(value, name)));

/** An `int` or a `float`. */
export const float = parameterType<number>((value, name) => {
  if (isNumeric(value)) return Number(value);
  throw wrongType(name, 'a number', value);
});

/** The truth of any value. */
export const flag = parameterType<boolean>(isTruthy);

export const iterable = parameterType<readonly Value[]>((value, name) => {
  if (isIterable(value)) return iterate(value);
  throw wrongType(name, 'a list or another iterable', value);
});

export const dictionary = parameterType<Dict>((value, name) => {
  if (value instanceof Dict) return value;
  throw wrongType(name, 'a dictionary', value);
});
