// The keywords that Ansible evaluates outside any host's task. A fault in one stops the whole run (faults-in-keywords).
import { VarforgeError } from '../../diagnostics/errors.js';
import { attempt } from '../../eval/attempt.js';
import { isConstant } from '../../eval/cells.js';
import { finalize, revealed } from '../../eval/finalize.js';
import type { Scope } from '../../eval/scope.js';
import { OMIT } from '../../formats/omit.js';
import type { PlayScopes } from '../../hosts/play-scopes.js';
import { existingPlugin } from '../../project/connection-plugins.js';
import type { Task } from '../../project/playbook/nodes.js';
import { type Written, written } from '../../project/playbook/shapes.js';
import type { Value } from '../../python/values.js';
import type { Draft } from '../draft.js';
import { asInteger } from '../fields/keywords.js';

function faultIn({ value, source }: Written, scope: Scope, check: (value: Value) => void): VarforgeError | undefined {
  const outcome = attempt(scope.place.session, () => check(revealed(finalize(scope.bind(value, 'keyword')))));
  return outcome instanceof VarforgeError ? outcome.locatedAt(source) : undefined;
}

export function faultsInPlayKeywords(scopes: PlayScopes): VarforgeError[] {
  return ['name', 'strategy', 'gather_subset', 'gather_timeout'].flatMap((keyword) => {
    const found = written(scopes.play.mapping, keyword);
    const check = (value: Value): void => {
      if (keyword === 'gather_timeout' && value !== OMIT && value !== null) asInteger(value, keyword);
    };
    return (found && faultIn(found, scopes.scope(undefined), check)) ?? [];
  });
}

/** It counts only in a play that has hosts. */
export function faultInStrategy(scopes: PlayScopes): VarforgeError | undefined {
  const { session } = scopes.fleet;
  const configured = session.project.config.get('DEFAULT_STRATEGY');
  const named = written(scopes.play.mapping, 'strategy') ?? { value: configured, source: scopes.play.source };
  if (named.value === 'linear') return undefined;
  return faultIn(named, scopes.scope(undefined), (value) => {
    existingPlugin('strategy', value === OMIT ? configured : value, session);
  });
}

/** Ansible evaluates an `include_role` a second time, and then cannot take a lone `debugger` as omitted (omitted-debugger). */
export function faultInRoleInclusion({ task, scope }: Draft): VarforgeError | undefined {
  const own = written(task.mapping, 'debugger');
  if (!own || task.action.name !== 'include_role' || task.loop || task.surroundings.settings.has('debugger'))
    return undefined;
  return faultIn(own, scope, (value) => {
    if (value === OMIT) throw new VarforgeError('type', "the 'debugger' of include_role cannot be omitted");
  });
}

/**
 * These two decide which hosts get a task, so they count even where it is skipped.
 * @param runsOnce Whether the action does so in any case (run-once-on-add-host).
 */
export function faultInScheduling(
  { inherited }: Task,
  runsOnce: boolean,
  scopeOf: () => Scope,
): VarforgeError | undefined {
  for (const keyword of runsOnce ? (['throttle'] as const) : (['run_once', 'throttle'] as const)) {
    const [nearest] = inherited.settings.get(keyword) ?? [];
    if (!nearest || (keyword === 'run_once' ? isConstant(nearest.value) : typeof nearest.value === 'bigint')) continue;
    const fault = faultIn(nearest, scopeOf(), (value) => {
      if (value === OMIT) throw new VarforgeError('type', `'${keyword}' cannot be omitted`);
      if (keyword === 'throttle') asInteger(value, keyword);
    });
    if (fault) return fault;
  }
  return undefined;
}
