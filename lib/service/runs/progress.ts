import { Budget, withBudget } from '../../diagnostics/budget.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { LiveWalk } from '../../tasks/live/live-walk.js';
import type { Backend, OpenProject } from '../backend.js';
import type { FactUpdate } from '../save-facts.js';
import type { Journal } from './journal.js';
import { answersIn, decodeNews, encodeNews, type News, type NewsHeader } from './news.js';
import { type Access, openingFor, openRunFleet } from './run-fleet.js';
import { decodeStart, type Start, type StartHeader } from './start.js';

const MOST_WARNINGS = 500;

/** Facts that a run has met, and that may not be in the cache yet. */
export interface UnsavedFacts extends FactUpdate {
  /** The entry that they came of, and when it was written. */
  readonly index: number;
  readonly time: number;
}

/** Results are parsed one entry at a time, since all of them together may not fit on the heap. */
interface Pending {
  readonly index: number;
  readonly answers: News['answers'];
  news(): News;
}

function stillReplaying(): VarforgeError {
  return new VarforgeError('unavailable', 'the run is too long to be replayed in one call', {
    hint: 'Send the same call again. The replay goes on from where it stopped.',
  });
}

/** A run in one process: a walk that has taken in the first entries of the journal. */
export class Progress {
  /** The entry that holds each result. */
  readonly entryOfResult = new Map<string, number>();
  readonly answers = new Map<string, Value>();
  unsavedFacts: UnsavedFacts[] = [];
  /** Whether the run is further than this walk can go, for want of a password. */
  isBehind = false;
  /** Absent before the first replay, and after a failure has left the walk half way through a task. */
  #walk: LiveWalk | undefined;
  #last = { index: 0, time: 0 };
  #warnings: Diagnostic[] = [];
  readonly #warned = new Set<string>();

  private constructor(
    readonly journal: Journal,
    readonly start: Start,
    private readonly project: OpenProject,
    private readonly access: Access,
  ) {}

  static async open(journal: Journal, reference: string, access: Access, backend: Backend): Promise<Progress> {
    const [entry] = await journal.read<StartHeader>(0, 0);
    if (!entry) throw new VarforgeError('not-found', `the start of run '${journal.runId}' is no longer stored`);
    const start = withBudget(new Budget(backend.limits), () => decodeStart(entry));
    return new Progress(
      journal,
      start,
      await backend.openProject(reference, { ...openingFor(start.call, access), pin: start.pin }),
      access,
    );
  }

  /** Call `catchUp` first. */
  get walk(): LiveWalk {
    return this.#walk as LiveWalk;
  }

  get lastIndex(): number {
    return this.#last.index;
  }

  /** Those that came of the latest entry. Each is given once. */
  takeWarnings(): Diagnostic[] {
    return this.#warnings.splice(0);
  }

  /** Takes in what other processes have stored, or everything where there is no walk yet. */
  async catchUp(backend: Backend): Promise<void> {
    for (;;) {
      const entries = await this.journal.read<NewsHeader>(this.#walk ? this.#last.index + 1 : 1);
      const pending = entries.map((entry) => ({
        index: entry.index,
        answers: answersIn(entry),
        news: () => decodeNews(entry),
      }));
      if (await this.#takeIn(pending, backend)) return;
    }
  }

  /** Stores the news, and then acts on it. @returns false if another call stored its own first. */
  async add(news: Omit<News, 'time'>, backend: Backend): Promise<boolean> {
    // Later facts must win, even where two machines' clocks disagree.
    const stamped = { ...news, time: Math.max(Date.now(), this.#last.time + 1) };
    const index = this.#last.index + 1;
    const isStored = await this.journal.write(
      index,
      ...withBudget(new Budget(backend.limits), () => encodeNews(stamped)),
    );
    const isTaken = isStored && (await this.#takeIn([{ index, answers: news.answers, news: () => stamped }], backend));
    if (!isTaken) await this.catchUp(backend);
    return isStored;
  }

  /** @returns false if the walk is lost, so that the journal must be read again from its start. */
  async #takeIn(entries: readonly Pending[], backend: Backend): Promise<boolean> {
    const answers = entries.flatMap((entry) => [...entry.answers]);
    for (const [key, answer] of answers) this.answers.set(key, answer);
    const earlier = this.#walk;
    if (earlier && entries.length === 0) return true;
    this.#walk = undefined;
    if (earlier?.ending?.state === 'blocked' && answers.length > 0) return false;
    const walk = earlier ?? (await this.#begin(backend));
    let tries = 0;
    // A second try follows a file that had to be fetched, and that has unwound the walk.
    await this.project.withFiles(() => {
      if (tries++ > 0) return;
      withBudget(new Budget(backend.limits, backend.deadline), () => {
        if (!earlier) walk.advance();
        const isComplete = this.#applyInTime(walk, entries, backend.deadline);
        this.#walk = walk;
        if (!isComplete) throw stillReplaying();
      });
    });
    return this.#walk !== undefined;
  }

  async #begin(backend: Backend): Promise<LiveWalk> {
    const { start, project, access, answers } = this;
    const { playbook, saveFacts } = start.call.request;
    this.#last = { index: 0, time: start.time };
    [this.unsavedFacts, this.isBehind] = [[], false];
    const fleet = await openRunFleet(
      { start, project, access, answers, warn: (warning) => this.#warn(warning) },
      backend,
    );
    const onFacts = (host: string, facts: Dict): void =>
      void this.unsavedFacts.push({ host, machine: fleet.machineOf(host), facts, ...this.#last });
    return new LiveWalk(fleet, { playbook, answers, onFacts: saveFacts ? onFacts : undefined });
  }

  /** It stops between two entries, so that the next call to this process goes on where this one ran out of time. */
  #applyInTime(walk: LiveWalk, entries: readonly Pending[], deadline = Number.POSITIVE_INFINITY): boolean {
    let slowest = 0;
    for (const entry of entries) {
      const begun = Date.now();
      if (slowest > 0 && begun + 2 * slowest > deadline) return false;
      this.#apply(walk, entry.index, entry.news());
      slowest = Math.max(slowest, Date.now() - begun);
    }
    return true;
  }

  #apply(walk: LiveWalk, index: number, { time, results, answers, savedThrough }: News): void {
    this.#last = { index, time };
    if (savedThrough === undefined) this.#warnings = [];
    else this.unsavedFacts = this.unsavedFacts.filter((each) => each.index > savedThrough);
    for (const [id, result] of results) {
      this.entryOfResult.set(id, index);
      if (walk.live.awaits(id)) walk.live.receive(id, result);
      else this.#passOver(id, walk);
    }
    if (answers.size > 0) walk.live.reconsider();
    walk.advance();
  }

  #passOver(id: string, walk: LiveWalk): void {
    this.isBehind ||= walk.lacksSecrets;
    if (this.isBehind) return;
    throw new VarforgeError(
      'conflict',
      `run '${this.journal.runId}' has a result for '${id}', which it no longer comes to`,
      {
        hint: 'Varforge was upgraded during the run, or a role outside the project has changed. Start a new run.',
      },
    );
  }

  #warn(warning: Diagnostic): void {
    const key = `${warning.source} ${warning.message}`;
    if (this.#warned.has(key) || this.#warned.size >= MOST_WARNINGS) return;
    this.#warned.add(key);
    this.#warnings.push(warning);
  }
}
