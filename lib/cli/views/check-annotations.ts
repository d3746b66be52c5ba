import { posix } from 'node:path';
import type { Finding } from '../../analysis/responses.js';
import { splitSource } from '../../diagnostics/diagnostic.js';
import { bySeverity, type CheckResult, notesOf, summaryLines } from './check-text.js';
import { chainText } from './diagnostics.js';
import { safe } from './text.js';

interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number | undefined;
  /** The first column after the fault. */
  readonly endColumn: number | undefined;
}

function placeOf({ source, excerpt }: Finding, folder: string): Place | undefined {
  if (source === undefined) return undefined;
  const { path, line } = splitSource(source);
  return {
    file: posix.join(folder, path),
    line,
    column: excerpt?.column,
    endColumn: excerpt && excerpt.column + excerpt.length,
  };
}

function messageOf(finding: Finding, { labels }: CheckResult): string {
  const chain = chainText(finding);
  const lines = [finding.message, chain && `through: ${chain}`, ...notesOf(finding, labels), finding.hint ?? ''];
  return lines.filter(Boolean).map(safe).join('\n');
}

/** GitHub Actions' workflow commands. */
export function checkGithub(result: CheckResult): string[] {
  const commands = bySeverity(result).map(([finding, severity]) => {
    const { file, line, column: col, endColumn } = placeOf(finding, result.folder) ?? {};
    const properties = Object.entries({
      file: file && safe(file),
      line,
      col,
      endColumn,
      title: `varforge ${finding.code}`,
    })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}=${String(value).replace(/[%:,]/g, encodeURIComponent)}`);
    return `::${severity} ${properties.join(',')}::${messageOf(finding, result).replace(/[%\n]/g, encodeURIComponent)}`;
  });
  return [...commands, ...summaryLines(result)];
}

function sarifLocation({ file, line, column, endColumn }: Place): object {
  const uri = file.split('/').map(encodeURIComponent).join('/');
  return {
    physicalLocation: { artifactLocation: { uri }, region: { startLine: line, startColumn: column, endColumn } },
  };
}

export function checkSarif(result: CheckResult): string[] {
  const results = bySeverity(result).map(([finding, level]) => {
    const place = placeOf(finding, result.folder);
    // In SARIF, brackets make links and braces make placeholders.
    const text = messageOf(finding, result)
      .replace(/[\\[\]]/g, '\\$&')
      .replace(/[{}]/g, '$&$&');
    return { ruleId: finding.code, level, message: { text }, locations: place ? [sarifLocation(place)] : [] };
  });
  const rules = [...new Set(results.map(({ ruleId }) => ruleId))].map((id) => ({ id }));
  const run = { tool: { driver: { name: 'Varforge', rules } }, columnKind: 'utf16CodeUnits', results };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return [JSON.stringify(log, null, 2)];
}
