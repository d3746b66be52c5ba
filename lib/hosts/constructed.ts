import { insist } from '../eval/attempt.js';
import { Evaluation } from '../eval/evaluation.js';
import { asSecret, finalize, holdsSecret } from '../eval/finalize.js';
import { Layer, Stack } from '../eval/layers.js';
import { Scope } from '../eval/scope.js';
import type { Session } from '../eval/session.js';
import type { ReadonlyDefinitions } from '../project/definitions.js';
import {
  type Evaluate,
  type EvaluationTarget,
  groupsInJoiningOrder,
  type Host,
  type Inventory,
} from '../project/inventory/index.js';
import type { Project } from '../project/project.js';
import { varsFilesFor } from '../project/vars-folders.js';
import { OnDemand } from '../python/lazy.js';
import type { Value } from '../python/values.js';
import type { FactSupply } from './fleet.js';
import { factTiers } from './layers/facts.js';
import { InventoryLayers } from './layers/inventory.js';
import { type Machine, machineOf } from './machine.js';

/** Evaluates the expressions of a `constructed` or `aws_ec2` source, over an inventory that is still loading. */
export function constructedEvaluator(
  session: Session,
  facts: FactSupply,
  extraVariables: ReadonlyDefinitions,
): Evaluate {
  function scopeOf(target: EvaluationTarget): Scope {
    const { inventory } = target;
    const searchPath = [session.project.files.root];
    const extra = target.useExtraVars ? [new Layer('extra-vars', extraVariables)] : [];
    if ('variables' in target) {
      return new Scope({ session, inventory, host: undefined, searchPath }, [
        new Layer('inventory-host', target.variables),
        ...extra,
      ]);
    }
    const { host, useVarsFolders } = target;
    const folders = useVarsFolders ? inventory.sourceFolders : [];
    const usual = new InventoryLayers(session.project, inventory, { inventory: folders, playbook: [] }).tiersOf(
      host,
      [],
    );
    const place = { session, inventory, host: host.name, searchPath };
    const machine = (): Machine => {
      const all = new InventoryLayers(session.project, inventory, {
        inventory: inventory.sourceFolders,
        playbook: searchPath,
      });
      return machineOf(host, place, [...all.tiersOf(host, []), new Layer('extra-vars', extraVariables)]);
    };
    return new Scope(place, [
      new Stack(groupLayers(session.project, inventory, host, folders)),
      ...usual.filter((tier) => !(tier instanceof Stack)),
      ...factTiers(facts.factsOf(host.name, machine), true),
      ...extra,
    ]);
  }

  return (expression: string, target: EvaluationTarget): Value => {
    const evaluation = new Evaluation(scopeOf(target), { path: () => [expression] });
    const value = insist(session, 'the inventory', () =>
      finalize(new OnDemand(() => evaluation.evaluateExpression(expression))),
    );
    return holdsSecret(value) ? asSecret(value) : value;
  };
}

/**
 * Groups count differently while sources load: `precedence` plays no part, `all` is a group like any other, and
 * group_vars files apply in the order in which the host joined their groups (constructed-all-and-vars-folders).
 */
function groupLayers(project: Project, inventory: Inventory, host: Host, folders: readonly string[]): Layer[] {
  const files = folders.flatMap((folder) =>
    groupsInJoiningOrder(host).flatMap(({ name }) => varsFilesFor(project, folder, 'group_vars', name)),
  );
  return [
    ...inventory.groupsOf(host).map(({ variables }) => variables),
    ...files.map((path) => project.loadVariables(path)),
  ].map((variables) => new Layer('groups', variables));
}
