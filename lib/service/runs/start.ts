import { createHash, randomUUID } from 'node:crypto';
import { Dict } from '../../python/dict.js';
import { dumpJson } from '../../python/json.js';
import type { Backend, Pin } from '../backend.js';
import { timeOf } from '../compilation.js';
import { openFactCache } from '../fact-address.js';
import { type Call, dictField, parseCall } from '../protocol/call.js';
import type { Entry } from './journal.js';
import { losslessJson } from './news.js';
import { type PinnedFacts, pinFacts } from './pinned-facts.js';
import { type Access, openingFor, openRunFleet } from './run-fleet.js';

/** These belong to one call, and are never stored. */
const FIELDS_OF_A_CALL: readonly unknown[] = ['op', 'runId', 'vaultPasswords', 'reveal', 'resultUrl', 'maxPayloads'];

/** The lines after it hold the request, the listings of live inventories, and then each host's cached facts. */
export interface StartHeader {
  /** Epoch milliseconds. */
  readonly time: number;
  readonly pin: Pin;
  /** The run's clock, in epoch milliseconds. */
  readonly now: number;
  readonly seed: string | number;
  /** Keys the ids that stand for secrets. Vault passwords cannot, since each call may bring different ones. */
  readonly fingerprintKey: string;
  readonly facts: PinnedFacts;
}

/** All that a run takes from the world at its start, so that every process walks the same way. */
export interface Start extends StartHeader {
  readonly call: Call<'plan'>;
  readonly listings: Map<string, string>;
  readonly factLines: readonly string[];
}

function storedFields({ data }: Call<'run.start'>): Dict {
  return new Dict(data.entries().filter(([name]) => !FIELDS_OF_A_CALL.includes(name))).set('op', 'plan');
}

/** The same for a repeated start, in whatever order it has its fields. */
export function requestDigest(call: Call<'run.start'>): string {
  const fields = storedFields(call);
  // A repeat may come from another process, with another environment, and spell the project in another way.
  for (const name of ['env', 'secretEnv', 'project']) fields.delete(name);
  return createHash('sha256')
    .update(dumpJson(fields, { sortKeys: true, limit: 'valueLength' }))
    .digest('hex');
}

/** @returns The header and the lines of entry 0. */
export async function takeStart(
  given: Call<'run.start'>,
  access: Access,
  backend: Backend,
): Promise<[StartHeader, string[]]> {
  const { request } = given;
  const plainEnv = dictField(given, 'env')
    .entries()
    .filter(([name]) => !request.secretEnv?.includes(String(name)));
  const call = parseCall(storedFields(given).set('env', new Dict(plainEnv))) as Call<'plan'>;
  const now = timeOf(request.now);
  const project = await backend.openProject(request.project, openingFor(call, access));
  const [facts, factLines] = await pinFacts(await openFactCache(request, backend));
  const fixed = {
    time: Date.now(),
    pin: project.pin(),
    now,
    seed: request.seed ?? randomUUID(),
    fingerprintKey: randomUUID(),
    facts,
  };
  const start = { ...fixed, call, factLines, listings: new Map() };
  await openRunFleet({ start, project, access, answers: new Map(), warn: () => undefined }, backend);
  return [fixed, [losslessJson(call.data), JSON.stringify([...start.listings]), ...factLines]];
}

export function decodeStart(entry: Entry<StartHeader>): Start {
  const [request = '', listings = '', ...factLines] = entry.lines();
  return {
    ...entry.header,
    call: parseCall(request) as Call<'plan'>,
    listings: new Map(JSON.parse(listings)),
    factLines,
  };
}
