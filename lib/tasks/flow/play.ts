import { mergeNeeds, type Need, NO_NEEDS } from '../../diagnostics/unknown.js';
import { Unknown } from '../../formats/source-values.js';
import type { Roster } from '../../hosts/magic/play.js';
import type { PlayScopes } from '../../hosts/play-scopes.js';
import type { Play } from '../../project/playbook/play.js';
import type { Loading } from '../../project/playbook/task-loader.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { asBoolean, asNumber } from '../fields/keywords.js';
import type { Run, Walk } from '../run.js';
import { type Batch, type Position, within } from './batch.js';
import { faultsInPlayKeywords } from './early-keywords.js';
import { flushHandlers } from './flush.js';
import { gatherFacts } from './gathering.js';
import { Notifications } from './handlers.js';
import { enterPlay } from './loading.js';
import { batchesOf, hostsOfPlay, playSetting } from './play-hosts.js';
import { answerPrompts } from './prompts.js';
import { Runner } from './runner.js';
import { walk } from './walk.js';

const SECTIONS = ['pre', 'tasks', 'post'];

/** Takes the hosts of one play through it, batch by batch. */
export class PlayRun {
  readonly #scopes: PlayScopes;
  #members: readonly Runner[] = [];
  #memberNeeds = NO_NEEDS;

  /** @param everyone The hosts of the plays so far. This play's are added. */
  constructor(
    private readonly run: Run,
    private readonly loading: Loading,
    private readonly everyone: Map<string, Runner>,
    play: Play,
  ) {
    answerPrompts(play, run.fleet);
    this.#scopes = enterPlay(run.fleet, play);
  }

  /** @returns Whether the playbook goes on. */
  *go(index: number): Walk<boolean> {
    const scopes = this.#scopes;
    for (const fault of faultsInPlayKeywords(scopes)) this.run.policy.onFatal(fault);
    const { members, needs } = hostsOfPlay(scopes, this.run.fleet.options.limit);
    this.#members = [...members.keys()].map((name) => this.#runnerOf(name));
    this.#memberNeeds = needs;
    this.#publishRoster(this.#members);
    const batches = batchesOf(this.#members, scopes);
    // One host more or less would move the others to different batches.
    for (const runner of this.#members)
      runner.beginDoubt(scopes, batches.length > 1 ? needs : (members.get(runner.name) ?? NO_NEEDS));

    let stop: Batch['stop'];
    for (const runners of batches)
      stop ??= yield* this.#runBatch(runners, {
        path: String(index),
        isRescued: false,
        inHandler: false,
        role: undefined,
        nesting: 0,
      });
    for (const runner of this.everyone.values()) runner.endDoubt(scopes);
    return stop !== 'playbook';
  }

  #runnerOf(name: string): Runner {
    const runner = this.everyone.get(name) ?? new Runner(name);
    this.everyone.set(name, runner);
    return runner;
  }

  #publishRoster(batch: readonly Runner[], { added, cleared }: Partial<Batch> = {}): void {
    const members = this.#members;
    const isIn = (runner: Runner): boolean => !runner.isOut && runner.halt !== 'ended' && !cleared?.has(runner);
    const list = (runners: readonly Runner[], needs: readonly Need[]): Value =>
      needs.length > 0 ? new Unknown(needs) : runners.map(({ name }) => name);
    const present = (runners: readonly Runner[], needs: readonly Need[]): Value =>
      list(
        runners.filter(isIn),
        runners.reduce((all, runner) => mergeNeeds(all, runner.doubtOf(this.#scopes)), needs),
      );
    const joined = (): Runner[] => [
      ...new Set([...members, ...[...(added?.names ?? [])].map((name) => this.#runnerOf(name))]),
    ];
    const joinedNeeds = mergeNeeds(this.#memberNeeds, added?.needs ?? NO_NEEDS);
    const roster: Roster = {
      all: () => list(joined(), joinedNeeds),
      remaining: () => present(joined(), joinedNeeds),
      batch: () => present(batch, this.#memberNeeds),
      failed: () =>
        list(
          members.filter(({ isOut }) => isOut),
          NO_NEEDS,
        ),
    };
    this.#scopes.setRoster(roster);
  }

  *#runBatch(runners: readonly Runner[], position: Position): Walk<Batch['stop']> {
    const scopes = this.#scopes;
    const { run, loading, everyone } = this;
    const outBefore = runners.filter(({ isOut }) => isOut).length;
    const batch: Batch = {
      ...{ run, loading, scopes, everyone, runners },
      added: { names: new Set(), needs: NO_NEEDS },
      cleared: new Set(),
      notifications: new Notifications(scopes),
      roleWork: new Map(),
      maxFailPercentage: playSetting(scopes, 'max_fail_percentage', (value) =>
        asNumber(toText(value).replace('%', ''), 'max_fail_percentage'),
      ),
      stop: undefined,
      walk: (nodes, hosts, inner) => walk(batch, nodes, hosts, inner),
      rosterChanged: () => this.#publishRoster(runners, batch),
    };
    batch.rosterChanged();
    yield* gatherFacts(batch, within(position, 'facts'));
    for (const [index, nodes] of scopes.play.sections.entries()) {
      const section = within(position, SECTIONS[index] as string);
      yield* batch.walk(nodes, runners, section);
      yield* this.#flush(batch, section);
    }
    // A host that `end_host` took out is in `ansible_play_hosts` again for the next batch (generated-flow).
    for (const runner of runners)
      [runner.halt, runner.isRescuable] = [runner.isOut ? (runner.halt ?? 'failing') : undefined, false];
    const newlyOut = runners.filter(({ isOut }) => isOut).length - outBefore;
    return newlyOut === runners.length ? 'playbook' : batch.stop;
  }

  /** With `force_handlers`, a host that has failed runs its handlers too. */
  *#flush(batch: Batch, position: Position): Walk {
    const configured = this.run.fleet.session.project.config.get('DEFAULT_FORCE_HANDLERS');
    const isForced =
      playSetting(this.#scopes, 'force_handlers', (value) => asBoolean(value, 'force_handlers')) ?? configured;
    const failing = isForced ? batch.runners.filter(({ halt }) => halt === 'failing') : [];
    for (const runner of failing) runner.halt = undefined;
    yield* flushHandlers(batch, batch.runners, position);
    for (const runner of failing) runner.halt ??= 'failing';
  }
}
