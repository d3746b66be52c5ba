import { encodeValue, MASK } from '../../eval/encode.js';
import { holdsSecret, withoutSecrets } from '../../eval/finalize.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { Described } from './changes.js';
import type { Comparison } from './comparison.js';
import { Operands } from './operands.js';
import { type Move, movesOf } from './order.js';
import { Pairing } from './pairing.js';
import type { ChangedPayload } from './payload-causes.js';
import { type LoggedPayload, type Station, sourceOf } from './payload-log.js';
import { onBoth, type Sides } from './sides.js';
import { unifiedLines } from './unified.js';
import type { FlowKeyword } from './written-task.js';

type Log = readonly LoggedPayload[];
type Pair = Sides<LoggedPayload | undefined>;

function runs(logged: LoggedPayload | undefined): boolean {
  return logged !== undefined && !logged.body.isSkipped;
}

/** A side whose way to the host is unknown has been compared by its keywords. */
function targetsDiffer([before, after]: Pair): boolean {
  return (
    before?.target !== undefined && after?.target !== undefined && before.target.signature !== after.target.signature
  );
}

/** Compares what each host is sent, in what order, and under which keywords. */
export class PayloadComparison {
  /** The changes that still lack their causes. */
  readonly changed: ChangedPayload[] = [];
  readonly #pairing: Pairing;
  readonly #reveal: boolean;

  constructor(private readonly comparison: Comparison) {
    this.#pairing = new Pairing(comparison.fingerprints);
    this.#reveal = comparison.fleets[1].session.reveal;
  }

  compare(host: string, logs: Sides<Log>): void {
    const [earlier, later] = logs;
    const counterparts = this.#pairing.of(logs);
    const isKept = new Uint8Array(earlier.length);
    for (const [to, after] of later.entries()) {
      const from = counterparts[to];
      const before = from === undefined ? undefined : earlier[from];
      if (from !== undefined) isKept[from] = 1;
      if (before?.body.signature !== after.body.signature || targetsDiffer([before, after]))
        this.#reportPayload(host, [before, after]);
      if (before && before.station.flow !== after.station.flow && runs(before) && runs(after))
        this.#reportKeywords(host, [before.station, after.station]);
    }
    for (const [from, before] of earlier.entries()) if (!isKept[from]) this.#reportPayload(host, [before, undefined]);
    const counts = (from: number, to: number): boolean =>
      runs(earlier[from]) &&
      runs(later[to]) &&
      this.#areSameTurn(earlier[from] as LoggedPayload, later[to] as LoggedPayload);
    for (const move of movesOf(counterparts, counts)) this.#reportMove(host, logs, move);
  }

