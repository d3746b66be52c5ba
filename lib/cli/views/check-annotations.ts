import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Finding } from '../../analysis/responses.js';
import { splitSource } from '../../diagnostics/diagnostic.js';
import { bySeverity, type CheckResult, notesOf, summaryLines } from './check-text.js';
import { chainText } from './diagnostics.js';
import { safe } from './text.js';

/** GitHub puts no more than these on the page for one step, of errors and of warnings each. */
const MOST_ANNOTATIONS = 10;

interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number | undefined;
  /** The first column after the fault. */
  readonly endColumn: number | undefined;
}

/** Code scanning refuses a whole report if one result has no place, so such a finding goes to the first playbook. */
function placeOf({ source, task, excerpt }: Finding, { folder, summary }: CheckResult): Place {
  const { path, line } = splitSource(source ?? task ?? `${summary.targets[0]?.playbook ?? 'ansible.cfg'}:1`);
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
    const { file, line, column: col, endColumn } = placeOf(finding, result);
    const properties = Object.entries({
      file: safe(file),
      line,
      col,
      endColumn,
      title: `varforge ${finding.code}`,
    })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}=${String(value).replace(/[%:,]/g, encodeURIComponent)}`);
    // The job's log shows the message alone.
    const message = `${safe(file)}:${line}: ${messageOf(finding, result)}`;
    return `::${severity} ${properties.join(',')}::${message.replace(/[%\n]/g, encodeURIComponent)}`;
  });
  const isCut = Math.max(result.findings.length, result.warnings.length) > MOST_ANNOTATIONS;
  const note = `GitHub marks only ${MOST_ANNOTATIONS} errors and ${MOST_ANNOTATIONS} warnings in the files. This log has them all.`;
  return [...commands, ...summaryLines(result), ...(isCut ? [note] : [])];
}

function sarifLocation({ file, line, column, endColumn }: Place): object {
  const uri = file.split('/').map(encodeURIComponent).join('/');
  return {
    physicalLocation: { artifactLocation: { uri }, region: { startLine: line, startColumn: column, endColumn } },
  };
}

export function checkSarif(result: CheckResult): string[] {
  const results = bySeverity(result).map(([finding, level]) => {
    // In SARIF, brackets make links and braces make placeholders.
    const text = messageOf(finding, result)
      .replace(/[\\[\]]/g, '\\$&')
      .replace(/[{}]/g, '$&$&');
    return { ruleId: finding.code, level, message: { text }, locations: [sarifLocation(placeOf(finding, result))] };
  });
  const rules = [...new Set(results.map(({ ruleId }) => ruleId))].map((id) => ({ id }));
  const run = { tool: { driver: { name: 'Varforge', rules } }, columnKind: 'utf16CodeUnits', results };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return [JSON.stringify(log, null, 2)];
}

/** GitLab's Code Quality report. */
export function checkGitlab(result: CheckResult): string[] {
  const seen = new Map<string, number>();
  const entries = bySeverity(result).map(([finding, severity]) => {
    const { file, line } = placeOf(finding, result);
    // GitLab shows one entry for each fingerprint, and takes one that has changed for new. So it holds no line.
    const identity = `${finding.code} ${file} ${finding.message}`;
    seen.set(identity, (seen.get(identity) ?? 0) + 1);
    return {
      description: messageOf(finding, result),
      check_name: finding.code,
      fingerprint: createHash('sha256')
        .update(`${identity} ${seen.get(identity)}`)
        .digest('hex'),
      severity: severity === 'error' ? 'major' : 'minor',
      location: { path: file, lines: { begin: line } },
    };
  });
  return [JSON.stringify(entries, null, 2)];
}
