import type { Need } from '../../diagnostics/unknown.js';
import { Layer } from '../../eval/layers.js';
import { type LayerKind, PRECEDENCE } from '../../eval/precedence.js';
import { Unknown } from '../../formats/source-values.js';
import type { Definitions, ReadonlyDefinitions } from '../../project/definitions.js';
import { isEmptyTable, Unopened } from '../../project/definitions.js';
import type { RoleUse } from '../../project/playbook/inheritance.js';
import type { PlayRole } from '../../project/playbook/play.js';
import { allDependencies, type Role } from '../../project/playbook/role.js';

const tableLayers = new WeakMap<ReadonlyDefinitions, Layer>();

function layersOf(kind: LayerKind, role: Role, tables: readonly ReadonlyDefinitions[]): Layer[] {
  return tables
    .filter((table) => !isEmptyTable(table))
    .map((table) => {
      const label = `${PRECEDENCE[kind]} (${role.fullName})`;
      const known = tableLayers.get(table);
      const layer = known?.label === label ? known : new Layer(kind, table, label);
      tableLayers.set(table, layer);
      return layer;
    });
}

/** A role's files are often reached by several ways, and only the strongest counts. */
function distinct(layers: readonly Layer[]): Layer[] {
  return [...new Set(layers.toReversed())].reverse();
}

function asUnknown(layer: Layer, needs: readonly Need[]): Layer {
  const table: Definitions = layer.isProvisional ? new Unopened(layer.provisoFor(undefined)) : new Map();
  for (const name of layer.keys()) table.set(name, { raw: new Unknown(needs) });
  return new Layer(layer.kind, table, layer.label);
}

function exported(roles: readonly PlayRole[], layersOfRole: (role: Role) => Layer[]): Layer[] {
  return roles.flatMap(({ role, isPublic, needs }) => {
    const layers = isPublic ? [...allDependencies(role), role].flatMap(layersOfRole) : [];
    return needs ? layers.map((layer) => asUnknown(layer, needs)) : layers;
  });
}

/** Those of the play's public roles, and over them those of the task's own. */
export function roleDefaultLayers(roles: readonly PlayRole[], use: RoleUse | undefined): Layer[] {
  const own = use ? [...allDependencies(use.role), ...use.chain, use.role] : [];
  const files = (role: Role): Layer[] => layersOf('role-defaults', role, role.defaults);
  return distinct([...exported(roles, files), ...own.flatMap(files)]);
}

/** The `vars` beside a role's name stay with that role, and are not exported to the play. */
export function roleVariableLayers(roles: readonly PlayRole[], use: RoleUse | undefined): Layer[] {
  const files = (role: Role): Layer[] => layersOf('role-vars', role, role.variables);
  const entry = (role: Role): Layer[] => layersOf('role-vars', role, [role.entryVariables]);
  if (!use) return distinct(exported(roles, files));
  const inherited = use.chain.flatMap((parent) => [...entry(parent), ...files(parent)]);
  return distinct([
    ...exported(roles, files),
    ...inherited,
    ...[...allDependencies(use.role), use.role].flatMap(files),
    ...entry(use.role),
  ]);
}

export function roleParameterLayers(use: RoleUse | undefined): Layer[] {
  return use ? [...use.chain, use.role].flatMap((role) => layersOf('role-params', role, [role.params])) : [];
}
