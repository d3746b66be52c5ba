import { nested, spend } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { Bytes } from '../../python/bytes.js';
import { PyDate, PyDateTime } from '../../python/datetime/index.js';
import { Dict } from '../../python/dict.js';
import { typeError, unsupported, valueError } from '../../python/errors.js';
import { DecryptedText } from '../../python/identity.js';
import { dumpJson, type JsonBuilder, parseJson } from '../../python/json.js';
import { flag, index, iterable, text } from '../../python/parameter-types.js';
import { type Arguments, anything, optional, parameterType } from '../../python/parameters.js';
import { toText, typeName } from '../../python/text.js';
import { defined, PyObject, type Value } from '../../python/values.js';
import { type AnsiblePlugin, defineFilter } from '../define.js';

/** Keys by which other profiles mark a special value, and which the default one therefore refuses to read. */
const RESERVED_KEYS = ['__ansible_type', '__ansible_unsafe', '__ansible_vault'];

const PLAIN_DATA: JsonBuilder<Dict> = {
  string: (value) => value,
  dict: () => new Dict(),
  entry(dict, key, value) {
    if (RESERVED_KEYS.includes(key)) throw valueError(`from_json cannot read the reserved key '${key}'`);
    dict.set(key, value);
  },
};

const profile = parameterType<void>((value) => {
  if (value !== null && text().convert(value, 'profile') !== 'tagless')
    throw unsupported("JSON profiles but 'tagless'");
});

const indentation = parameterType<number | string | undefined>((value, name) => {
  if (value === null) return undefined;
  return typeof value === 'string' ? value : index().convert(value, name);
});

const separatorPair = parameterType<[string, string]>((value, name) => {
  const [comma, colon, ...more] = iterable().convert(value, name);
  if (typeof comma === 'string' && typeof colon === 'string' && more.length === 0) return [comma, colon];
  throw typeError(`'${name}' must be two pieces of text`);
});

const DUMP_OPTIONS = {
  separators: optional(separatorPair()),
  ensure_ascii: flag({ default: true }),
  allow_nan: flag({ default: true }),
  // Ansible accepts these, and they no longer change its output.
  skipkeys: flag({ default: false }),
  check_circular: flag({ default: true }),
  vault_to_text: flag({ default: true }),
  preprocess_unsafe: flag({ default: true }),
};

function keyText(key: Value): string {
  if (key instanceof PyObject) throw typeError(`a value of type ${typeName(key)} cannot be a key in JSON`);
  return typeof key === 'string' ? key : dumpJson(key);
}

/** Keys become text before they are sorted or compared, so `1` and `'1'` are one key (json-keys-as-text). */
function withTextKeys(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof DecryptedText) return value.text;
  if (value instanceof PyDate || value instanceof PyDateTime) return toText(value).replace(' ', 'T');
  if (value instanceof Dict) {
    spend(value.size);
    return nested(() => new Dict(value.entries().map(([key, member]) => [keyText(key), withTextKeys(member)])));
  }
  const members = Array.isArray(value) ? value : value instanceof Bytes ? undefined : defined(value).members?.();
  spend(members?.length ?? 0);
  return members ? nested(() => members.map(withTextKeys)) : value;
}

type DumpArguments = Arguments<typeof DUMP_OPTIONS> & {
  a: Value;
  indent: number | string | undefined;
  sort_keys: boolean;
};

function dump(given: DumpArguments, separators: [string, string] | undefined): string {
  const { indent, sort_keys: sortKeys, ensure_ascii: ensureAscii, allow_nan: allowNan } = given;
  return dumpJson(withTextKeys(given.a), { indent, separators, sortKeys, ensureAscii, allowNan });
}

export const JSON_FILTERS: readonly AnsiblePlugin[] = [
  defineFilter({
    name: 'to_json',
    summary: 'Writes a value as JSON, on one line unless `indent` is given.',
    params: {
      a: anything(),
      profile: profile({ default: null }),
      indent: indentation({ default: null }),
      sort_keys: flag({ default: false }),
      ...DUMP_OPTIONS,
    },
    run: (given) => dump(given, given.separators),
  }),
  defineFilter({
    name: 'to_nice_json',
    summary: 'Writes a value as indented JSON with sorted keys.',
    params: {
      a: anything(),
      indent: indentation({ default: 4n }),
      sort_keys: flag({ default: true }),
      profile: profile({ default: null }),
      ...DUMP_OPTIONS,
    },
    run: (given) => dump(given, [',', ': ']),
  }),
  defineFilter({
    name: 'from_json',
    summary: 'Reads JSON text as plain data.',
    params: { a: anything(), profile: profile({ default: null }), strict: flag({ default: true }) },
    run({ a, strict }) {
      const document = a instanceof Bytes ? a.buffer.toString() : text().convert(a, 'from_json');
      try {
        return parseJson(strict ? document : escapeControls(document), { builder: PLAIN_DATA });
      } catch (error) {
        throw error instanceof VarforgeError && error.code === 'syntax' ? error.with({ code: 'template' }) : error;
      }
    },
  }),
];

/** Python's lenient mode lets strings hold raw control characters. */
function escapeControls(document: string): string {
  return document.replace(/"(?:[^"\\]|\\.)*"/gs, (string) =>
    string.replace(/[^ -\uffff]/g, (control) => JSON.stringify(control).slice(1, -1)),
  );
}
