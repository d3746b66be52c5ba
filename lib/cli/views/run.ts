import type { RunProgress, RunState } from '../../service/protocol/run-responses.js';
import { type Style, styled } from '../terminal.js';
import { diagnosticLines, needsText } from './diagnostics.js';
import { indented, safe, someOf, table } from './text.js';

const COLOURS: Record<RunState, Style> = { running: 'cyan', blocked: 'yellow', succeeded: 'green', failed: 'red' };
const COUNTS = ['ok', 'changed', 'unreachable', 'failed', 'skipped', 'rescued', 'ignored'] as const;

function waitingLines({ next, needs = [] }: RunProgress): string[] {
  const [first] = next;
  const hosts = someOf([...new Set(next.map(({ host }) => host))], 5);
  const others = needs.filter((need) => need.kind !== 'reveal');
  return [
    ...(first ? [safe(`waiting for ${hosts}: ${first.name} (${first.source})`)] : []),
    ...(others.length > 0 ? [needsText(others)] : []),
    ...(others.length < needs.length ? ['the next task holds a secret, and is shown only with --reveal'] : []),
  ];
}

export function runStatusView(status: RunProgress): string[] {
  const { runId, revision, state, cause } = status;
  const hosts = Object.entries(status.hosts);
  const rows = hosts.map(([host, recap]) => [host, ...COUNTS.map((name) => String(recap[name]))]);
  const errors = hosts.flatMap(([host, { error }]) =>
    error ? diagnosticLines({ ...error, message: `${host}: ${error.message}` }, 'error') : [],
  );
  const sections = [
    rows.length > 0 ? table(['HOST', ...COUNTS.map((name) => name.toUpperCase())], rows) : [],
    [...errors, ...(cause ? diagnosticLines(cause, 'error') : [])],
  ];
  return [
    `Run ${safe(runId)}: ${styled(COLOURS[state], state)}  ${styled('dim', `revision ${revision}`)}`,
    ...indented(waitingLines(status)),
    ...sections.flatMap((lines) => (lines.length > 0 ? ['', ...lines] : [])),
  ];
}
