import type { Source } from '../diagnostics/diagnostic.js';
import type { Need } from '../diagnostics/unknown.js';
import { holdsSecret } from '../eval/finalize.js';
import type { Doubt } from '../eval/unknown/doubts.js';
import { Unknown } from '../formats/source-values.js';
import type { ControllerWrite } from '../formats/unopened-files.js';
import type { FactDoubt, HostFacts } from '../hosts/host-facts.js';
import type { Definitions } from '../project/definitions.js';
import { Unopened } from '../project/definitions.js';
import type { Host, Inventory } from '../project/inventory/index.js';
import type { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import type { Run } from './run.js';

export type VariableKind = 'include-vars' | 'set-fact';

/** Stands for a delegate that is not known. */
export const ANY_HOST = Symbol('any host');

/** What a task does to the run. Effects wait until every host has met the task, as with enough forks. */
export type Effect = (
  | { readonly kind: 'define'; readonly layer: VariableKind; readonly definitions: Definitions }
  /** An unopened source may have led a task to set these names, or any. */
  | {
      readonly kind: 'proviso';
      readonly layer: VariableKind;
      readonly needs: readonly Need[];
      readonly names?: readonly string[] | undefined;
    }
  | { readonly kind: 'write'; readonly write: ControllerWrite }
  | { readonly kind: 'doubt'; readonly layer: VariableKind; readonly doubt: Doubt; readonly source: Source }
  | {
      readonly kind: 'facts';
      readonly change: (facts: HostFacts) => HostFacts;
      readonly saved?: Dict | undefined;
      readonly isFromModule?: boolean;
      /** For a module without a result. */
      readonly awaited?: FactDoubt;
    }
  | {
      readonly kind: 'inventory';
      readonly change: (inventory: Inventory) => void;
      readonly addedHost?: string | undefined;
      /** Each membership and variable that it sets, under a key of its own. */
      readonly settings?: ReadonlyMap<string, Value> | undefined;
    }
  | {
      readonly kind: 'groups';
      readonly doubt: Doubt;
      readonly members?: readonly string[] | undefined;
      readonly newHosts?: Doubt | undefined;
    }
) & {
  /** With `delegate_facts`: the host that it goes to. */
  readonly to?: string | typeof ANY_HOST | undefined;
};

export function defining(
  layer: VariableKind,
  values: Iterable<readonly [string, Value]>,
  source: Source,
  isData = false,
): Effect {
  return {
    kind: 'define',
    layer,
    definitions: new Map([...values].map(([name, raw]) => [name, { raw, source, isData }])),
  };
}

export function makingUnknown(
  layer: VariableKind,
  names: Iterable<string>,
  needs: readonly Need[],
  source: Source,
): Effect {
  const unknown = new Unknown(needs);
  return defining(
    layer,
    Array.from(names, (name) => [name, unknown]),
    source,
  );
}

function warnOfSecrets(facts: Dict, { fleet }: Run): void {
  for (const [name] of facts.entries().filter(([, value]) => holdsSecret(value))) {
    const message = `the fact '${String(name)}' holds a secret, and is not cached`;
    fleet.session.project.warn({ code: 'vault', message });
  }
}

/** @param hosts The host that ran the task, or all for whom it ran once. */
export function applyEffect(effect: Effect, hosts: readonly string[], run: Run): void {
  const { fleet } = run;
  if (effect.kind === 'inventory') fleet.changeInventory(effect.change);
  else if (effect.kind === 'write') fleet.noteWrite(effect.write);
  else if (effect.kind === 'groups') fleet.doubtGroups(effect.doubt, effect.members ?? [], effect.newHosts);
  else for (const host of receiversOf(effect, hosts, run)) applyToHost(effect, host, run);
}

/** Tells the listener what of an effect the fact cache may keep. */
export function announceFacts(effect: Effect, hosts: readonly string[], run: Run): void {
  if (effect.kind !== 'facts' || !effect.saved) return;
  warnOfSecrets(effect.saved, run);
  for (const host of receiversOf(effect, hosts, run)) {
    const runner = effect.to === undefined ? host : hosts[0];
    run.listener.facts?.(host, effect.saved, effect.isFromModule ? undefined : runner);
  }
}

function receiversOf({ to }: Effect, hosts: readonly string[], { fleet }: Run): readonly string[] {
  if (to !== ANY_HOST) return to === undefined ? hosts : [to];
  return [...new Set([...fleet.inventory.hosts.keys(), (fleet.host('localhost') as Host).name])];
}

function applyToHost(
  effect: Exclude<Effect, { kind: 'inventory' | 'groups' | 'write' }>,
  host: string,
  run: Run,
): void {
  const { fleet } = run;
  if (effect.kind === 'facts') {
    fleet.changeState(host, { facts: effect.change(fleet.stateOf(host).facts) });
  } else if (effect.kind === 'proviso') {
    fleet.layerToChange(host, effect.layer).addProviso(effect.needs, effect.names);
  } else if (effect.kind === 'doubt') {
    fleet.layerToChange(host, effect.layer).doubt(effect.doubt, effect.source);
  } else {
    const layer = fleet.layerToChange(host, effect.layer);
    if (effect.definitions instanceof Unopened) layer.addProviso(effect.definitions.needs);
    for (const [name, definition] of effect.definitions) layer.define(name, definition);
  }
}
