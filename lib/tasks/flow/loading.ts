import { posix } from 'node:path';
import { locating, VarforgeError } from '../../diagnostics/errors.js';
import { presume } from '../../eval/attempt.js';
import { isConstant } from '../../eval/cells.js';
import { finalize, holdsSecret, withoutSecrets } from '../../eval/finalize.js';
import { Layer } from '../../eval/layers.js';
import { Scope } from '../../eval/scope.js';
import { seekSecretName } from '../../eval/secrets/conceal.js';
import type { Fleet } from '../../hosts/fleet.js';
import { PlayScopes } from '../../hosts/play-scopes.js';
import type { Play } from '../../project/playbook/play.js';
import { loadPlaybook, type PlayEntry } from '../../project/playbook/playbook.js';
import type { Loading } from '../../project/playbook/task-loader.js';
import type { Value } from '../../python/values.js';
import { AS_ANSIBLE } from '../policy.js';

const HINT = 'An import is resolved before any host runs, so it sees no inventory variables or facts. An include does.';

export interface Playbook {
  readonly loading: Loading;
  readonly plays: readonly PlayEntry[];
}

function resolver(fleet: Fleet): Loading['resolve'] {
  return ({ value, source }, { folder, play, inherited }, seek): Value => {
    if (isConstant(value)) return value;
    const outer = fleet.playbookFolder;
    fleet.enterFolder(folder);
    try {
      const layers = inherited.variables.map(({ kind, definitions }) => new Layer(kind, definitions));
      const scope = play
        ? new PlayScopes(fleet, play).scope(undefined, inherited)
        : new Scope(fleet.placeOf(undefined), [...layers, fleet.runTier()]);
      const { session } = fleet;
      return locating(source, () => {
        const finalized = presume(session, 'variables', () => finalize(scope.bind(value, 'import')));
        const clear = withoutSecrets(finalized);
        if (seek && !session.reveal && holdsSecret(finalized)) seekSecretName(() => seek(clear), session.project);
        return clear;
      });
    } catch (error) {
      throw error instanceof VarforgeError && error.code === 'undefined'
        ? error.with({ hint: error.hint ?? HINT })
        : error;
    } finally {
      fleet.enterFolder(outer);
    }
  };
}

/** @param path Relative to the project. */
export function openPlaybook(fleet: Fleet, path: string, onFatal = AS_ANSIBLE.onFatal): Playbook {
  const { project, plugins } = fleet.session;
  const absolute = project.resolve(path);
  const loading = {
    project,
    plugins,
    topFolder: posix.dirname(absolute),
    loaded: { count: 0 },
    resolve: resolver(fleet),
    onFatal,
  };
  return { loading, plays: loadPlaybook(loading, absolute) };
}

/** Makes a play the current one. */
export function enterPlay(fleet: Fleet, play: Play): PlayScopes {
  fleet.enterFolder(play.folder);
  return new PlayScopes(fleet, play);
}
