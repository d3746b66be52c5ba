import { VarforgeError } from '../diagnostics/errors.js';
import type { Tier } from '../eval/layers.js';
import type { Scope } from '../eval/scope.js';
import type { Fleet } from '../hosts/fleet.js';
import type { Host } from '../project/inventory/index.js';
import { enterPlay, openPlaybook } from '../tasks/flow/loading.js';
import { hostsOfPlay } from '../tasks/flow/play-hosts.js';
import type { Backend } from './backend.js';

interface Selection {
  readonly hosts?: string | undefined;
  readonly shard?: { readonly index: number; readonly count: number } | undefined;
}

/** A shard is a run of neighbouring hosts, so that the shards in order are the whole in order. */
export function shardOf<T>(all: readonly T[], shard: Selection['shard']): readonly T[] {
  if (!shard) return all;
  const { index, count } = shard;
  if (index >= count) throw new VarforgeError('bad-request', "'shard.index' must be less than 'shard.count'");
  return all.slice(Math.floor((all.length * index) / count), Math.floor((all.length * (index + 1)) / count));
}

export function selectHosts({ inventory, session }: Fleet, { hosts = 'all', shard }: Selection): readonly Host[] {
  return shardOf(
    inventory.match(hosts, (mismatch) => session.project.warn(mismatch.toDiagnostic())),
    shard,
  );
}

export function* withProgress<T>(hosts: readonly T[], { onProgress }: Backend): Generator<T> {
  for (const [index, host] of hosts.entries()) {
    onProgress?.('host', index + 1, hosts.length);
    yield host;
  }
}

export type ScopeOf = (host: Host, more?: readonly Tier[]) => Scope;

/** The scopes of hosts before any task has run: in the inventory alone, or in one play. */
export function hostScopes(
  fleet: Fleet,
  { playbook, play }: { playbook?: string | undefined; play?: number | undefined },
): ScopeOf {
  if (fleet.session.project.config.get('DEFAULT_GATHERING') !== 'explicit') fleet.expectGathering();
  if (playbook === undefined) {
    if (play !== undefined) throw new VarforgeError('bad-request', "'play' needs a 'playbook'");
    return (host, more) => (more ? fleet.hostScope(host).with(...more) : fleet.hostScope(host));
  }
  const { plays } = openPlaybook(fleet, playbook);
  const load = plays[play ?? 0];
  if (!load) throw new VarforgeError('not-found', `'${playbook}' has no play ${play}; its last is ${plays.length - 1}`);
  const scopes = enterPlay(fleet, load());
  const members = (): string[] => [...hostsOfPlay(scopes, undefined).members.keys()];
  scopes.setRoster({ all: members, remaining: members, batch: members, failed: () => [] });
  return (host, more) => scopes.scope(host, undefined, more);
}
