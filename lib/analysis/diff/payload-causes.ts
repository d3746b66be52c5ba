import { type Source, splitSource } from '../../diagnostics/diagnostic.js';
import type { Task } from '../../project/playbook/nodes.js';
import type { Value } from '../../python/values.js';
import type { Listener } from '../../tasks/run.js';
import type { Cause, Change } from '../responses.js';
import { distinctCauses } from './causes.js';
import type { Comparison } from './comparison.js';
import type { Ingredients } from './lineage.js';
import { type LoggedPayload, sourceOf } from './payload-log.js';
import { AllTraced, PayloadTracer } from './payload-tracer.js';
import { onBoth, type Sides } from './sides.js';
import { surroundingsOf, writtenJson } from './written-task.js';

/** Hosts mostly differ for the same reasons, and tracing costs many times what planning does. */
const TRACED_HOSTS_PER_TASK = 10;

/** A change, with the payloads of its first host. */
export interface ChangedPayload {
  readonly change: Change<Value>;
  readonly host: string;
  readonly pair: Sides<LoggedPayload | undefined>;
}

/** Walks one side again, for at least these hosts. */
export type WalkAgain = (side: 0 | 1, hosts: ReadonlySet<string>, listener: Listener) => void;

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

/** Finds the lines behind changed payloads, by walking both sides again for a few hosts. */
export class PayloadCauses {
  readonly #byTask = new Map<Source, Cause[]>();

  constructor(
    private readonly logs: Sides<ReadonlyMap<string, readonly LoggedPayload[]>>,
    private readonly comparison: Comparison,
  ) {}

  trace(changed: readonly ChangedPayload[], walkAgain: WalkAgain): void {
    const sample = this.#sampleOf(changed);
    const hosts = new Set(Array.from(sample.keys(), ({ host }) => host));
    const traced = onBoth([0, 1] as const, (side) => {
      const wanted = Array.from(
        sample,
        ([{ host }, pair]) => [pair[side].id, { host, source: sourceOf(pair[side]) }] as const,
      );
      const tracer = new PayloadTracer(new Map(wanted), this.comparison.fingerprints);
      try {
        if (hosts.size > 0) walkAgain(side, hosts, tracer);
      } catch (error) {
        if (!(error instanceof AllTraced)) throw error;
      }
      return tracer.ingredients;
    });
    for (const each of changed) {
      const { change } = each;
      const pair = sample.get(each);
      const source = change.source as Source;
      const own =
        pair &&
        this.#causesOf(
          pair,
          onBoth(pair, ({ id }, side) => traced[side].get(id)),
        );
      // A variable that a task set changed because that task did.
      const deeper = own?.flatMap((cause) => (cause.variable && this.#byTask.get(cause.source)) || cause);
      change.causes = deeper ? distinctCauses(deeper) : (this.#byTask.get(source) ?? this.#arrivalOf(each.pair));
      if (change.causes.length > 0 && each.pair[1]) this.#byTask.set(source, change.causes);
    }
  }

  #sampleOf(changed: readonly ChangedPayload[]): Map<ChangedPayload, Sides<LoggedPayload>> {
    const sample = new Map<ChangedPayload, Sides<LoggedPayload>>();
    const hostsByTask = new Map<Source | undefined, Set<string>>();
    for (const each of changed) {
      const { host, change, pair } = each;
      const hosts = hostsByTask.get(change.source) ?? new Set();
      hostsByTask.set(change.source, hosts);
      if (hosts.size >= TRACED_HOSTS_PER_TASK && !hosts.has(host)) continue;
      const [before, after] = [pair[0] ?? this.#otherItemOf(each, 0), pair[1] ?? this.#otherItemOf(each, 1)];
      if (!before?.id || !after?.id) continue;
      hosts.add(host);
      sample.set(each, [before, after]);
    }
    return sample;
  }

  /** An item that comes or goes has the causes of its loop. */
  #otherItemOf({ host, pair }: ChangedPayload, side: 0 | 1): LoggedPayload | undefined {
    const { task } = (pair[1 - side] as LoggedPayload).station;
    if (!task.loop) return undefined;
    const { fingerprints } = this.comparison;
    const text = fingerprints.ofWritten(task.mapping);
    return this.logs[side].get(host)?.find(({ station }) => fingerprints.ofWritten(station.task.mapping) === text);
  }

  #causesOf([before, after]: Sides<LoggedPayload>, [earlier, later]: Sides<Ingredients | undefined>): Cause[] {
    const ofTask = editsOf(before.station.task, after.station.task);
    return [...ofTask, ...(earlier && later ? this.comparison.causes.ofIngredients([earlier, later]) : [])];
  }

  /** A task that comes or goes is its own cause if its file changed. Otherwise its role's mention or an include is. */
  #arrivalOf([before, after]: Sides<LoggedPayload | undefined>): Cause[] {
    if (before && after) return editsOf(before.station.task, after.station.task);
    const { fleets, changedFiles, causes } = this.comparison;
    const { source, inherited } = ((after ?? before) as LoggedPayload).station.task;
    const { role, chain = [] } = inherited.roleUse ?? {};
    const pathOf = (line: Source): string => fleets[1].session.project.resolve(splitSource(line).path);
    const isEdited = (line: Source): boolean => changedFiles.differs(pathOf(line));
    const lines = [source, ...[role ?? [], chain.toReversed()].flat().map((each) => each.source)].filter(isEdited);
    const line = lines.find((each) => changedFiles.isOnBothSides(pathOf(each))) ?? lines.at(-1);
    if (line !== undefined) return [{ source: line, removed: !after || undefined }];
    const includer = inherited.files.findLast((path) => changedFiles.differs(path));
    return includer === undefined ? [] : causes.ofFile(includer);
  }
}
