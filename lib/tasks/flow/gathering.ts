import { isConstant } from '../../eval/cells.js';
import { wantedSubsets } from '../../hosts/setup-facts.js';
import type { Task } from '../../project/playbook/nodes.js';
import { implicitTask } from '../../project/playbook/task.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { asBoolean } from '../fields/keywords.js';
import type { Walk } from '../run.js';
import { type Batch, type Position, within } from './batch.js';
import { playSetting } from './play-hosts.js';

function gatherTask({ scopes: { play } }: Batch): Task {
  const given = ['gather_subset', 'gather_timeout', 'fact_path'].filter((keyword) => play.mapping.has(keyword));
  const args = new Dict(given.map((keyword) => [keyword, play.mapping.get(keyword) as Value]));
  const keywords = Dict.of({ name: 'Gathering Facts', tags: play.mapping.has('tags') ? [] : 'always' });
  return implicitTask('gather_facts', args, keywords, play.inherited, play.source);
}

/** A run gathers whenever Ansible would. In a plan, complete facts stand in for it, unless a result names it. */
export function* gatherFacts(batch: Batch, position: Position): Walk {
  const { run, scopes } = batch;
  const gathering = run.fleet.session.project.config.get('DEFAULT_GATHERING');
  const isAsked = playSetting(scopes, 'gather_facts', (value) => asBoolean(value, 'gather_facts'));
  if (!(isAsked ?? gathering !== 'explicit')) return;
  const written = scopes.play.mapping.get('gather_subset') ?? 'all';
  const subsets = wantedSubsets(isConstant(written) ? written : 'all');
  const task = gatherTask(batch);
  const gathers = (host: string): boolean => {
    const { facts } = run.fleet.stateOf(host);
    if (run.live) return !(gathering === 'smart' && facts.isGathered);
    const id = `${host}/${within(position, 0).path}`;
    const named = run.results.findNamed?.({ id, host, source: task.source, action: 'gather_facts' });
    if (facts.hasBegunGathering)
      return named?.id !== undefined || (gathering !== 'smart' && !facts.standsInFor(subsets));
    return named !== undefined || !facts.standsInFor(subsets);
  };
  yield* batch.walk(
    [task],
    batch.runners.filter(({ name }) => gathers(name)),
    position,
  );
}
