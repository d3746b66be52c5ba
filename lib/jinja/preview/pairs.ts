import { compareText } from '../../python/code-points.js';
import { Dict } from '../../python/dict.js';
import type { Slot } from '../../python/lazy.js';
import { lazyList } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
import type { Unit } from '../compile/unit.js';
import type { Frame } from '../runtime/render.js';
import type { CallArguments, Expression, StatementOf } from '../syntax/tree.js';
import { previewedOf, previewingOf } from './expressions.js';

function isBare({ positional, keywords, morePositional, moreKeywords }: CallArguments): boolean {
  return positional.length + keywords.size === 0 && !morePositional && !moreKeywords;
}

function dictionaryIn(source: Expression): Expression | undefined {
  if (source.typename === 'PluginCall')
    return source.name === 'dictsort' && isBare(source.args) ? source.input : undefined;
  if (source.typename !== 'Call' || source.callee.typename !== 'Attribute') return undefined;
  return source.callee.name === 'items' && isBare(source.args) ? source.callee.target : undefined;
}

function sortedKeys(keys: readonly Value[]): Value[] | undefined {
  if (!keys.every((key) => typeof key === 'string')) return undefined;
  return keys.toSorted((one, other) => compareText(one.toLowerCase(), other.toLowerCase()));
}

/**
 * The turns of `for key, value in d.items()` or `d | dictsort`, with each value still to be read. The keys alone decide
 * them, so that one unknown or secret value hides no other.
 */
export function lazyPairsOf({ target, source }: StatementOf<'For'>, frame: Frame, unit: Unit): Value[] | undefined {
  const node = 'children' in target && !frame.render.ownership ? dictionaryIn(source) : undefined;
  if (!node) return undefined;
  const { value, isSecret } = previewingOf(frame).previewer.watch(() => {
    const dict = previewedOf(node, unit).read(frame);
    if (!(dict instanceof Dict)) return undefined;
    const keys = source.typename === 'PluginCall' ? sortedKeys(dict.keys()) : dict.keys();
    return keys?.map((key) => lazyList([key, dict.slot(key) as Slot]));
  });
  return isSecret ? undefined : value;
}
