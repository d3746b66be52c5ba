import type { Counterparts } from './pairing.js';

/** Neighbours that moved together, by their indexes on each side. */
export interface Move {
  readonly from: number[];
  readonly to: number[];
}

/** The indexes of a longest rising run of the numbers, which are the members that stayed in place. */
function longestRising(numbers: readonly number[]): Set<number> {
  const [ends, previous]: [number[], (number | undefined)[]] = [[], []];
  for (const [index, number] of numbers.entries()) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((numbers[ends[middle] as number] as number) < number) low = middle + 1;
      else high = middle;
    }
    previous[index] = ends[low - 1];
    ends[low] = index;
  }
  const kept = new Set<number>();
  for (let index = ends.at(-1); index !== undefined; index = previous[index]) kept.add(index);
  return kept;
}

/**
 * The fewest moves that explain a new order.
 * @param counts Whether the place of a pair matters.
 */
export function movesOf(counterparts: Counterparts, counts: (from: number, to: number) => boolean): Move[] {
  if (counterparts.every((from, to) => from === to)) return [];
  const pairs = counterparts.flatMap((from, to) => (from !== undefined && counts(from, to) ? { from, to } : []));
  const stayed = longestRising(pairs.map(({ from }) => from));
  const ranks = new Map(pairs.toSorted((one, other) => one.from - other.from).map((pair, rank) => [pair, rank]));
  const moves: Move[] = [];
  for (const [index, pair] of pairs.entries()) {
    if (stayed.has(index)) continue;
    const previous = pairs[index - 1];
    const goesOn = previous && !stayed.has(index - 1) && ranks.get(previous) === (ranks.get(pair) as number) - 1;
    if (!goesOn) moves.push({ from: [], to: [] });
    moves.at(-1)?.from.push(pair.from);
    moves.at(-1)?.to.push(pair.to);
  }
  return moves;
}
