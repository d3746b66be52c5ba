import { VarforgeError } from '../diagnostics/errors.js';
import { DecryptedText } from './identity.js';
import { Lazy, resolved, type Slot } from './lazy.js';
import { defined, PyObject, type Value } from './values.js';

export type HashKey = string | bigint | number | null;

/** Equal in JavaScript exactly when the keys are equal in Python, where `1 == 1.0 == True`. */
export function hashKey(key: Value): HashKey {
  if (typeof key === 'string' || typeof key === 'bigint' || key === null) return key;
  if (typeof key === 'boolean') return BigInt(key);
  if (typeof key === 'number') return Number.isInteger(key) ? BigInt(key) : key;
  if (key instanceof DecryptedText) return key.text;
  // No decoded text starts with half a surrogate pair, so this meets no string key.
  if (key instanceof PyObject && key.hashText) return `\udc00${key.typeName} ${key.hashText()}`;
  defined(key);
  const typeName = key instanceof PyObject ? key.typeName : Array.isArray(key) ? 'list' : 'dict';
  throw new VarforgeError('type', `a ${typeName} cannot be a dictionary key or a member of a set`);
}

/** Python's `dict`. A view over other data overrides `size`, `keys`, `has` and `slot`. */
export class Dict {
  readonly #slots = new Map<HashKey, Slot>();
  /** The keys that differ from their hash. */
  #spellings: Map<HashKey, Value> | undefined;

  constructor(entries?: Iterable<readonly [Value, Slot]>) {
    if (entries) for (const [key, slot] of entries) this.set(key, slot);
  }

  static of(record: Readonly<Record<string, Slot>>): Dict {
    const dict = new Dict();
    for (const key of Object.keys(record)) dict.#slots.set(key, record[key] as Slot);
    return dict;
  }

  get size(): number {
    return this.#slots.size;
  }

  /** Whether each read gives a new copy of a member, so that a change to one does not show in the next. */
  get copiesOnRead(): boolean {
    return false;
  }

  keys(): Value[] {
    const hashes = [...this.#slots.keys()];
    const spellings = this.#spellings;
    return spellings ? hashes.map((hash) => spellings.get(hash) ?? hash) : hashes;
  }

  has(key: Value): boolean {
    return this.#slots.has(hashKey(key));
  }

  /** A member without resolving it, for operations that only move members about. */
  slot(key: Value): Slot | undefined {
    return this.#slots.get(typeof key === 'string' ? key : hashKey(key));
  }

  get(key: Value): Value | undefined {
    const slot = this.slot(key);
    return slot instanceof Lazy ? slot.resolve() : slot;
  }

  /** Visits the members in order, without resolving them. */
  forEach(visit: (slot: Slot, key: Value) => void): void {
    if (this.keys === Dict.prototype.keys && !this.#spellings) this.#slots.forEach(visit);
    else for (const key of this.keys()) visit(this.slot(key) as Slot, key);
  }

  values(): Value[] {
    const values: Value[] = [];
    this.forEach((slot) => void values.push(resolved(slot)));
    return values;
  }

  entries(): [Value, Value][] {
    const entries: [Value, Value][] = [];
    this.forEach((slot, key) => void entries.push([key, resolved(slot)]));
    return entries;
  }

  set(key: Value, slot: Slot): this {
    const hash = hashKey(key);
    if (hash !== key && !this.#slots.has(hash)) {
      this.#spellings ??= new Map();
      this.#spellings.set(hash, key);
    }
    this.#slots.set(hash, slot);
    return this;
  }

  delete(key: Value): boolean {
    const hash = hashKey(key);
    this.#spellings?.delete(hash);
    return this.#slots.delete(hash);
  }

  /** Lazy members stay lazy. */
  update(other: Dict): this {
    other.forEach((slot, key) => void this.set(key, slot));
    return this;
  }

  copy(): Dict {
    return new Dict().update(this);
  }
}
