import type { Finding } from '../../analysis/responses.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { Need } from '../../diagnostics/unknown.js';
import { styled } from '../terminal.js';
import { indented, safe, someOf } from './text.js';

export type Severity = 'error' | 'warning';

const COLOURS = { error: 'red', warning: 'yellow' } as const;

function excerptLines({ text, column, length }: NonNullable<Finding['excerpt']>, severity: Severity): string[] {
  const shown = (part: string): string => safe(part).replaceAll('\t', ' ');
  const indent = text.search(/\S/);
  const [before, marked] = [text.slice(indent, column - 1), text.slice(column - 1, column - 1 + length)];
  const carets =
    ' '.repeat([...shown(before)].length) + styled(COLOURS[severity], '^'.repeat([...shown(marked)].length));
  return [shown(text.slice(indent)), carets].map((line) => `${styled('dim', '│')} ${line}`);
}

export function chainText({ chain = [] }: Pick<Diagnostic, 'chain'>): string {
  return chain.map(({ name, source }) => (source ? `${name} (${source})` : name)).join(' → ');
}

/** @param notes More lines, before the hint. */
export function diagnosticLines(
  diagnostic: (Diagnostic & Pick<Finding, 'excerpt'>) | Finding,
  severity: Severity,
  notes: readonly string[] = [],
): string[] {
  const { code, message, source, hint, excerpt } = diagnostic;
  const chain = chainText(diagnostic);
  // The code of a finding is what an ignore comment names.
  const label = styled(
    COLOURS[severity],
    severity === 'error' || 'hosts' in diagnostic ? `${severity}[${code}]` : severity,
  );
  const details = [chain && `through: ${chain}`, ...notes, hint && `hint: ${hint}`].filter(
    (line) => !!line,
  ) as string[];
  return [
    `${source ? `${styled('bold', safe(source))}: ` : ''}${label}: ${safe(message)}`,
    ...indented([...(excerpt ? excerptLines(excerpt, severity) : []), ...details.map(safe)]),
  ];
}

function needText(need: Need): string {
  if (need.kind === 'facts')
    return `the facts of ${need.host}${need.names?.length ? ` (${someOf(need.names, 3)})` : ''}`;
  if (need.kind === 'result') return `the result of ${need.source}${need.register ? ` (${need.register})` : ''}`;
  if (need.kind === 'vault') return `the vault password for ${need.source.replace(/:1$/, '')}`;
  if (need.kind === 'role') return `the role ${need.name}`;
  if (!('key' in need)) return `the vars plugin ${need.name}`;
  const flag = need.kind === 'plugin' && need.args ? '--trust, or ' : '';
  return `the ${need.kind} ${need.name} (${flag}answer key ${JSON.stringify(need.key)})`;
}

export function needsText(needs: readonly Need[]): string {
  return safe(`needs ${someOf([...new Set(needs.map(needText))], 3)}`);
}

/** A value that failed or is not known yet, after its label. */
export function setbackLines(label: string, setback: { error: Diagnostic } | { deferred: readonly Need[] }): string[] {
  if ('deferred' in setback) return [`${label} ${styled('yellow', 'deferred')}, ${needsText(setback.deferred)}`];
  const [first, ...rest] = diagnosticLines(setback.error, 'error');
  return [`${label} ${first}`, ...rest];
}
