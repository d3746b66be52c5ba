import type { SourceReport } from '../../facts/source-report.js';
import type { Responses } from '../../service/protocol/responses.js';
import { diagnosticLines } from './diagnostics.js';
import { duration, indented, safe, someOf, table } from './text.js';

export function factListView(hosts: Responses['facts.list']['hosts']): string[] {
  const rows = Object.entries(hosts).map(([host, { ageSeconds, oldestSeconds, expiresAt, expired, inventories }]) => [
    host,
    duration(ageSeconds),
    duration(oldestSeconds),
    `${expiresAt.slice(0, 16).replace('T', ' ')} UTC${expired ? ' (expired)' : ''}`,
    inventories?.join(', ') ?? 'any',
  ]);
  return rows.length > 0 ? table(['HOST', 'NEWEST', 'OLDEST', 'EXPIRES', 'INVENTORY'], rows) : ['No facts are cached.'];
}

function listed(label: string, origins: readonly string[]): string[] {
  return origins.length > 0 ? [safe(`${label}: ${someOf(origins, 10)}`)] : [];
}

export function sourceReportView(name: string, report: SourceReport): string[] {
  const counts = (['updated', 'unchanged', 'older', 'unmatched', 'expired', 'failed'] as const).map(
    (key) => `${report[key]} ${key}`,
  );
  return [
    `${safe(name)}: ${counts.join(', ')}`,
    ...indented([
      ...listed('passed over in whole or in part, as older than the cache', report.olderOrigins),
      ...listed('not in the inventory', report.unmatchedOrigins),
      ...listed('written longer ago than facts last', report.expiredOrigins),
      ...report.failures.flatMap(({ origin, error }) => diagnosticLines({ source: origin, ...error }, 'error')),
      ...report.warnings.flatMap((warning) => diagnosticLines(warning, 'warning')),
      ...(report.error ? diagnosticLines(report.error, 'error') : []),
    ]),
  ];
}
