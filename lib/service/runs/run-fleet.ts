import { Budget, withBudget } from '../../diagnostics/budget.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { Circumstances } from '../../eval/session.js';
import type { Fleet } from '../../hosts/fleet.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Backend, Opening, OpenProject } from '../backend.js';
import { pinListings, RequestListings } from '../listings.js';
import { envOf, openFleet, type Provisions, projectOf } from '../open-fleet.js';
import { type Call, dictField } from '../protocol/call.js';
import { openPinnedFacts } from './pinned-facts.js';
import type { Start } from './start.js';

/** What one caller brings and may see. None of it is stored, and callers who differ in it share no walk. */
export interface Access {
  readonly vaultPasswords: readonly string[];
  /** Only the values of the start's `secretEnv` count. */
  readonly env: Readonly<Record<string, string>>;
  readonly reveal: boolean;
  readonly allowsReveal: boolean;
}

/** The stored request, with what this caller brings to it. */
export function callFor({ request, data }: Call<'plan'>, { env, reveal }: Access): Call<'plan'> {
  const secrets = Object.entries(env).filter(([name]) => request.secretEnv?.includes(name));
  const whole = dictField({ request, data }, 'env').copy().update(new Dict(secrets));
  return { request: { ...request, reveal }, data: data.copy().set('env', whole) };
}

export function openingFor(call: Call<'plan'>, access: Access): Opening {
  const env = access.allowsReveal ? envOf(callFor(call, access)) : undefined;
  return { portableRoot: false, env, vaultPasswords: access.vaultPasswords };
}

export interface FleetSetting {
  readonly start: Start;
  readonly project: OpenProject;
  readonly access: Access;
  /** Those that the run has been given since its start. */
  readonly answers: ReadonlyMap<string, Value>;
  warn(warning: Diagnostic): void;
}

/** The hosts as they were at the start. An inventory that the start has not listed yet is added to it. */
export async function openRunFleet(
  { start, project, access, answers, warn }: FleetSetting,
  backend: Backend,
): Promise<Fleet> {
  const call = callFor(start.call, access);
  call.data.set('answers', new Dict([...answers]).update(dictField(call, 'answers')));
  const listings = new RequestListings(pinListings(backend, start.listings), call.request, warn);
  const provisions: Provisions = {
    ...{ vaultPasswords: access.vaultPasswords, allowsReveal: access.allowsReveal, sharesNothing: false, warn },
    facts: await openPinnedFacts(dictField(call, 'facts'), start.facts, start.factLines),
    list: (query) => listings.get(query),
    circumstances: new Circumstances(start.now, start.seed),
  };
  return listings.supplying(() =>
    project.withFiles((files) =>
      withBudget(new Budget(backend.limits, backend.deadline), () => {
        const opened = projectOf(call, files, provisions);
        opened.fingerprintKey = start.fingerprintKey;
        return openFleet(call, opened, provisions);
      }),
    ),
  );
}
