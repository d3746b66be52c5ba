import type { Need } from '../../diagnostics/unknown.js';
import type { Value } from '../../python/values.js';
import type { Delegated, HostVariables, Rendered, Responses } from '../../service/protocol/responses.js';
import { styled } from '../terminal.js';
import { needsText, setbackLines } from './diagnostics.js';
import { MissingInputs, needsToName, withHolesMarked } from './missing-inputs.js';
import { indented, safe } from './text.js';
import { keyText, labelled } from './values.js';

/** A preview reads as a value, with its needs, or a star where it is provisional. */
export function previewLines(label: string, needs: readonly Need[], preview: Value | undefined): string[] {
  if (preview === undefined) return setbackLines(label, { deferred: needs });
  const awaited = needsToName(needs, preview);
  const [first, ...rest] = withHolesMarked(labelled(label, preview));
  return [`${first}  ${styled('dim', awaited.length > 0 ? `(${needsText(awaited)})` : '*')}`, ...rest];
}

function previewOf({ previews }: HostVariables<Value>, name: string): Value | undefined {
  return Object.hasOwn(previews, name) ? previews[name] : undefined;
}

function variableLines(host: HostVariables<Value>): string[] {
  const { vars, errors, deferred } = host;
  const labelOf = (name: string): string => `${styled('cyan', keyText(name))}:`;
  const byName = [
    ...Object.entries(vars).map(([name, value]) => [name, labelled(labelOf(name), value)] as const),
    ...Object.entries(errors).map(([name, error]) => [name, setbackLines(labelOf(name), { error })] as const),
    ...Object.entries(deferred).map(
      ([name, needs]) => [name, previewLines(labelOf(name), needs, previewOf(host, name))] as const,
    ),
  ];
  return byName.sort(([one], [other]) => (one < other ? -1 : 1)).flatMap(([, lines]) => lines);
}

function delegateLines(delegated: Delegated<Value>): string[] {
  if (!('host' in delegated)) return setbackLines(styled('bold', 'delegate:'), delegated);
  return [styled('bold', `delegated to ${safe(delegated.host)}`), ...indented(variableLines(delegated))];
}

export function* varsView(hosts: Iterable<[string, Responses<Value>['vars']['hosts'][string]]>): Generator<string> {
  const missing = new MissingInputs('variable');
  for (const [host, entry] of hosts) {
    for (const [name, needs] of Object.entries(entry.deferred)) missing.add(needs, previewOf(entry, name));
    missing.addSources(entry.unopened ?? [], null);
    yield styled('bold', safe(host));
    yield* indented([...variableLines(entry), ...(entry.delegated ? delegateLines(entry.delegated) : [])]);
  }
  const closing = missing.lines('* ');
  if (closing.length > 0) yield* ['', ...closing];
}

export function outcomeLines(label: string, outcome: Rendered<Value>): string[] {
  if ('value' in outcome) return labelled(label, outcome.value);
  if ('deferred' in outcome) return previewLines(label, outcome.deferred, outcome.preview);
  return 'omitted' in outcome ? [`${label} ${styled('dim', 'omitted')}`] : setbackLines(label, outcome);
}

export function* renderView(hosts: Iterable<[string, Rendered<Value>[]]>): Generator<string> {
  const missing = new MissingInputs('variable');
  for (const [host, outcomes] of hosts) {
    for (const outcome of outcomes) if ('deferred' in outcome) missing.addSources(outcome.deferred, outcome.preview);
    const label = styled('bold', safe(host));
    if (outcomes.length === 1) yield* outcomeLines(`${label}:`, outcomes[0] as Rendered<Value>);
    else yield* [label, ...indented(outcomes.flatMap((outcome, index) => outcomeLines(`${index + 1}:`, outcome)))];
  }
  yield* missing.lines('* ');
}
