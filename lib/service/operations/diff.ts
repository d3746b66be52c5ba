import { posix } from 'node:path';
import { CauseFinder } from '../../analysis/diff/causes.js';
import { Changes } from '../../analysis/diff/changes.js';
import { Fingerprints } from '../../analysis/diff/fingerprint.js';
import { HostComparison, regroupings } from '../../analysis/diff/hosts.js';
import { comparePayloads, type Plan } from '../../analysis/diff/payloads.js';
import { type Comparison, VariableComparison } from '../../analysis/diff/variables.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Fleet } from '../../hosts/fleet.js';
import type { Value } from '../../python/values.js';
import { runPlaybook } from '../../tasks/flow/playbook.js';
import { AS_ANSIBLE } from '../../tasks/policy.js';
import type { Backend } from '../backend.js';
import { Compilation, type OpenFleet } from '../compilation.js';
import { hostScopes, type ScopeOf, selectHosts, shardOf, withProgress } from '../host-scopes.js';
import type { Call } from '../protocol/call.js';
import type { RequestOf } from '../protocol/request.js';
import { Data, type ResponseBody, ResponseWriter, toJson } from '../protocol/response-body.js';
import { newRun } from './plan.js';

/** A source alone does not say which side it is on. */
function inBase<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof VarforgeError ? error.with({ message: `in the base, ${error.message}` }) : error;
  }
}

/** Without `play`, a playbook adds only the group_vars and host_vars beside it. */
function scopesOf(fleet: Fleet, { playbook, play }: RequestOf<'diff'>): ScopeOf {
  if (playbook === undefined || play !== undefined) return hostScopes(fleet, { playbook, play });
  fleet.enterFolder(posix.dirname(fleet.session.project.resolve(playbook)));
  return hostScopes(fleet, {});
}

function plansOf(call: Call<'diff'>, backend: Backend, playbook: string, open: OpenFleet): [Plan, Plan] {
  const planBase: Plan = (listener) => {
    const fleet = open('base');
    const { project } = fleet.session;
    // A playbook that the change adds had no payloads before.
    if (project.files.kind(project.resolve(playbook)))
      runPlaybook(newRun(call, backend, fleet, listener, AS_ANSIBLE), playbook);
  };
  return [
    (listener) => inBase(() => planBase(listener)),
    (listener) => runPlaybook(newRun(call, backend, open(), listener, AS_ANSIBLE), playbook),
  ];
}

function held(value: Value | undefined): Data | undefined {
  return value === undefined ? undefined : new Data(value);
}

function compare(call: Call<'diff'>, backend: Backend, open: OpenFleet, trailer: () => object): ResponseBody {
  const { request } = call;
  const fleets = [inBase(() => open('base')), open()] as const;
  const [base, head] = fleets;
  const { reveal } = head.session;
  const [changes, causes] = [new Changes(reveal), new CauseFinder(fleets)];
  const comparison: Comparison = { fleets, changes, causes, fingerprints: new Fingerprints() };
  const names = [
    ...new Set([head, base].flatMap((fleet) => selectHosts(fleet, { hosts: request.hosts }).map(({ name }) => name))),
  ];
  const [baseScopes, headScopes] = [inBase(() => scopesOf(base, request)), scopesOf(head, request)];
  const hosts = new HostComparison(fleets, changes, causes);
  const variables = new VariableComparison(comparison);
  const oneSided = new Set<string>();
  for (const name of withProgress(shardOf(names, request.shard), backend)) {
    const [before, after] = [base.inventory.host(name), head.inventory.host(name)];
    if (before && after) variables.compare(name, [inBase(() => baseScopes(before)), headScopes(after)]);
    else {
      hosts.add(name);
      oneSided.add(name);
    }
  }
  if (request.playbook !== undefined)
    comparePayloads(plansOf(call, backend, request.playbook, open), oneSided, comparison);

  const writer = new ResponseWriter('{"changes":[');
  for (const change of changes.list())
    writer.member(toJson({ ...change, before: held(change.before), after: held(change.after) }, reveal));
  return writer.finish(']', { regrouped: regroupings(fleets, names), ...trailer() });
}

export async function diffProjects(call: Call<'diff'>, backend: Backend): Promise<ResponseBody> {
  const { request } = call;
  if (request.shard && request.playbook !== undefined) {
    throw new VarforgeError(
      'bad-request',
      "'shard' cannot go with 'playbook', since the hosts of a play act on each other",
    );
  }
  const compilation = await Compilation.open(call, backend);
  await compilation.prefetchFacts((fleet) => selectHosts(fleet, request));
  return compilation.compute((open) => compare(call, backend, open, () => compilation.trailer()));
}
