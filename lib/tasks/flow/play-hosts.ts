import { locating, VarforgeError } from '../../diagnostics/errors.js';
import { mergeNeeds, type Need, NO_NEEDS } from '../../diagnostics/unknown.js';
import { presume, unlessUnknown } from '../../eval/attempt.js';
import { finalize, revealed } from '../../eval/finalize.js';
import { type Doubt, needsOf } from '../../eval/unknown/doubts.js';
import { OMIT } from '../../formats/omit.js';
import type { PlayScopes } from '../../hosts/play-scopes.js';
import type { Host } from '../../project/inventory/index.js';
import { splitPattern } from '../../project/inventory/patterns.js';
import { written } from '../../project/playbook/shapes.js';
import { compareText } from '../../python/code-points.js';
import { Random } from '../../python/random.js';
import { toRepr, toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';

/** A keyword of the play, templated without a host. One that cannot be known counts as not set, provisionally. */
export function playSetting<T>(scopes: PlayScopes, keyword: string, convert: (value: Value) => T): T | undefined {
  const found = written(scopes.play.mapping, keyword);
  if (!found) return undefined;
  const evaluate = (): T | undefined => {
    const value = revealed(finalize(scopes.scope(undefined).bind(found.value, keyword)));
    return value === OMIT || value === null ? undefined : convert(value);
  };
  const { session } = scopes.fleet;
  return locating(found.source, () => unlessUnknown(session, () => presume(session, 'flow', evaluate)));
}

export interface PlayHosts {
  /** In running order. One with needs may not be in the play. */
  readonly members: ReadonlyMap<string, readonly Need[]>;
  /** The same in the inventory's order, which `ansible_play_hosts` keeps (play-lists-under-order). */
  readonly listed: readonly string[];
  /** What the list as a whole depends on. */
  readonly needs: readonly Need[];
}

const ORDERS = new Map<string, (names: string[], scopes: PlayScopes) => string[]>([
  ['inventory', (names) => names],
  ['reverse_inventory', (names) => names.toReversed()],
  ['sorted', (names) => names.toSorted(compareText)],
  ['reverse_sorted', (names) => names.toSorted(compareText).reverse()],
  [
    'shuffle',
    (names, { fleet }) => new Random(Math.floor(fleet.session.circumstances.random(names) * 2 ** 48)).shuffle(names),
  ],
]);

function orderOf(value: Value): (names: string[], scopes: PlayScopes) => string[] {
  const order = ORDERS.get(toText(value));
  if (order) return order;
  throw new VarforgeError('type', `'order' must be one of ${[...ORDERS.keys()].join(', ')}, not ${toRepr(value)}`);
}

/** What the terms of a pattern need, given groups that hosts may have joined. */
function needsOfTerms(terms: readonly string[], doubts: readonly Doubt[]): readonly Need[] {
  const names = terms.map((term) => term.replace(/^[!&]|\[[-\d:]+\]$/g, ''));
  return names.reduce(
    (needs, name) => mergeNeeds(needs, needsOf(doubts, /^~|.[*?[]|[*?].+/.test(name) ? undefined : name)),
    NO_NEEDS,
  );
}

/** @param limit As `--limit`. */
export function hostsOfPlay(scopes: PlayScopes, limit: string | undefined): PlayHosts {
  const { fleet, play } = scopes;
  const { inventory, groupDoubts } = fleet;
  const named = playSetting(scopes, 'hosts', (value) =>
    [value].flat().flatMap((pattern) => splitPattern(toText(pattern))),
  );
  // A pattern that cannot be known may match any host.
  const isUnknown = named === undefined && fleet.session.proviso.flow.length > 0;
  const terms = named ?? (isUnknown ? ['all'] : []);
  const warn = (mismatch: VarforgeError): void => {
    if (needsOfTerms(terms, groupDoubts).length === 0)
      fleet.session.project.warn(mismatch.locatedAt(play.source).toDiagnostic());
  };
  const nameOf = (host: Host): string => fleet.nameInPlay(host);
  const matched = terms.length === 0 ? [] : locating(play.source, () => inventory.match(terms, warn)).map(nameOf);
  const allowed = limit === undefined ? undefined : new Set(inventory.match(limit).map(nameOf));
  const ordered = (playSetting(scopes, 'order', orderOf) ?? ((names: string[]) => names))(matched, scopes);
  const members = new Map(ordered.map((name) => [name, isUnknown ? fleet.session.proviso.flow : NO_NEEDS]));

  const needs = needsOfTerms(terms, groupDoubts);
  const narrowing = terms.filter((term) => /^[!&]|\]$/.test(term));
  for (const name of needs.length > 0 ? inventory.hosts.keys() : []) {
    const own = needsOfTerms(members.has(name) ? narrowing : terms, fleet.stateOf(name).groupDoubts);
    if (own.length > 0) members.set(name, own);
  }
  for (const name of members.keys()) if (allowed && !allowed.has(name)) members.delete(name);
  return { members, listed: [...new Set([...matched, ...members.keys()])].filter((name) => members.has(name)), needs };
}

function batchSize(entry: Value, total: number): number {
  const [, digits, percent] = /^\s*(-?\d+(?:\.\d+)?)\s*(%?)$/.exec(toText(entry)) ?? [];
  if (digits === undefined)
    throw new VarforgeError('type', `'serial' must be a number or a percentage, not ${toRepr(entry)}`);
  const size = percent ? Math.floor((Number(digits) / 100) * total) || 1 : Math.trunc(Number(digits));
  return size > 0 ? size : total;
}

/** The last size of `serial` repeats. */
export function batchesOf<T>(hosts: readonly T[], scopes: PlayScopes): T[][] {
  const sizes =
    playSetting(scopes, 'serial', (value) => [value].flat().map((entry) => batchSize(entry, hosts.length))) ?? [];
  const batches: T[][] = [];
  for (let start = 0; start < hosts.length; start += batches.at(-1)?.length ?? 0) {
    batches.push(hosts.slice(start, start + (sizes[batches.length] ?? sizes.at(-1) ?? hosts.length)));
  }
  return batches;
}
