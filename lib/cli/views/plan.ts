import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Payload, PreviewedPayload } from '../../service/protocol/responses.js';
import { styled } from '../terminal.js';
import { diagnosticLines, needsText } from './diagnostics.js';
import type { HostLabels } from './host-labels.js';
import { MissingInputs, needsToName, withHolesMarked } from './missing-inputs.js';
import { counted, indented, quotedLines, safe, shortened } from './text.js';
import { inline, labelled, recordLines } from './values.js';

const COLOURS = { ready: 'green', skipped: 'dim', failed: 'red', deferred: 'yellow', provisional: 'cyan' } as const;
const LONGEST_ITEM = 80;
const VARIANTS_SHOWN = 10;

export interface PlanStyle {
  /** Also show skipped payloads, rendered files, connections, and every host's variant. */
  readonly verbose?: boolean | undefined;
}

/** The parts of a payload's preview that may have holes. A condition that cannot be judged is one. */
function previewedParts({ preview }: Payload<Value>): Value {
  const { args = {}, environment = {}, content = null, loop = null, when = [] } = preview ?? {};
  return [Dict.of(args), Dict.of(environment), content, loop, ...when.map((condition) => `{{ ${condition} }}`)];
}

function statusOf(payload: Payload<Value>): keyof typeof COLOURS {
  const { status, needs = [], preview } = payload;
  if (preview?.skipped) return 'skipped';
  return status === 'deferred' && needsToName(needs, previewedParts(payload)).length === 0 ? 'provisional' : status;
}

function targetLines({ connection, become, targetVars = {} }: PreviewedPayload<Value>): string[] {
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
  const { delegateTo, error, preview, host } = payload;
  const shown = { ...payload, ...preview };
  const { args = {}, environment = {}, content, loop, when = [] } = shown;
  const isOwn = (of: string): string => (of === host ? 'this host' : of);
  const needs = payload.needs ? needsToName(payload.needs, previewedParts(payload)) : [];
  const fields = [
    ...when.map((condition) => `${styled('yellow', 'when')} ${safe(condition)}`),
    ...(loop === undefined ? [] : labelled(`${styled('yellow', 'for each')} of`, loop)),
    ...(delegateTo ? [safe(`delegated to ${delegateTo}`)] : []),
    ...recordLines(args),
    ...(Object.keys(environment).length > 0 ? labelled('environment:', Dict.of(environment)) : []),
    ...(verbose ? targetLines(shown) : []),
    ...(verbose && content !== undefined ? quotedLines(content) : []),
  ];
  return [
    ...(error ? diagnosticLines(error, 'error') : []),
    ...(preview?.error ? diagnosticLines(preview.error, 'warning') : []),
    ...(needs.length > 0
      ? [styled('dim', needsText(needs.map((need) => ('host' in need ? { ...need, host: isOwn(need.host) } : need))))]
      : []),
    ...(payload.status === 'deferred' ? withHolesMarked(fields) : fields),
  ];
}

function itemOf({ item, preview }: Payload<Value>): Value | undefined {
  return item !== undefined || preview?.loop !== undefined ? item : preview?.item;
}

interface Variant {
  readonly payload: Payload<Value>;
  readonly status: keyof typeof COLOURS;
  readonly details: string[];
  readonly hosts: Set<string>;
}

/** One task's payloads, with the hosts that get the same shown together. */
function stepLines(payloads: readonly Payload<Value>[], labels: HostLabels, style: PlanStyle): string[] {
  const variants = new Map<string, Variant>();
  for (const payload of payloads) {
    const status = statusOf(payload);
    if (status === 'skipped' && !style.verbose) continue;
    const details = detailLines(payload, style);
    const key = [status, inline(itemOf(payload) ?? null), ...details].join('\n');
    const variant = variants.get(key) ?? { payload, status, details, hosts: new Set() };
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
    ...shown.flatMap(({ payload, status, details, hosts }) => {
      const item = itemOf(payload);
      const turn = item === undefined ? '' : `  item ${shortened(inline(item), LONGEST_ITEM)}`;
      return [
        `  ${styled(COLOURS[status], status)}  ${safe(labels.of([...hosts]))}${turn}`,
        ...indented(details, '    '),
      ];
    }),
    ...(shown.length < all.length ? [styled('dim', `  ${all.length - shown.length} more; --verbose shows them`)] : []),
    '',
  ];
}

export function* planView(payloads: Iterable<Payload<Value>>, labels: HostLabels, style: PlanStyle): Generator<string> {
  const counts = { ready: 0, provisional: 0, skipped: 0, deferred: 0, failed: 0 };
  const missing = new MissingInputs('payload');
  const hosts = new Set<string>();
  let step: Payload<Value>[] = [];
  for (const payload of payloads) {
    if (step[0] && (step[0].step !== payload.step || step[0].source !== payload.source)) {
      yield* stepLines(step, labels, style);
      step = [];
    }
    step.push(payload);
    counts[statusOf(payload)]++;
    if (payload.needs) missing.add(payload.needs, previewedParts(payload));
    hosts.add(payload.host);
  }
  yield* stepLines(step, labels, style);
  const tally = Object.entries(counts)
    .filter(([status, count]) => count > 0 || status !== 'provisional')
    .map(([status, count]) => `${count.toLocaleString('en-US')} ${status}`);
  yield `${counted(hosts.size, 'host')}: ${tally.join(', ')}.`;
  yield* missing.lines();
}