  /** An item that took another's place has not moved. */
  #areSameTurn({ body: before }: LoggedPayload, { body: after }: LoggedPayload): boolean {
    const { fingerprints } = this.comparison;
    return (
      before.signature === after.signature || fingerprints.areAlike(before.shown.get('item'), after.shown.get('item'))
    );
  }

  #nameOf({ body }: LoggedPayload): string {
    const name = body.shown.get('name') ?? '';
    return holdsSecret(name) && !this.#reveal ? MASK : toText(withoutSecrets(name));
  }

  #reportPayload(host: string, pair: Pair): void {
    if (!pair.some(runs)) return;
    const [before, after] = pair;
    const source = sourceOf((after ?? before) as LoggedPayload);
    const operands = before && after && Operands.differing([before.body.operands, after.body.operands]);
    // How a host is reached differs for each, and would keep equal changes apart. So it shows only where it changes.
    const targets = this.#targetsOf(pair);
    const isBehindHoles = before?.body.surface === after?.body.surface && !targetsDiffer(pair);
    const more = operands || targets ? encodeValue([...(operands ?? []), ...(targets ?? [])], this.#reveal) : '';
    const identity = `payload ${source} ${before?.body.look} ${after?.body.look} ${isBehindHoles} ${more}`;
    const change = this.comparison.changes.add([host], identity, () => ({
      ...this.#describe(pair, targets),
      ...{ source, uncertain: isBehindHoles || undefined },
      operands: operands && { before: operands[0], after: operands[1] },
    }));
    if (change) this.changed.push({ change, host, pair });
  }

  #targetsOf(pair: Pair): Sides<Dict> | undefined {
    const isOneSided = !pair.every(runs);
    if (!(isOneSided ? pair.some((each) => each?.target?.shown.has('become')) : targetsDiffer(pair))) return undefined;
    const [before, after] = onBoth(pair, (each) => each?.target?.shown);
    const names = ['connection', 'become', 'targetVars'].filter((name) =>
      name === 'become'
        ? true
        : !isOneSided && !this.comparison.fingerprints.areAlike(before?.get(name), after?.get(name)),
    );
    return onBoth(
      [before, after],
      (shown) => new Dict(shown?.entries().filter(([name]) => names.includes(name as string))),
    );
  }

  #describe(pair: Pair, targets: Sides<Dict> | undefined): Described {
    const [earlier, later] = pair;
    const logged = (later ?? earlier) as LoggedPayload;
    const [before, after] = onBoth(
      pair,
      (each, side) => each && (targets ? each.body.shown.copy().update(targets[side]) : each.body.shown),
    );
    const isSecret =
      pair.some((each) => each?.body.holdsSecret) ||
      holdsSecret([...(targets ?? [])]) ||
      (earlier && later && earlier.body.operands.ofSecrets !== later.body.operands.ofSecrets);
    return {
      ...{ kind: logged.id === '' ? 'flow' : 'payload', name: this.#nameOf(logged), before, after },
      ...{ secret: isSecret || undefined, diff: this.#unifiedDiff(pair) },
    };
  }

  #unifiedDiff(pair: Pair): string | undefined {
    const [before, after] = onBoth(pair, (each): string | undefined => {
      if (!runs(each)) return '';
      const { shown } = (each as LoggedPayload).body;
      const content = (shown.get('preview') as Dict | undefined)?.get('content') ?? shown.get('content');
      // A file that cannot be rendered is not an empty one.
      return content === undefined || (holdsSecret(content) && !this.#reveal)
        ? undefined
        : toText(withoutSecrets(content));
    });
    return before === undefined || after === undefined || before === after
      ? undefined
      : unifiedLines(before, after)?.join('\n');
  }

  /** A keyword on a block, a role or a play is one change, however many tasks lie within. */
  #reportKeywords(host: string, stations: Sides<Station>): void {
    const { changes, fingerprints } = this.comparison;
    const isIn = ({ name, value }: FlowKeyword, { keywords }: Station): boolean =>
      keywords.some((other) => other.name === name && fingerprints.areAlike(other.value, value));
    const own = onBoth(stations, ({ keywords }, side) =>
      keywords.filter((each) => !isIn(each, stations[1 - side] as Station)),
    );
    for (const name of new Set(own.flat().map((each) => each.name))) {
      const sides = onBoth(own, (keywords) => keywords.filter((each) => each.name === name));
      const [before, after] = onBoth(sides, (all) =>
        name === 'tags' && all.length > 0 ? all.map(({ value }) => value) : all[0]?.value,
      );
      const source = sides[after === undefined ? 0 : 1][0]?.source ?? stations[1].task.source;
      changes.addKeyword([host], { name, source, before, after }, this.#reveal);
    }
  }

  #reportMove(host: string, logs: Sides<Log>, { from, to }: Move): void {
    const moved = to.map((at) => logs[1][at] as LoggedPayload);
    const first = moved[0] as LoggedPayload;
    const labelOf = (each: LoggedPayload): Value => {
      const item = each.body.shown.get('item');
      return item === undefined ? this.#nameOf(each) : `${this.#nameOf(each)}, item ${encodeValue(item, this.#reveal)}`;
    };
    const tasks = [
      ...new Set(moved.map((each) => (sourceOf(each) === sourceOf(first) ? labelOf(each) : this.#nameOf(each)))),
    ];
    const [before, after] = onBoth([from, to], ([start = 0], side) => {
      const previous = logs[side].findLast((each, at) => at < start && runs(each));
      return Dict.of({ tasks, follows: previous ? `${labelOf(previous)} (${sourceOf(previous)})` : null });
    });
    const source = sourceOf(first);
    const identity = `order ${source} ${encodeValue([before, after], false)}`;
    this.comparison.changes.add([host], identity, () => ({
      kind: 'order',
      name: this.#nameOf(first),
      source,
      before,
      after,
    }));
  }
}
