import { type Source, splitSource } from '../../diagnostics/diagnostic.js';
import { MASK } from '../../eval/encode.js';
import { holdsSecret, withoutSecrets } from '../../eval/finalize.js';
import type { Task } from '../../project/playbook/nodes.js';
import type { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { Listener } from '../../tasks/run.js';
import type { Cause, Change } from '../responses.js';
import { distinctCauses, type Sides } from './causes.js';
import { surroundingsOf, writtenJson } from './compared-fields.js';
import { differingPairs, type Pair } from './pairing.js';
import { PayloadLog } from './payload-log.js';
import { PayloadTracer, type TracedPayload } from './payload-tracer.js';
import { unifiedLines } from './unified.js';
import type { Comparison } from './variables.js';

/** Plans one side from its start. */
export type Plan = (listener: Listener) => void;

/** Compares two plans. Each runs once to find what differs, and once more to trace only that. */
export function comparePayloads(plans: Sides<Plan>, skippedHosts: ReadonlySet<string>, comparison: Comparison): void {
  const { changes, fingerprints, fleets } = comparison;
  const { reveal } = fleets[1].session;
  const pairs = findPairs(plans, skippedHosts, comparison);
  if (pairs.length === 0) return;
  const traced = plans.map((plan, side) => {
    const wanted = new Map(pairs.flatMap((pair) => pair[side] ?? []).map((each) => [each.id, each]));
    const tracer = new PayloadTracer(wanted, fingerprints);
    if (wanted.size > 0) plan(tracer);
    return tracer.payloads;
  });
  const causesByTask = new Map<Source, Cause[]>();
  const failures: Cause[] = [];
  const untraced: Change<Value>[] = [];
  for (const pair of pairs) {
    const [before, after] = pair.map((each, side) => each && traced[side]?.get(each.id));
    const { source, fields } = (after ?? before) as TracedPayload;
    const name =
      holdsSecret(fields.get('name') ?? null) && !reveal ? MASK : toText(withoutSecrets(fields.get('name') ?? ''));
    const isUncertain = fingerprints.of(before?.fields) === fingerprints.of(after?.fields);
    const sides = withoutSameTarget([before?.fields, after?.fields], comparison);
    const change = changes.add((pair[1] ?? pair[0])?.host as string, {
      kind: 'payload',
      name,
      source,
      sides,
      isUncertain,
    });
    if (!change) continue;
    change.diff = unifiedDiff(sides, reveal);
    // A variable that a task set changed because that task did.
    const own = causesOf([before, after], comparison);
    change.causes = distinctCauses(own.flatMap((cause) => (cause.variable && causesByTask.get(cause.source)) || cause));
    if (after && change.causes.length > 0) causesByTask.set(source, change.causes);
    if (!before || !after) untraced.push(change);
    else if (hasFailed(before) !== hasFailed(after)) failures.push(...change.causes);
  }
  // A task that comes or goes although its file is the same lies behind a failure that comes or goes, if any does.
  for (const change of untraced) if (change.causes.length === 0) change.causes = distinctCauses(failures);
}

function findPairs(plans: Sides<Plan>, skippedHosts: ReadonlySet<string>, { fingerprints }: Comparison): Pair[] {
  const [before, after] = [new PayloadLog(fingerprints), new PayloadLog(fingerprints)];
  plans[0](before);
  plans[1](after);
  return [...new Set([...after.byHost.keys(), ...before.byHost.keys()])]
    .filter((host) => !skippedHosts.has(host))
    .flatMap((host) => differingPairs([before.byHost.get(host) ?? [], after.byHost.get(host) ?? []]));
}

/** How a host is reached differs for each, and would keep equal changes apart. So it shows only where it changes. */
function withoutSameTarget(sides: Sides<Dict | undefined>, { fingerprints }: Comparison): Sides<Dict | undefined> {
  const [before, after] = sides.map((fields) => fields?.copy());
  const isReached = before?.has('connection') && after?.has('connection');
  for (const name of ['connection', 'targetVars']) {
    if (isReached && !fingerprints.areAlike(before?.get(name), after?.get(name))) continue;
    for (const fields of [before, after]) fields?.delete(name);
  }
  return [before, after];
}

/** The task, if it was edited, or else the keywords around it that were. */
function editsOf(before: Task, after: Task): Cause[] {
  if (writtenJson(before.mapping) !== writtenJson(after.mapping)) return [{ source: after.source }];
  const onlyIn = (task: Task, other: Task): Source[] => {
    const others = surroundingsOf(other).map(({ value }) => writtenJson(value));
    return surroundingsOf(task).flatMap(({ value, source }) =>
      others.includes(writtenJson(value)) ? [] : (source ?? []),
    );
  };
  const added = onlyIn(after, before).map((source) => ({ source }));
  return added.length > 0 ? added : onlyIn(before, after).map((source) => ({ source, removed: true }));
}

function hasFailed({ fields }: TracedPayload): boolean {
  return fields.get('status') === 'failed';
}

function causesOf([before, after]: Sides<TracedPayload | undefined>, { causes, fleets }: Comparison): Cause[] {
  if (!before || !after) {
    const { source } = (after ?? before) as TracedPayload;
    const isEdited = causes.ofFile(fleets[1].session.project.resolve(splitSource(source).path)).length > 0;
    return isEdited ? [{ source, removed: !after || undefined }] : [];
  }
  const ofTask = editsOf(before.task, after.task);
  const areTraced = before.ingredients && after.ingredients;
  return [...ofTask, ...(areTraced ? causes.ofIngredients([before.ingredients, after.ingredients]) : [])];
}

function unifiedDiff(sides: Sides<Dict | undefined>, reveal: boolean): string | undefined {
  const contents = sides.map((fields) => fields?.get('content'));
  if (!reveal && holdsSecret(contents.map((content) => content ?? null))) return undefined;
  // A file that cannot be rendered is not an empty one.
  const isUnknown = (fields: Dict | undefined): boolean =>
    fields?.has('content') === false && fields.get('status') !== 'skipped';
  const [before = '', after = ''] = contents.map((content) => toText(withoutSecrets(content ?? '')));
  if (before === after || sides.some(isUnknown)) return undefined;
  return unifiedLines(before, after)?.join('\n');
}
