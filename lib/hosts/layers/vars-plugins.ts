import { VarforgeError } from '../../diagnostics/errors.js';
import { isConstant } from '../../eval/cells.js';
import { Layer } from '../../eval/layers.js';
import type { LayerKind } from '../../eval/precedence.js';
import type { Session } from '../../eval/session.js';
import { callPlugin, hasOpenedSecret } from '../../eval/trusted-plugins.js';
import type { Entity } from '../../formats/installation.js';
import { TemplateText } from '../../formats/source-values.js';
import { fromWire } from '../../formats/wire.js';
import { isInSecretStoreCollection } from '../../plugins/lookups/secret-stores.js';
import {
  type Definitions,
  define,
  isEmptyTable,
  type ReadonlyDefinitions,
  Unopened,
} from '../../project/definitions.js';
import type { Group, Host } from '../../project/inventory/index.js';
import type { VarsPluginTurn } from '../../project/python-plugins.js';
import { inClear, whollySecret } from '../../project/secret-names.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';

/** A secret is left out, since it would come back without its mark. */
function entityOf(member: Host | Group): Entity {
  const shown = [...member.variables].filter(([, { raw }]) => isConstant(raw) || raw instanceof TemplateText);
  const variables = new Dict(shown.map(([name, { raw }]) => [name, raw]));
  return 'groups' in member
    ? { kind: 'host', name: member.name, groups: member.groups.map(({ name }) => name), variables }
    : { kind: 'group', name: member.name, groups: [], variables };
}

/** The vars plugins of a trusted repo, which the caller's Ansible runs. */
export class VarsPlugins {
  readonly #turns: readonly VarsPluginTurn[];
  readonly #results = new Map<string, ReadonlyDefinitions>();

  constructor(private readonly session: Session) {
    this.#turns = session.plugins.varsPluginTurns();
  }

  /** What each plugin gives one host, or some groups, in one folder. The layers of the `files` have their turn too. */
  layers(kind: LayerKind, folder: string, members: readonly (Host | Group)[], files: Layer[]): Layer[] {
    return this.#turns.flatMap((turn) => {
      if (turn === 'files') return files;
      const entities = members.map(entityOf);
      const key = JSON.stringify([turn, folder, entities.map((entity) => [entity.kind, entity.name])]);
      const table = this.#results.get(key) ?? this.#run(turn, folder, entities);
      this.#results.set(key, table);
      return isEmptyTable(table) ? [] : new Layer(kind, table, `vars plugin (${turn.name})`);
    });
  }

  /** A plugin that fails is a source that could not be opened. */
  #run(turn: Exclude<VarsPluginTurn, 'files'>, folder: string, entities: Entity[]): ReadonlyDefinitions {
    const { name, source, isEnabled } = turn;
    const { project } = this.session;
    try {
      const result = callPlugin(this.session, { kind: 'vars', name, isEnabled, folder, entities });
      if (!result || 'missing' in result)
        throw new VarforgeError('not-found', `Ansible finds no vars plugin '${name}'`);
      const isSecret = hasOpenedSecret(project, result) || isInSecretStoreCollection(name);
      if ('error' in result)
        throw isSecret ? new VarforgeError('failed', `the vars plugin '${name}' failed on a secret`) : result.error;
      const variables = fromWire(result.value);
      if (!(variables instanceof Dict)) throw new VarforgeError('type', `the vars plugin '${name}' gave no dictionary`);
      const [table, marked] = [new Map() as Definitions, isSecret ? whollySecret : inClear];
      for (const [key, raw] of variables.entries()) define(table, toText(key), marked(toText(key), raw), source);
      return table;
    } catch (error) {
      // Without an Ansible to run them, every plugin would fail alike.
      if (!(error instanceof VarforgeError) || error.code === 'unavailable') throw error;
      project.warn(error.locatedAt(source).toDiagnostic());
      return new Unopened([{ kind: 'plugin', name, source }]);
    }
  }
}
