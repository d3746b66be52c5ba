import { typeError, unsupported, valueError } from '../python/errors.js';
import { buildDict } from '../python/methods/dict.js';
import { integer } from '../python/parameter-types.js';
import { anything, rest, restKeywords } from '../python/parameters.js';
import { Range } from '../python/range.js';
import { Tuple } from '../python/tuple.js';
import type { Value } from '../python/values.js';
import type { Plugin } from './declare.js';
import { defineGlobal } from './define.js';
import { withMembersRead } from './filters/members.js';
import { Namespace, NativeFunction, RenderObject } from './runtime/objects.js';

class Cycler extends RenderObject {
  readonly typeName = 'Cycler';
  #position = 0;

  constructor(private readonly items: readonly Value[]) {
    super();
  }

  get #current(): Value {
    return this.items[this.#position] as Value;
  }

  override attribute(name: string): Value | undefined {
    if (name === 'current') return this.#current;
    if (name === 'pos') return BigInt(this.#position);
    if (name === 'items') return new Tuple(this.items);
    if (name === 'next') return new NativeFunction(name, () => this.#moveTo(this.#position + 1, this.#current), 0);
    return name === 'reset' ? new NativeFunction(name, () => this.#moveTo(0, null), 0) : undefined;
  }

  #moveTo(position: number, result: Value): Value {
    this.#position = position % this.items.length;
    return result;
  }
}

const DICT_PARAMETERS = { args: rest(), kwargs: restKeywords() };

const BOUND = integer();

export const JINJA_GLOBALS: readonly Plugin[] = [
  defineGlobal({
    name: 'range',
    summary: 'Counts as `range(stop)` or `range(start, stop, step)`, up to but without `stop`.',
    params: { bounds: rest() },
    run({ bounds }): Value {
      const [first, second, step, surplus] = bounds.map((bound) => BOUND.convert(bound, 'range'));
      if (first === undefined || surplus !== undefined) throw typeError('range() takes one to three arguments');
      return second === undefined ? new Range(0n, first) : new Range(first, second, step);
    },
  }),
  defineGlobal({
    name: 'dict',
    summary: 'Makes a dictionary from another one or from pairs, and from keywords.',
    params: DICT_PARAMETERS,
    run: ({ args, kwargs }) => buildDict(args.map(withMembersRead), kwargs),
  }),
  defineGlobal({
    name: 'namespace',
    summary: 'Makes an object whose fields can be set from inside a loop.',
    params: DICT_PARAMETERS,
    run: ({ args, kwargs }) => new Namespace(buildDict(args, kwargs)),
  }),
  defineGlobal({
    name: 'cycler',
    summary: 'Makes an object whose `next()` gives the items in turn.',
    params: { items: rest() },
    run({ items }): Value {
      if (items.length === 0) throw valueError('cycler() needs something to cycle through');
      return new Cycler(items);
    },
  }),
  defineGlobal({
    name: 'joiner',
    summary: 'Makes a function that gives nothing at first, and the separator on every later call.',
    params: { sep: anything({ default: ', ' }) },
    run({ sep }): Value {
      let calls = 0;
      return new NativeFunction('joiner', () => (calls++ === 0 ? '' : sep), 0);
    },
  }),
  defineGlobal({
    name: 'lipsum',
    summary: 'Not supported, since its text is random.',
    params: DICT_PARAMETERS,
    run(): never {
      throw unsupported('lipsum()');
    },
  }),
];
