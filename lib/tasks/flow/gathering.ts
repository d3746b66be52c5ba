import type { Task } from '../../project/playbook/nodes.js';
import { implicitTask } from '../../project/playbook/task.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { asBoolean } from '../fields/keywords.js';
import type { Walk } from '../run.js';
import type { Batch, Position } from './batch.js';
import { playSetting } from './play-hosts.js';

function gatherTask({ scopes: { play } }: Batch): Task {
  const given = ['gather_subset', 'gather_timeout', 'fact_path'].filter((keyword) => play.mapping.has(keyword));
  const args = new Dict(given.map((keyword) => [keyword, play.mapping.get(keyword) as Value]));
  const keywords = Dict.of({ name: 'Gathering Facts', tags: play.mapping.has('tags') ? [] : 'always' });
  return implicitTask('gather_facts', args, keywords, play.inherited, play.source);
}

/** A host gathers once: given and cached facts count as gathered, and so do those that a payload has asked for. */
export function* gatherFacts(batch: Batch, position: Position): Walk {
  const { fleet } = batch.run;
  const byDefault = fleet.session.project.config.get('DEFAULT_GATHERING') !== 'explicit';
  if (!(playSetting(batch.scopes, 'gather_facts', (value) => asBoolean(value, 'gather_facts')) ?? byDefault)) return;
  const lacking = batch.runners.filter(({ name }) => {
    const { isGathered, pending } = fleet.stateOf(name).facts;
    return !isGathered && !pending.some((doubt) => doubt.isGathering);
  });
  for (const { name } of lacking) fleet.needsFacts(name);
  yield* batch.walk([gatherTask(batch)], lacking, position);
}
