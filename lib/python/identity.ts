// Values are shared between hosts, and text is a plain string, so neither remembers where it came from. YAML shows
// both: an alias for one object that is met twice, and `!vault` for text that is still as it was decrypted.
// The rare template that needs to know is evaluated again, keeping identities as Python would.
import { Signal } from '../diagnostics/errors.js';
import { compareText, textLength } from './code-points.js';
import { toRepr } from './text.js';
import { PyObject, type Value } from './values.js';

/** Thrown by what needs identities while they are not kept. */
export class NeedsIdentities extends Signal {}

let objects: WeakSet<object> | undefined;

/** While identities are kept: the lists and dictionaries that are objects of their own, and are never copied again. */
export function keptObjects(): WeakSet<object> | undefined {
  return objects;
}

export function keepingIdentities<T>(work: () => T): T {
  const outer = objects;
  objects ??= new WeakSet();
  try {
    return work();
  } finally {
    objects = outer;
  }
}

/** An inline vault value that nothing has computed with. There are none unless identities are kept. */
export class DecryptedText extends PyObject {
  readonly typeName = 'str';

  constructor(
    readonly text: string,
    readonly envelope: string,
  ) {
    super();
  }

  override str(): string {
    return this.text;
  }

  override repr(): string {
    return toRepr(this.text);
  }

  override length(): number {
    return textLength(this.text);
  }

  override equals(other: Value): boolean {
    return plainText(other) === this.text;
  }

  override compare(other: Value): number | undefined {
    const text = plainText(other);
    return typeof text === 'string' ? compareText(this.text, text) : undefined;
  }
}

/** For code that computes with a value, which is then text like any other. */
export function plainText(value: Value): Value {
  return value instanceof DecryptedText ? value.text : value;
}
