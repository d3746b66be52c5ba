import type { Machine } from '../hosts/machine.js';
import { allFacts, type Fact, type FactRecord, type MachineFacts, newestFacts, partsFor, timesOf } from './record.js';
import { expiryOf, type Retention } from './retention.js';

/** An unchanged answer from a cloud API is written again once this share of its time to live has passed. */
const RENEWAL_SHARE = 1 / 7;

/** All times are epoch milliseconds. */
export interface MergeOptions {
  /** Without it, the facts go by the host's name alone. */
  readonly machine?: Machine | undefined;
  /** Drop the cached facts instead of merging into them. */
  readonly replace?: boolean | undefined;
  /** When the facts were gathered; they then yield to newer ones. Without it they are current, and always win. */
  readonly observedAt?: number | undefined;
  /** When their time to live began. Default: now. */
  readonly receivedAt?: number | undefined;
  /** Nobody asked for these facts in particular, so they do not undo a later deletion. */
  readonly isRefresh?: boolean | undefined;
  /** The source is asked again and again, so a value that has not changed is not worth a write each time. */
  readonly isPolled?: boolean | undefined;
}

export interface Merged {
  /** The record that was given, if the update has nothing new to say. */
  readonly record: FactRecord;
  /** Whether a value gave way to something newer: another value, a replacement or a deletion. */
  readonly isOlder: boolean;
}

/** @param incoming Each fact's JSON, or `undefined` where it is withheld. */
export function merge(
  before: FactRecord,
  incoming: ReadonlyMap<string, string | undefined>,
  options: MergeOptions,
  retention: Retention,
): Merged {
  const { machine, receivedAt } = options;
  const now = retention.now();
  const observedAt = options.observedAt ?? timeAfter(before, now);
  const record = options.replace ? cleared(before, machine, { replacedAt: observedAt }) : before;
  const parts = partsFor(record, machine);
  const isUndone = ({ replacedAt, deletedAt }: MachineFacts): boolean =>
    observedAt < replacedAt || (options.isRefresh === true && (receivedAt ?? observedAt) <= deletedAt);
  if (parts.some(isUndone)) return { record, isOlder: true };

  const known = newestFacts(parts);
  const own = ownPart(record, machine);
  const facts = new Map(own.facts);
  const expiresAt = expiryOf(receivedAt ?? now, retention);
  const slack = options.isPolled ? retention.ttlSeconds * 1000 * RENEWAL_SHARE : 0;
  let [isOlder, isChanged] = [false, record !== before || options.observedAt === undefined];
  for (const [name, json] of incoming) {
    const rival = known.get(name);
    if (rival && rival.expiresAt > now && rival.observedAt > observedAt) {
      isOlder ||= rival.json !== json;
      continue;
    }
    const stored = facts.get(name);
    // A fact must not expire before the gathering that it belongs to, whatever this writer's time to live is.
    const fact = { json, observedAt, expiresAt: Math.max(expiresAt, stored?.expiresAt ?? 0) };
    isChanged ||= !stored || rival?.json !== json || isNews(fact, stored, slack);
    facts.set(name, fact);
  }
  return { record: isChanged ? withPart(record, { ...own, facts }) : before, isOlder };
}

/** Deletes the facts of one machine, or else of all. */
export function withDeletion(record: FactRecord, machine: Machine | undefined, now: number): FactRecord {
  return cleared(record, machine, { deletedAt: timeAfter(record, now) });
}

/** What is done now must also beat a writer whose clock runs ahead of ours. */
function timeAfter(record: FactRecord, now: number): number {
  return Math.max(now, timesOf(allFacts(record)).updatedAt + 1, ...record.map(({ replacedAt }) => replacedAt));
}

function isNews(fact: Fact, stored: Fact, slack: number): boolean {
  return (
    fact.json !== stored.json ||
    fact.observedAt > stored.observedAt + slack ||
    fact.expiresAt > stored.expiresAt + slack
  );
}

function cleared(record: FactRecord, machine: Machine | undefined, mark: Partial<MachineFacts>): FactRecord {
  const affected = machine ? partsFor(record, machine) : record;
  const emptied = record.map((part) => (affected.includes(part) ? { ...part, ...mark, facts: new Map() } : part));
  return withPart(emptied, { ...ownPart(emptied, machine), ...mark });
}

function keyOf(machine: Machine | undefined): string | undefined {
  return machine && (machine.route ?? `listed in ${machine.inventory}`);
}

function ownPart(record: FactRecord, machine: Machine | undefined): MachineFacts {
  const found = record.find((part) => keyOf(part.machine) === keyOf(machine));
  return { facts: new Map(), replacedAt: 0, deletedAt: 0, ...found, machine };
}

function withPart(record: FactRecord, part: MachineFacts): FactRecord {
  return [...record.filter(({ machine }) => keyOf(machine) !== keyOf(part.machine)), part];
}
