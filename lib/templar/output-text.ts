import { nested, spend } from '../diagnostics/budget.js';
import { OMIT } from '../formats/omit.js';
import { Bytes } from '../python/bytes.js';
import { decodeBytes } from '../python/codecs.js';
import { Dict } from '../python/dict.js';
import { PySet } from '../python/set.js';
import { toText } from '../python/text.js';
import { Tuple } from '../python/tuple.js';
import type { Value } from '../python/values.js';

/** Ansible stores tuples and sets as lists, and leaves out whatever is `omit`. */
function asStored(value: Value): Value {
  if (value instanceof Dict) {
    spend(value.size);
    return nested(
      () =>
        new Dict(
          value
            .entries()
            .flatMap(([key, member]) => (member === OMIT ? [] : [[asStored(key), asStored(member)] as const])),
        ),
    );
  }
  const members = value instanceof Tuple || value instanceof PySet ? value.members() : value;
  if (!Array.isArray(members)) return value;
  spend(members.length);
  return nested(() => members.filter((member) => member !== OMIT).map(asStored));
}

/** How a value reads between other parts of a template. */
export function outputText(value: Value): string {
  if (typeof value !== 'object') return toText(value);
  if (value === OMIT) return '';
  return value instanceof Bytes ? decodeBytes(value) : toText(asStored(value));
}
