import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Payload } from '../../service/protocol/responses.js';
import { styled } from '../terminal.js';
import { diagnosticLines, needsText } from './diagnostics.js';
import type { HostLabels } from './host-labels.js';
import { counted, indented, quotedLines, safe, shortened } from './text.js';
import { inline, labelled, recordLines } from './values.js';

const COLOURS = { ready: 'green', skipped: 'dim', failed: 'red', deferred: 'yellow' } as const;
const LONGEST_ITEM = 80;
const VARIANTS_SHOWN = 10;

export interface PlanStyle {
  /** Also show skipped payloads, rendered files, connections, and every host's variant. */
  readonly verbose?: boolean | undefined;
}

function targetLines({ connection, become, targetVars = {} }: Payload<Value>): string[] {
  const { type, address, port, user } = connection ?? {};
  return [
    ...(type
      ? [safe(`connection: ${type} ${user ? `${user}@` : ''}${address ?? ''}${port ? `:${port}` : ''}`.trim())]
      : []),
    ...(become ? [safe(`become: ${become.user} by ${become.method}`)] : []),
    ...recordLines(targetVars),
  ];
}

function detailLines(payload: Payload<Value>, { verbose }: PlanStyle): string[] {
  const { args = {}, environment = {}, content, delegateTo, error, needs, host } = payload;
  const isOwn = (of: string): string => (of === host ? 'this host' : of);
  return [
    ...(error ? diagnosticLines(error, 'error') : []),
    ...(needs ? [needsText(needs.map((need) => ('host' in need ? { ...need, host: isOwn(need.host) } : need)))] : []),
    ...(delegateTo ? [safe(`delegated to ${delegateTo}`)] : []),
    ...recordLines(args),
    ...(Object.keys(environment).length > 0 ? labelled('environment:', Dict.of(environment)) : []),
    ...(verbose ? targetLines(payload) : []),
    ...(verbose && content !== undefined ? quotedLines(content) : []),
  ];
}

interface Variant {
  readonly payload: Payload<Value>;
  readonly details: string[];
  readonly hosts: Set<string>;
}

/** One task's payloads, with the hosts that get the same shown together. */
function stepLines(payloads: readonly Payload<Value>[], labels: HostLabels, style: PlanStyle): string[] {
  const variants = new Map<string, Variant>();
  for (const payload of payloads) {
    if (payload.status === 'skipped' && !style.verbose) continue;
    const details = detailLines(payload, style);
    const key = [payload.status, inline(payload.item ?? null), ...details].join('\n');
    const variant = variants.get(key) ?? { payload, details, hosts: new Set() };
    variants.set(key, variant);
    variant.hosts.add(payload.host);
  }
  const all = [...variants.values()];
  const shown = all.filter(
    ({ payload }, index) => style.verbose || index < VARIANTS_SHOWN || payload.status === 'failed',
  );
  if (!all[0]) return [];
  const { name, action, source } = all[0].payload;
  return [
    `${styled('bold', safe(name || action))}  ${styled('dim', safe(`${action}, ${source}`))}`,
    ...shown.flatMap(({ payload: { status, item }, details, hosts }) => [
      `  ${styled(COLOURS[status], status)}  ${safe(labels.of([...hosts]))}${item === undefined ? '' : `  item ${shortened(inline(item), LONGEST_ITEM)}`}`,
      ...indented(details, '    '),
    ]),
    ...(shown.length < all.length ? [styled('dim', `  ${all.length - shown.length} more; --verbose shows them`)] : []),
    '',
  ];
}

export function* planView(payloads: Iterable<Payload<Value>>, labels: HostLabels, style: PlanStyle): Generator<string> {
  const counts = { ready: 0, skipped: 0, deferred: 0, failed: 0 };
  const hosts = new Set<string>();
  let step: Payload<Value>[] = [];
  for (const payload of payloads) {
    if (step[0] && (step[0].step !== payload.step || step[0].source !== payload.source)) {
      yield* stepLines(step, labels, style);
      step = [];
    }
    step.push(payload);
    counts[payload.status]++;
    hosts.add(payload.host);
  }
  yield* stepLines(step, labels, style);
  const tally = Object.entries(counts).map(([status, count]) => `${count.toLocaleString('en-US')} ${status}`);
  yield `${counted(hosts.size, 'host')}: ${tally.join(', ')}.`;
}
