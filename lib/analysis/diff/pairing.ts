import { diffArrays } from 'diff';
import { splitSource } from '../../diagnostics/diagnostic.js';
import type { Value } from '../../python/values.js';
import type { Body } from './compared-fields.js';
import type { Fingerprints } from './fingerprint.js';
import { type LoggedPayload, sourceOf } from './payload-log.js';
import { onBoth, type Sides } from './sides.js';

/** Past this, aligning costs more than it tells, and equal payloads are paired in their order. */
const MAX_EDITS = 1000;

/** For each payload after the change, the index of its counterpart in the base. */
export type Counterparts = (number | undefined)[];

type Log = readonly LoggedPayload[];
type Likeness = (each: LoggedPayload) => unknown;

/** Finds which of one host's payloads stand for each other. */
export class Pairing {
  readonly #likenesses: readonly Likeness[];

  constructor(private readonly fingerprints: Fingerprints) {
    const [task, turn] = [this.#textOf('name', 'action'), this.#textOf('item')];
    const action = ({ body }: LoggedPayload): Value | undefined => body.shown.get('action');
    const path = (each: LoggedPayload): string => splitSource(sourceOf(each)).path;
    const renamed = this.#textOf('action', 'item', 'args', 'content');
    // What may show that two payloads are the same task, the surest first.
    this.#likenesses = [
      ({ body }) => body.signature,
      (each) => sourceOf(each) + task(each) + turn(each),
      (each) => path(each) + task(each) + turn(each),
      (each) => task(each) + turn(each),
      (each) => (each.body.isSkipped ? each : renamed(each)),
      (each) => path(each) + task(each),
      (each) => sourceOf(each) + action(each),
    ];
  }

  of(logs: Sides<Log>): Counterparts {
    const [earlier, later] = logs;
    if (earlier.length === later.length && later.every((each, at) => isInStep(earlier[at] as LoggedPayload, each)))
      if (!hasMoves(logs)) return later.map((_, at) => at);
    const counterparts = alignEqual(logs);
    const taken = new Set(counterparts);
    const unpaired = [
      new Set([...earlier.keys()].filter((at) => !taken.has(at))),
      new Set([...later.keys()].filter((at) => counterparts[at] === undefined)),
    ] as const;
    for (const likeness of this.#likenesses) {
      if (unpaired.some(({ size }) => size === 0)) break;
      const waiting = new Map<unknown, number[]>();
      for (const at of [...unpaired[0]].reverse()) {
        const key = likeness(earlier[at] as LoggedPayload);
        if (!waiting.get(key)?.push(at)) waiting.set(key, [at]);
      }
      for (const at of unpaired[1]) {
        const match = waiting.get(likeness(later[at] as LoggedPayload))?.pop();
        if (match === undefined) continue;
        counterparts[at] = match;
        unpaired[0].delete(match);
        unpaired[1].delete(at);
      }
    }
    return counterparts;
  }

  #textOf(...names: string[]): (each: LoggedPayload) => string {
    const known = new WeakMap<Body, string>();
    return ({ body }) => {
      const text = known.get(body) ?? this.fingerprints.of(names.map((name) => body.shown.get(name) ?? null));
      known.set(body, text);
      return text;
    };
  }
}

/** Whether two payloads are equal, or are the same task and item in the same place. */
function isInStep(before: LoggedPayload, after: LoggedPayload): boolean {
  if (before.body.signature === after.body.signature) return true;
  const isSame = (name: string): boolean => before.body.shown.get(name) === after.body.shown.get(name);
  return sourceOf(before) === sourceOf(after) && ['name', 'action', 'item'].every(isSame);
}

/** Whether a payload that differs from the one in its place is equal to another such. */
function hasMoves([earlier, later]: Sides<Log>): boolean {
  const differing = [...later.keys()].filter((at) => earlier[at]?.body.signature !== later[at]?.body.signature);
  const before = new Set(differing.map((at) => earlier[at]?.body.signature));
  return differing.some((at) => before.has(later[at]?.body.signature));
}

/** Pairs equal payloads so that as few as possible seem to have moved. */
function alignEqual(logs: Sides<Log>): Counterparts {
  const signatures = onBoth(logs, (log) => log.map(({ body }) => body.signature));
  const present = onBoth(signatures, (all) => new Set(all));
  const shared = onBoth(signatures, (all, side) =>
    [...all.keys()].filter((at) => present[1 - side]?.has(all[at] as number)),
  );
  const [before, after] = onBoth(shared, (indexes, side) => indexes.map((at) => signatures[side][at]));
  const counterparts: Counterparts = logs[1].map(() => undefined);
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? []) {
    for (let at = 0; at < count && !added && !removed; at++)
      counterparts[shared[1][to + at] as number] = shared[0][from + at];
    if (!added) from += count;
    if (!removed) to += count;
  }
  return counterparts;
}
