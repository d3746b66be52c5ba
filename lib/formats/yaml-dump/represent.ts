import { nested, spend } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { Bytes } from '../../python/bytes.js';
import { sorted } from '../../python/compare.js';
import { PyDate, PyDateTime } from '../../python/datetime/index.js';
import { Dict } from '../../python/dict.js';
import { typeError, valueError } from '../../python/errors.js';
import { DecryptedText, keptObjects, NeedsIdentities } from '../../python/identity.js';
import { Markup } from '../../python/markup.js';
import { Range } from '../../python/range.js';
import { floatText, toText, typeName } from '../../python/text.js';
import type { PyObject, Value } from '../../python/values.js';
import type { CollectionNode, ScalarNode, ScalarStyle, YamlNode } from './nodes.js';

export interface Representation {
  readonly sortKeys: boolean;
  /** `undefined` puts only the collections that hold nothing but plain scalars in flow style. */
  readonly flow: boolean | undefined;
  readonly style: ScalarStyle;
  mayBeInlineVault(text: string): boolean;
}

const LONE_SURROGATE = /\p{Surrogate}/u;

function floatScalar(value: number): string {
  if (Number.isFinite(value)) return floatText(value).replace(/^-?\d+(?=e)/, '$&.0');
  return floatText(value).replace(/[a-z]/, '.$&');
}

/** Keys that have no order among them stay as they are. */
function sortedKeys(dict: Dict): Value[] {
  try {
    return sorted(dict.keys(), (key) => key);
  } catch (error) {
    if (error instanceof VarforgeError && error.code === 'type') return dict.keys();
    throw error;
  }
}

/** Turns values into the nodes that Ansible's dumper would make of them. */
export class Representer {
  readonly #collections = new Map<object, CollectionNode>();
  #anchors = 0;

  constructor(private readonly options: Representation) {}

  node(value: Value): YamlNode {
    spend(10);
    if (typeof value === 'string') {
      if (LONE_SURROGATE.test(value)) throw valueError('text that is not valid Unicode cannot be written as YAML');
      if (!keptObjects() && this.options.mayBeInlineVault(value)) throw new NeedsIdentities('it may be a vault value');
      return this.#scalar('str', value);
    }
    if (value instanceof DecryptedText) return this.#scalar('vault', value.envelope, '|');
    if (value === null) return this.#scalar('null', 'null');
    if (typeof value === 'boolean') return this.#scalar('bool', String(value));
    if (typeof value === 'bigint') return this.#scalar('int', toText(value));
    if (typeof value === 'number') return this.#scalar('float', floatScalar(value));
    if (value instanceof PyDate || value instanceof PyDateTime) return this.#scalar('timestamp', toText(value));
    if (value instanceof Bytes) {
      return this.#scalar('binary', value.buffer.toString('base64').replace(/.{1,76}/g, '$&\n'), '|');
    }
    return this.#alias(value) ?? nested(() => this.#collection(value));
  }

  /** Anchors are numbered in the order of their first aliases (yaml-aliases-follow-identity). */
  #alias(value: object): CollectionNode | undefined {
    const earlier = this.#collections.get(value);
    if (!earlier) return undefined;
    if (!keptObjects()) throw new NeedsIdentities('it may be one object');
    earlier.anchor ??= `id${String(++this.#anchors).padStart(3, '0')}`;
    return earlier;
  }

  #scalar(tag: ScalarNode['tag'], text: string, style = this.options.style): ScalarNode {
    return { kind: 'scalar', tag, text, style };
  }

  #collection(value: Value[] | Dict | PyObject): CollectionNode {
    const children = this.#members(value).map((member) => this.node(member));
    const flow = this.options.flow ?? children.every((child) => child.kind === 'scalar' && child.style === '');
    const node: CollectionNode = { kind: value instanceof Dict ? 'map' : 'seq', children, flow, anchor: undefined };
    if (Array.isArray(value) || value instanceof Dict) this.#collections.set(value, node);
    return node;
  }

  #members(value: Value[] | Dict | PyObject): readonly Value[] {
    if (Array.isArray(value)) return value;
    if (value instanceof Dict) {
      return (this.options.sortKeys ? sortedKeys(value) : value.keys()).flatMap((key) => [
        key,
        value.get(key) as Value,
      ]);
    }
    const isRefused = value instanceof Range || value instanceof Markup || value.typeName === 'GroupTuple';
    if (value.members && !isRefused) return value.members();
    throw typeError(`a value of type ${typeName(value)} cannot be written as YAML`);
  }
}
