import { mergeAllNeeds, mergeNeeds, type Need, NO_NEEDS } from '../../diagnostics/unknown.js';
import { Unknown } from '../../formats/source-values.js';
import type { Roster } from '../../hosts/magic/play.js';
import type { Value } from '../../python/values.js';
import type { Batch } from './batch.js';
import type { Runner } from './runner.js';

function listOf(runners: readonly Runner[], needs: readonly Need[]): Value {
  return needs.length > 0 ? new Unknown(needs) : runners.map(({ name }) => name);
}

/** Makes a play's lists of hosts. Its batches share those of the whole play, until a host's standing changes. */
export class PlayRoster {
  #shared: { all?: Value; remaining?: Value } = {};

  /**
   * @param needs What the list of members depends on.
   * @param play The extent of the doubts that last for the rest of the play.
   */
  constructor(
    private readonly members: readonly Runner[],
    private readonly needs: readonly Need[],
    private readonly play: object,
    private readonly runnerOf: (name: string) => Runner,
  ) {
    const forget = (extent = play): void => {
      if (extent === play) this.#shared = {};
    };
    for (const runner of members) runner.onChange = forget;
  }

  of(batch: readonly Runner[], { added, unlisted, countedFailures }: Partial<Batch> = {}): Roster {
    const { members } = this;
    const isIn = (runner: Runner): boolean => !runner.isOut && runner.halt !== 'ended' && !unlisted?.has(runner);
    const present = (runners: readonly Runner[], needs: readonly Need[]): Value =>
      listOf(runners.filter(isIn), mergeAllNeeds([needs, ...runners.map((runner) => runner.doubtOf(this.play))]));
    const joined = (): readonly Runner[] =>
      added?.names.size ? [...new Set([...members, ...Array.from(added.names, this.runnerOf)])] : members;
    const joinedNeeds = mergeNeeds(this.needs, added?.needs ?? NO_NEEDS);
    const shared = (name: 'all' | 'remaining', make: () => Value) => (): Value => {
      if (added?.names.size || added?.needs.length || unlisted?.size) return make();
      this.#shared[name] ??= make();
      return this.#shared[name];
    };
    return {
      all: shared('all', () => listOf(joined(), joinedNeeds)),
      remaining: shared('remaining', () => present(joined(), joinedNeeds)),
      batch: () => present(batch, this.needs),
      // Those that count for `max_fail_percentage` (failed-hosts-of-the-batch).
      failed: () =>
        listOf(
          batch.filter((runner) => countedFailures?.has(runner)),
          NO_NEEDS,
        ),
    };
  }
}
