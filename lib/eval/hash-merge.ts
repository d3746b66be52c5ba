import { nested } from '../diagnostics/budget.js';
import { Secret, Unknown } from '../formats/source-values.js';
import type { Definition } from '../project/definitions.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import type { LayerKind } from './precedence.js';
import type { LayeredDefinition } from './resolver.js';
import { View } from './unknown/doubts.js';

/** A vault file's dictionary, as one whose members are each secret. */
function asDict(raw: Value): Dict | undefined {
  if (raw instanceof Dict) return raw instanceof View ? undefined : raw;
  if (!(raw instanceof Secret && raw.value instanceof Dict)) return undefined;
  return new Dict(raw.value.entries().map(([key, member]) => [key, new Secret(member)]));
}

/** Dictionaries merge as they are written, so one that a template gives replaces the other (hash-merge-before-templating). */
export function mergeRaw(weaker: Value | undefined, stronger: Value): Value {
  const [left, right] = [asDict(weaker ?? null), asDict(stronger)];
  if (right && weaker instanceof Unknown) return weaker;
  if (!left || !right) return stronger;
  const merged = left.copy();
  for (const [key, member] of right.entries())
    merged.set(
      key,
      nested(() => mergeRaw(left.get(key), member)),
    );
  return merged;
}

/** Within one of these families, a definition replaces a weaker one (hash-merge-within-a-task). */
const REPLACING = new Map<LayerKind, string>([
  ['play-vars', 'play'],
  ['block-vars', 'task'],
  ['task-vars', 'task'],
  ['set-fact', 'fact'],
  ['include-params', 'include'],
]);

/** A variable's value under `hash_behaviour = merge`. */
export function mergedRaw(winner: Definition, definitions: () => readonly LayeredDefinition[]): Value {
  if (!asDict(winner.raw)) return winner.raw;
  const ranked = definitions();
  // What a running task holds for itself, such as its item and its result, replaces (hash-merge-in-a-running-task).
  if (ranked[0]?.layer.kind === 'local') return winner.raw;
  const merging = ranked.filter(({ layer }, index, all) => {
    const [own, stronger] = [layer, all[index - 1]?.layer].map((each) => each && REPLACING.get(each.kind));
    return own === undefined || own !== stronger;
  });
  return merging.reduceRight<Value>((weaker, { definition }) => mergeRaw(weaker, definition.raw), null);
}
