import type { SourceReport } from '../../facts/source-report.js';
import type { Responses } from '../../service/protocol/responses.js';
import { diagnosticLines } from './diagnostics.js';
import { duration, indented, safe, someOf, table } from './text.js';

export function factListView(hosts: Responses['facts.list']['hosts']): string[] {
  const rows = Object.entries(hosts).map(([host, { ageSeconds, expiresAt, expired }]) => [
    host,
    duration(ageSeconds),
    `${expiresAt.slice(0, 16).replace('T', ' ')} UTC${expired ? ' (expired)' : ''}`,
  ]);
  return rows.length > 0 ? table(['HOST', 'AGE', 'EXPIRES'], rows) : ['No facts are cached.'];
}

export function sourceReportView(name: string, report: SourceReport): string[] {
  const counts = (['updated', 'unchanged', 'unmatched', 'expired', 'failed'] as const).map(
    (key) => `${report[key]} ${key}`,
  );
  return [
    `${safe(name)}: ${counts.join(', ')}`,
    ...indented([
      ...(report.unmatched > 0 ? [safe(`not in the inventory: ${someOf(report.unmatchedOrigins, 10)}`)] : []),
      ...report.failures.flatMap(({ origin, error }) => diagnosticLines({ source: origin, ...error }, 'error')),
      ...report.warnings.flatMap((warning) => diagnosticLines(warning, 'warning')),
      ...(report.error ? diagnosticLines(report.error, 'error') : []),
    ]),
  ];
}
