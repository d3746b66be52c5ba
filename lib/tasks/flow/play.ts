import { NO_NEEDS } from '../../diagnostics/unknown.js';
import type { PlayScopes } from '../../hosts/play-scopes.js';
import type { Play } from '../../project/playbook/play.js';
import type { Loading } from '../../project/playbook/task-loader.js';
import { toText } from '../../python/text.js';
import { asBoolean, asNumber } from '../fields/keywords.js';
import type { Run, Walk } from '../run.js';
import { type Batch, type Position, within } from './batch.js';
import { faultInStrategy, faultsInPlayKeywords } from './early-keywords.js';
import { flushHandlers } from './flush.js';
import { gatherFacts } from './gathering.js';
import { Notifications } from './handlers.js';
import { enterPlay } from './loading.js';
import { batchesOf, hostsOfPlay, playSetting } from './play-hosts.js';
import { answerPrompts } from './prompts.js';
import { PlayRoster } from './roster.js';
import { Runner } from './runner.js';
import { walk } from './walk.js';

const SECTIONS = ['pre', 'tasks', 'post'];

/** Takes the hosts of one play through it, batch by batch. */
export class PlayRun {
  readonly #scopes: PlayScopes;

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
    const { members, listed, needs } = hostsOfPlay(scopes, this.run.fleet.options.limit);
    const hosts = [...members.keys()].map((name) => this.#runnerOf(name));
    const fault = hosts.length > 0 ? faultInStrategy(scopes) : undefined;
    if (fault) this.run.policy.onFatal(fault);
    const runnerOf = (name: string): Runner => this.#runnerOf(name);
    const roster = new PlayRoster(listed.map(runnerOf), needs, scopes, runnerOf);
    scopes.setRoster(roster.of(hosts));
    const batches = batchesOf(hosts, scopes);
    // One host more or less would move the others to different batches.
    for (const runner of hosts)
      runner.beginDoubt(scopes, batches.length > 1 ? needs : (members.get(runner.name) ?? NO_NEEDS));

    let stop: Batch['stop'];
    const { roles, formerRoles, handlers } = scopes.play;
    const [roleCount, handlerCount] = [roles.length, handlers.length];
    for (const runners of batches) {
      if (stop !== undefined) break;
      // Each batch starts from the play as it is written (included-role-lasts-for-its-batch).
      for (const { role } of roles.splice(roleCount)) formerRoles.set(role.identity, role);
      handlers.splice(handlerCount);
      stop = yield* this.#runBatch(runners, roster, {
        path: String(index),
        isRescued: false,
        hasAlways: false,
        inHandler: false,
        role: undefined,
        nesting: 0,
      });
    }
    for (const runner of this.everyone.values()) runner.endDoubt(scopes);
    return stop !== 'playbook';
  }

  #runnerOf(name: string): Runner {
    const runner = this.everyone.get(name) ?? new Runner(name);
    this.everyone.set(name, runner);
    return runner;
  }

  *#runBatch(runners: readonly Runner[], roster: PlayRoster, position: Position): Walk<Batch['stop']> {
    const scopes = this.#scopes;
    const { run, loading, everyone } = this;
    const outBefore = runners.filter(({ isOut }) => isOut).length;
    const batch: Batch = {
      ...{ run, loading, scopes, everyone, runners },
      added: { names: new Set(), needs: NO_NEEDS },
      unlisted: new Set(),
      notifications: new Notifications(scopes),
      roleWork: new Map(),
      forcesHandlers: this.#forcesHandlers(),
      maxFailPercentage: playSetting(scopes, 'max_fail_percentage', (value) =>
        asNumber(toText(value).replace('%', ''), 'max_fail_percentage'),
      ),
      countedFailures: new Set(),
      hasSpared: false,
      stop: undefined,
      countedTwice: new Set(),
      walk: (nodes, hosts, inner) => walk(batch, nodes, hosts, inner),
      rosterChanged: () => scopes.setRoster(roster.of(runners, batch)),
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
    return newlyOut + batch.countedTwice.size === runners.length ? 'playbook' : batch.stop;
  }

  #forcesHandlers(): boolean {
    const configured = this.run.fleet.session.project.config.get('DEFAULT_FORCE_HANDLERS');
    return playSetting(this.#scopes, 'force_handlers', (value) => asBoolean(value, 'force_handlers')) ?? configured;
  }

  /** With `force_handlers`, a host that has failed runs its handlers too. */
  *#flush(batch: Batch, position: Position): Walk {
    const failing = batch.forcesHandlers ? batch.runners.filter(({ halt }) => halt === 'failing') : [];
    for (const runner of failing) runner.halt = undefined;
    yield* flushHandlers(batch, batch.runners, position);
    for (const runner of failing) runner.halt ??= 'failing';
  }
}
