import { isSameMachine, type Machine } from '../hosts/machine.js';

// All times are epoch milliseconds.

export interface Fact {
  /** `undefined` for a fact that is withheld: the host has it, but its value is not stored. */
  readonly json: string | undefined;
  readonly observedAt: number;
  readonly expiresAt: number;
}

export interface MachineFacts {
  /** Absent where the writer could not say which machine it meant. Such facts go by the host's name alone. */
  readonly machine: Machine | undefined;
  readonly facts: ReadonlyMap<string, Fact>;
  /** When they were last replaced, or 0. Nothing observed before then is taken. */
  readonly replacedAt: number;
  /** When they were last deleted, or 0. A refresh brings back nothing that arrived before then. */
  readonly deletedAt: number;
}

/** The facts of all the machines that have one host name, the most recently written last. */
export type FactRecord = readonly MachineFacts[];

export interface FactTimes {
  /** When the newest fact was observed. */
  readonly updatedAt: number;
  /** When the last fact expires. */
  readonly expiresAt: number;
}

const PRIVATE_ADDRESS = /^(?:10\.\d+|172\.(?:1[6-9]|2\d|3[01])|192\.168)\.\d+\.\d+$/;

/** The parts of a record that speak of this machine. */
export function partsFor(record: FactRecord, machine: Machine | undefined): FactRecord {
  const own = record.filter((part) => part.machine && machine && isSameMachine(part.machine, machine));
  // One inventory file can lead to several machines, as a dynamic one does. Then only the route can choose.
  const isAmbiguous = new Set(own.flatMap((part) => part.machine?.route ?? [])).size > 1;
  return record.filter((part) => (part.machine ? !isAmbiguous && own.includes(part) : !isElsewhere(part, machine)));
}

/** A machine has its private address on an interface of its own, which a public address need not be. */
function isElsewhere({ facts }: MachineFacts, machine: Machine | undefined): boolean {
  const address = machine?.directAddress;
  if (address === undefined || !PRIVATE_ADDRESS.test(address)) return false;
  return facts.get('ansible_all_ipv4_addresses')?.json?.includes(`"${address}"`) === false;
}

/** The newest fact of each name, whether or not it has expired. */
export function newestFacts(parts: FactRecord): Map<string, Fact> {
  const newest = new Map<string, Fact>();
  for (const { facts } of parts) {
    for (const [name, fact] of facts)
      if (fact.observedAt >= (newest.get(name)?.observedAt ?? 0)) newest.set(name, fact);
  }
  return newest;
}

export function liveFacts(facts: ReadonlyMap<string, Fact>, now: number): Map<string, Fact> {
  return new Map([...facts].filter(([, { expiresAt }]) => expiresAt > now));
}

export function timesOf(facts: Iterable<Fact>): FactTimes {
  let [updatedAt, expiresAt] = [0, 0];
  for (const fact of facts) {
    updatedAt = Math.max(updatedAt, fact.observedAt);
    expiresAt = Math.max(expiresAt, fact.expiresAt);
  }
  return { updatedAt, expiresAt };
}

export function allFacts(record: FactRecord): Fact[] {
  return record.flatMap(({ facts }) => [...facts.values()]);
}
