import {
  type Alias,
  isAlias,
  isMap,
  isScalar,
  type Pair,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { checkLimit } from '../../diagnostics/budget.js';
import type { Source } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { Dict } from '../../python/dict.js';
import { intern } from '../../python/intern.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { LocatedDict, sourceOfKey, trustText, VaultText, writtenText } from '../source-values.js';
import { implicitType, typedScalar } from './scalars.js';
import { taggedCollection } from './tagged.js';
import type { YamlFile } from './yaml-file.js';

export interface YamlOptions {
  /** As diagnostics show it. */
  readonly path: string;
  /** Whether the project wrote it: only then may it hold templates, `!unsafe` and `!vault`. */
  readonly trusted: boolean;
  /** Hears of a key that its mapping already has. The later value wins. */
  readonly onDuplicateKey?: ((key: string, source: Source) => void) | undefined;
}

interface Anchored {
  value: Value;
  /** How many values a use of it stands for. */
  size: number;
  /** How many levels it reaches below its anchor. */
  height: number;
}

const STANDARD_TAG = /^tag:yaml\.org,2002:/;
const VAULT_TAGS = ['!vault', '!vault-encrypted'];
const ANCHOR_NAME = /^[\w-]+$/;

/** Builds the Python values of one document. */
export class ValueBuilder {
  /** `undefined` while the anchored value is still being built. */
  readonly #anchors = new Map<string, Anchored | undefined>();
  readonly #unsafeTexts: string[] = [];
  #isInUnsafe = false;
  #written = 0;
  #aliased = 0;
  #depth = 0;
  /** The greatest depth since the innermost open anchor. Aliases can nest a value deeper than its text does. */
  #deepest = 0;

  constructor(
    private readonly file: YamlFile,
    private readonly options: YamlOptions,
  ) {}

  /** @param templated Whether text here may be a template. */
  build(node: ParsedNode | null, templated: boolean): Value {
    if (node === null) return null;
    if (isAlias(node)) return this.#alias(node);
    this.#written++;
    const { anchor } = node;
    if (anchor === undefined) return this.#content(node, templated);
    if (this.#anchors.has(anchor)) throw this.#fault(`the anchor &${anchor} is defined twice`, node);
    if (!ANCHOR_NAME.test(anchor)) throw this.#fault('an anchor may hold only letters, digits, - and _', node);
    this.#anchors.set(anchor, undefined);
    const before = this.#written + this.#aliased;
    const deepestOutside = this.#deepest;
    this.#deepest = this.#depth;
    const value = this.#content(node, templated);
    const size = 1 + this.#written + this.#aliased - before;
    this.#anchors.set(anchor, { value, size, height: this.#deepest - this.#depth });
    this.#deepest = Math.max(this.#deepest, deepestOutside);
    return value;
  }

  #alias(node: Alias.Parsed): Value {
    const anchored = this.#anchors.get(node.source);
    if (!anchored) {
      const problem = this.#anchors.has(node.source) ? 'is used inside its own anchor' : 'has no anchor before it';
      throw this.#fault(`the alias *${node.source} ${problem}`, node);
    }
    this.#aliased += anchored.size;
    this.#deepest = Math.max(this.#deepest, this.#depth + anchored.height);
    checkLimit('yamlAliasNodes', this.#aliased);
    checkLimit('nesting', this.#deepest);
    return anchored.value;
  }

  #content(node: Exclude<ParsedNode, Alias.Parsed>, outerTemplated: boolean): Value {
    const unsafe = node.tag === '!unsafe' && this.options.trusted;
    const templated = outerTemplated && !unsafe;
    const tag = unsafe || node.tag === '!' ? undefined : node.tag?.replace(STANDARD_TAG, '');
    if ((unsafe || this.#isInUnsafe) && isScalar(node)) this.#unsafeTexts.push(node.source.trim());
    if (isScalar(node)) return this.#scalar(node, tag, templated);
    this.#deepest = Math.max(this.#deepest, ++this.#depth);
    const unsafeBefore = this.#unsafeTexts.length;
    const wasInUnsafe = this.#isInUnsafe;
    this.#isInUnsafe ||= unsafe;
    const value = isMap(node) ? this.#mapping(node, templated) : this.#sequence(node, templated);
    this.#isInUnsafe = wasInUnsafe;
    this.#depth--;
    if (value instanceof LocatedDict && this.#unsafeTexts.length > unsafeBefore)
      value.unsafeTexts = this.#unsafeTexts.slice(unsafeBefore);
    return tag === undefined ? value : this.#at(node, () => taggedCollection(tag, value));
  }

  #scalar(node: Scalar.Parsed, tag: string | undefined, templated: boolean): Value {
    const text = this.file.textOf(node);
    if (text === '' && node.tag === '!' && node.type === 'PLAIN') return text;
    // `!unsafe "42"` is a number: the tag makes Ansible guess the type as if there were no quotes.
    const type = tag ?? (node.type === 'PLAIN' || node.tag !== undefined ? implicitType(text) : 'str');
    if (type === 'str' || type === 'python/unicode') {
      return templated && trustText(text) !== text ? trustText(text, this.#sourceOf(node)) : text;
    }
    if (this.options.trusted && VAULT_TAGS.includes(type)) return new VaultText(text, this.#sourceOf(node));
    return this.#at(node, () => typedScalar(type, text));
  }

  #sequence(node: YAMLSeq.Parsed, templated: boolean): Value[] {
    return node.items.map((item) => this.build(item, templated));
  }

  #mapping(node: YAMLMap.Parsed, templated: boolean): Dict {
    const own = this.#emptyDict(node);
    const merged: Dict[] = [];
    for (const pair of node.items) {
      if (isScalar(pair.key) && pair.key.source === '<<' && pair.key.type === 'PLAIN') {
        merged.push(...this.#mappingsToMerge(this.build(pair.value, templated), pair.key));
        continue;
      }
      const key = this.#key(pair.key, mayHaveEmptyKey(pair, node));
      const source = this.options.trusted ? this.#sourceOf(pair.key) : undefined;
      if (source && own.has(key)) this.options.onDuplicateKey?.(toText(key), source);
      const unsafeBefore = this.#unsafeTexts.length;
      put(own, key, this.build(pair.value, templated), source);
      if (this.#unsafeTexts.length > unsafeBefore && own instanceof LocatedDict)
        own.unsafeTextsByKey = (own.unsafeTextsByKey ?? new Map()).set(
          toText(key),
          this.#unsafeTexts.slice(unsafeBefore),
        );
    }
    return merged.length === 0 ? own : mergeInto(this.#emptyDict(node), [...merged, own]);
  }

  #emptyDict(node: YAMLMap.Parsed): Dict {
    return this.options.trusted ? new LocatedDict(this.#sourceOf(node)) : new Dict();
  }

  #key(node: ParsedNode, mayBeEmpty: boolean): Value {
    if (isScalar(node) && node.source === '=') return '=';
    if (!mayBeEmpty && node.range[0] === node.range[1]) throw this.#fault('a key is missing before the colon', node);
    const key = this.build(node, false);
    if (key instanceof Dict || Array.isArray(key) || key instanceof VaultText) {
      throw this.#fault('only a plain value can be a key', node);
    }
    const text = writtenText(key);
    return text === undefined ? key : intern(text);
  }

  /** Weakest first. */
  #mappingsToMerge(value: Value, at: ParsedNode): Dict[] {
    const mappings = Array.isArray(value) ? value.toReversed() : [value];
    if (mappings.every((mapping) => mapping instanceof Dict)) return mappings;
    throw this.#fault('<< merges only a mapping or a list of mappings', at);
  }

  #sourceOf(node: ParsedNode): Source {
    return this.file.sourceAt(node.range[0]);
  }

  #fault(problem: string, node: ParsedNode): VarforgeError {
    return this.file.fault(problem, node.range[0]);
  }

  #at(node: ParsedNode, build: () => Value): Value {
    try {
      return build();
    } catch (error) {
      throw error instanceof VarforgeError && error.code !== 'limit' ? this.#fault(error.message, node) : error;
    }
  }
}

/** Something must show that a key is meant. In a lone pair inside [ ], which has no token, `?` is not enough. */
function mayHaveEmptyKey({ srcToken }: Pair, mapping: YAMLMap.Parsed): boolean {
  const shows = (type: string): boolean =>
    type === 'anchor' || type === 'tag' || (type === 'explicit-key-ind' && mapping.srcToken !== undefined);
  return srcToken?.start.some(({ type }) => shows(type)) ?? false;
}

function put(dict: Dict, key: Value, value: Value, source: Source | undefined): void {
  if (source && dict instanceof LocatedDict) dict.setAt(key, value, source);
  else dict.set(key, value);
}

function mergeInto(target: Dict, mappings: readonly Dict[]): Dict {
  for (const mapping of mappings) {
    for (const [key, value] of mapping.entries()) put(target, key, value, sourceOfKey(mapping, key));
  }
  return target;
}
