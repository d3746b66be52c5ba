import type { Source } from './diagnostic.js';
import { Signal } from './errors.js';

/** Something that only a real run can tell, and that a caller may supply through `answers` under its `key`. */
export interface AnswerableNeed {
  kind: 'lookup' | 'plugin' | 'prompt' | 'file';
  key: string;
  name: string;
  /** What a lookup or a plugin is called with. */
  args?: readonly unknown[] | undefined;
  options?: object | undefined;
  /** Set for a secret store. */
  secret?: true | undefined;
}

export type Need =
  | { kind: 'result'; id: string; host: string; source: Source; register?: string | undefined }
  | { kind: 'facts'; host: string; id?: string | undefined; names?: readonly string[] | undefined }
  /** The password of the vault file or value at `source`. */
  | { kind: 'vault'; source: Source }
  /** A role, or a collection's playbook, that is not installed. */
  | { kind: 'role'; name: string }
  /** A vars plugin, which no single answer could stand for. */
  | { kind: 'plugin'; name: string; source: Source }
  | AnswerableNeed;

export const NO_NEEDS: readonly Need[] = [];

/** Thrown on reading a value that cannot be known yet. Only the code that writes an output field catches it. */
export class UnknownValue extends Signal {
  constructor(readonly needs: readonly Need[]) {
    super('the value is not known before the playbook runs');
  }
}

function isSame(one: Need, other: Need): boolean {
  if (one === other || one.kind !== other.kind) return one === other;
  if (one.kind === 'result' || one.kind === 'facts')
    return one.id === (other as typeof one).id && one.host === (other as typeof one).host;
  if ('key' in one) return 'key' in other && one.key === other.key;
  return one.kind === 'vault' ? one.source === (other as typeof one).source : one.name === (other as typeof one).name;
}

/** `known` itself, unless the other names more facts. */
function joined(known: Need, other: Need): Need {
  if (known.kind !== 'facts' || other.kind !== 'facts') return known;
  const more = other.names?.filter((name) => !known.names?.includes(name)) ?? [];
  return more.length === 0 ? known : { ...known, names: [...(known.names ?? []), ...more] };
}

/** The same two lists meet again and again, since every variable that is read brings its own. */
const merges = new WeakMap<readonly Need[], WeakMap<readonly Need[], readonly Need[]>>();
const WORTH_REMEMBERING = 32;

/** `first` itself where `second` adds nothing to it. */
export function mergeNeeds(first: readonly Need[], second: readonly Need[]): readonly Need[] {
  if (first.length === 0 || first === second) return second;
  if (second.length === 0) return first;
  if (first.length * second.length <= WORTH_REMEMBERING) return mergeAfresh(first, second);
  const known = merges.get(first) ?? new WeakMap<readonly Need[], readonly Need[]>();
  const merged = known.get(second) ?? mergeAfresh(first, second);
  if (!known.has(second)) merges.set(first, known.set(second, merged));
  return merged;
}

/** As `reduce(mergeNeeds)`, which would copy the growing list for each of a loop's items. */
export function mergeAllNeeds(lists: readonly (readonly Need[])[]): readonly Need[] {
  const filled = lists.filter(({ length }) => length > 0);
  if (filled.length <= 1) return filled[0] ?? NO_NEEDS;
  const middle = filled.length >> 1;
  return mergeNeeds(mergeAllNeeds(filled.slice(0, middle)), mergeAllNeeds(filled.slice(middle)));
}

/** Past this many, a list is searched through an index. */
const SHORT_LIST = 16;

function hashOf(need: Need): string | undefined {
  return 'host' in need ? (need.id ?? need.host) : 'key' in need ? need.key : need.kind;
}

function mergeAfresh(first: readonly Need[], second: readonly Need[]): readonly Need[] {
  const byHash = second.length > SHORT_LIST ? new Map(first.map((need, at) => [hashOf(need), at])) : undefined;
  let merged: Need[] | undefined;
  for (const need of second) {
    const guess = byHash?.get(hashOf(need));
    const isGuessed = guess !== undefined && isSame(first[guess] as Need, need);
    const at = isGuessed ? guess : byHash && guess === undefined ? -1 : first.findIndex((known) => isSame(known, need));
    const next = at < 0 ? need : joined((merged ?? first)[at] as Need, need);
    if (next === first[at]) continue;
    merged ??= [...first];
    merged[at < 0 ? merged.length : at] = next;
  }
  return merged ?? first;
}
