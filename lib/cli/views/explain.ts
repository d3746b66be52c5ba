import type { ExplainedDefinition, Explanation } from '../../analysis/responses.js';
import type { Value } from '../../python/values.js';
import { styled } from '../terminal.js';
import { needsText, setbackLines } from './diagnostics.js';
import { needsToName, withHolesMarked } from './missing-inputs.js';
import { duration, indented, safe, shortened, tree } from './text.js';
import { inline, labelled } from './values.js';

const LONGEST_VALUE = 100;

function placeOf({ layer, source }: ExplainedDefinition<Value>): string {
  return safe(source ? `${source} (${layer})` : layer);
}

function ageOf({ ageSeconds }: Explanation<Value>): string {
  return ageSeconds === undefined ? '' : `, ${duration(ageSeconds)} old`;
}

function outcomeLines(
  name: string,
  { value, error, deferred, preview }: Explanation<Value>,
  isBrief: boolean,
): string[] {
  const label = styled('cyan', safe(name));
  if (error)
    return isBrief ? [`${label}: ${styled('red', safe(error.message))}`] : setbackLines(`${label}:`, { error });
  if (deferred && preview !== undefined && !isBrief)
    return [
      ...withHolesMarked(labelled(`${label} =`, preview)),
      `  ${styled('yellow', 'deferred')}, ${needsText(deferred)}`,
    ];
  if (deferred && preview !== undefined && needsToName(deferred, preview).length === 0)
    return [`${label} = ${shortened(inline(preview), LONGEST_VALUE)} ${styled('dim', '(provisional)')}`];
  if (deferred) return setbackLines(`${label}:`, { deferred });
  if (value === undefined) return [`${label}: omitted`];
  return isBrief ? [`${label} = ${shortened(inline(value), LONGEST_VALUE)}`] : labelled(`${label} =`, value);
}

/** A variable that is read twice has its own reads drawn once. */
function usesTree({ uses, truncated }: Explanation<Value>, drawn: Set<string>): string[] {
  const branches = Object.entries(uses).map(([name, use]) => {
    const [winner] = use.definitions;
    const place = winner ? `  ${styled('dim', placeOf(winner) + ageOf(use))}` : '';
    const line = outcomeLines(name, use, true).join('') + place;
    if (Object.keys(use.uses).length === 0 || drawn.has(line)) return [line];
    drawn.add(line);
    const raw =
      winner?.raw === undefined ? [] : [styled('dim', `from ${shortened(inline(winner.raw), LONGEST_VALUE)}`)];
    return [line, ...raw, ...usesTree(use, drawn)];
  });
  return tree(truncated ? [...branches, [styled('dim', 'more, not shown')]] : branches);
}

function definitionLines(explanation: Explanation<Value>): string[] {
  return explanation.definitions.flatMap((definition, index) => {
    const heading = index === 0 ? `${styled('green', 'set by')}    ` : `${styled('dim', 'overrides')} `;
    const raw = definition.raw === undefined ? [] : labelled('as', definition.raw);
    return [heading + placeOf(definition) + (index === 0 ? ageOf(explanation) : ''), ...indented(raw, ' '.repeat(10))];
  });
}

export function* explainView(name: string, hosts: Iterable<[string, Explanation<Value>]>): Generator<string> {
  let gap: string[] = [];
  for (const [host, explanation] of hosts) {
    const [first, ...rest] = outcomeLines(name, explanation, false);
    const uses = usesTree(explanation, new Set());
    yield* [...gap, `${styled('bold', safe(host))}: ${first}`, ...rest];
    yield* indented([...definitionLines(explanation), ...(uses.length > 0 ? ['reads', ...uses] : [])]);
    gap = [''];
  }
}
