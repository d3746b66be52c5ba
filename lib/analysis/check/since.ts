import { splitSource } from '../../diagnostics/diagnostic.js';
import type { Finding } from '../responses.js';

type Likeness = (finding: Finding) => string;

const pathOf = ({ source }: Finding): string => (source ? splitSource(source).path : '');
const textOf = ({ excerpt }: Finding): string => excerpt?.text.trim() ?? '';

/** Surest first: the line may have moved, been edited, or gone to another file. */
const LIKENESSES: readonly Likeness[] = [(finding) => `${pathOf(finding)}\n${textOf(finding)}`, pathOf, textOf];

/**
 * The findings that the base did not have. Each of the base's stands for one, so a copy of an old fault is new.
 * So is an old fault that now reaches a host which it used to spare.
 * @param oldHosts The hosts that were checked in the base.
 */
export function newFindings(
  now: readonly Finding[],
  before: readonly Finding[],
  oldHosts: ReadonlySet<string>,
): Finding[] {
  const twins = new Map<Finding, Finding>();
  const unmatched = new Set(before);
  for (const likeness of LIKENESSES) {
    const keyOf: Likeness = (finding) => `${finding.code} ${finding.message}\n${likeness(finding)}`;
    const waiting = new Map<string, Finding[]>();
    for (const old of unmatched) waiting.set(keyOf(old), [...(waiting.get(keyOf(old)) ?? []), old]);
    for (const finding of now) {
      const twin = twins.has(finding) ? undefined : waiting.get(keyOf(finding))?.shift();
      if (!twin) continue;
      twins.set(finding, twin);
      unmatched.delete(twin);
    }
  }
  return now.filter((finding) => {
    const twin = twins.get(finding);
    const reached = new Set(twin?.hosts);
    return !twin || (reached.size > 0 && finding.hosts.some((host) => oldHosts.has(host) && !reached.has(host)));
  });
}
