import { distance } from 'fastest-levenshtein';

const SHORTEST = 4;

function isSwap(one: string, other: string): boolean {
  const at = [...one].findIndex((character, index) => character !== other[index]);
  return other === one.slice(0, at) + one[at + 1] + one[at] + one.slice(at + 2);
}

const withoutNumbers = (name: string): string => name.replace(/\d+/g, '');

/**
 * The candidate that `name` is a slip of the pen for. A hint may guess, but this is grounds for a finding, so it
 * takes one letter added, dropped, changed or swapped. Names that differ only in a number, such as `ipv4` and `ipv6`, are both meant.
 */
export function meantBy(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length < SHORTEST) return undefined;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - name.length) > 1) continue;
    const edits = distance(name, candidate);
    if (edits > 2 || withoutNumbers(name) === withoutNumbers(candidate)) continue;
    if (edits === 1 || isSwap(name, candidate)) return candidate;
  }
  return undefined;
}
