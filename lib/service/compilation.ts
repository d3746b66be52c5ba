import { randomUUID } from 'node:crypto';
import { Budget, withBudget } from '../diagnostics/budget.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { Circumstances } from '../eval/session.js';
import type { ProjectFiles } from '../formats/project-files.js';
import type { Fleet } from '../hosts/fleet.js';
import { reviewSettings } from '../project/estate/settings.js';
import { type Target, type TargetChoice, targetsOf } from '../project/estate/targets.js';
import type { Project } from '../project/project.js';
import type { Backend, OpenProject } from './backend.js';
import { openFactCache } from './fact-address.js';
import { RequestListings } from './listings.js';
import { type CompilingOperation, envOf, openFleet, type Provisions, projectOf } from './open-fleet.js';
import { type Call, dictField } from './protocol/call.js';
import type { Trailer } from './protocol/responses.js';
import { FactsNeeded, RequestFacts } from './request-facts.js';
import { narrowedTo, withFilesOfBase } from './target-fleet.js';

const MAX_WARNINGS = 500;

/** Each round finds the hosts that the last one's facts led to. After these, all hosts are read. */
const SELECTIVE_ROUNDS = 3;

/** Opens the project's hosts afresh, as they are before any task has run. */
export type OpenFleet = (side?: 'base', options?: Opening) => Fleet;

/** Opens the project's files and settings without its inventory. */
export type OpenSide = (side?: 'base') => Project;

interface Opening {
  /** For `check` and `diff`: the request is narrowed to it, and the facts that varforge.yml assumes are added. */
  readonly target?: Target;
  /** Hears the project's warnings in place of the response. */
  readonly warn?: (warning: Diagnostic) => void;
}

type Work<T> = (open: OpenFleet, openSide: OpenSide) => T;

export function timeOf(now: string | number | undefined): number {
  if (now === undefined) return Date.now();
  // A time without a zone is UTC, whatever the machine's own zone is.
  const time =
    typeof now === 'number' ? now * 1000 : Date.parse(now.replace(/^(\d{4}-\d\d-\d\d)[T ]([\d:.]+)$/, '$1T$2Z'));
  const isIso = typeof now === 'number' || /^\d{4}-\d\d-\d\d/.test(now);
  if (isIso && time >= -62_135_596_800_000 && time < 253_402_300_800_000) return time;
  throw new VarforgeError('bad-request', `'now' must be ISO 8601 text or seconds since the epoch, not '${now}'`);
}

export function checkMayReveal({ reveal }: { reveal?: boolean | undefined }, { allowsReveal }: Backend): void {
  if (!reveal || allowsReveal) return;
  const hint = 'It is deployed without VARFORGE_ALLOW_REVEAL=true, or for runs VARFORGE_ALLOW_RUN_REVEAL=true.';
  throw new VarforgeError('forbidden', 'this deployment reveals no secrets', { hint });
}

/** Does one request's I/O around its synchronous work. */
export class Compilation {
  readonly #warnings = new Map<string, Diagnostic>();
  readonly #circumstances: Circumstances;
  readonly #listings: RequestListings;
  readonly #startedAt = Date.now();
  #knownHosts: () => Iterable<string> = () => [];

  private constructor(
    private readonly call: Call<CompilingOperation>,
    private readonly backend: Backend,
    readonly project: OpenProject,
    private readonly baseFiles: ProjectFiles | undefined,
    private readonly facts: RequestFacts,
    private readonly vaultPasswords: readonly string[],
  ) {
    const { now, seed = randomUUID() } = call.request;
    this.#circumstances = new Circumstances(timeOf(now), seed);
    this.#listings = new RequestListings(backend, call.request, (warning) => this.#warn(warning));
  }

  static async open(call: Call<CompilingOperation>, backend: Backend): Promise<Compilation> {
    const { request } = call;
    checkMayReveal(request, backend);
    const other = request.op === 'diff' ? request.base : request.op === 'check' ? request.since : undefined;
    const references =
      other === undefined ? [request.project] : [request.project, backend.baseOf?.(request.project, other) ?? other];
    const opening = {
      portableRoot: references.length > 1,
      env: backend.allowsReveal ? envOf(call) : undefined,
      vaultPasswords: request.vaultPasswords ?? [],
    };
    const [[project, base], facts, passwords] = await Promise.all([
      Promise.all(references.map((reference) => backend.openProject(reference, opening))),
      openFactCache(request, backend).then((cache) => RequestFacts.open(dictField(call, 'facts'), cache)),
      Promise.all(references.map((reference) => backend.vaultPasswords(reference))),
    ]);
    const allPasswords = [...new Set([...(request.vaultPasswords ?? []), ...passwords.flat()])];
    return new Compilation(
      call,
      backend,
      project as OpenProject,
      await base?.withFiles((files) => files),
      facts,
      allPasswords,
    );
  }

  /** Names the hosts whose facts are read in batches, if the work needs any. A fault is left for the work itself to meet. */
  async prefetchFacts(hostsOf: (fleet: Fleet) => readonly { name: string }[]): Promise<void> {
    await this.#prefetch((open) => hostsOf(open()));
  }

  /** The same for the hosts of every target of a `check` or a `diff`. */
  async prefetchFactsOfTargets(choice: TargetChoice): Promise<void> {
    await this.#prefetch((open, openSide) => {
      const stages = new Map(targetsOf(openSide(), choice).map((each) => [`${each.inventory} ${each.limit}`, each]));
      return [...stages.values()].flatMap((target) => {
        const { inventory, options } = open(undefined, { target });
        return inventory.match(options.limit ?? 'all');
      });
    });
  }

  async #prefetch(findHosts: Work<readonly { name: string }[]>): Promise<void> {
    if (!this.facts.mayBeRead) return;
    const hosts = await this.compute(findHosts).catch((error: unknown) => {
      if (error instanceof VarforgeError && error.source !== undefined && error.code !== 'limit') return [];
      throw error;
    });
    this.facts.expect(hosts.map(({ name }) => name));
  }

  /** `work` runs again if it read files or facts that had not been fetched, so it must start from nothing. */
  async compute<T>(work: Work<T>): Promise<T> {
    for (let round = 1; ; round++) {
      const [outcome] = await Promise.allSettled([
        this.#listings.supplying(() => this.project.withFiles((files) => this.#attempt(files, work))),
      ]);
      const wasUnwound = outcome.status === 'rejected' && outcome.reason instanceof FactsNeeded;
      const isFinal = outcome.status === 'rejected' && !wasUnwound && !(outcome.reason instanceof VarforgeError);
      if (isFinal || !(await this.facts.checkAssumptions(wasUnwound))) {
        if (outcome.status === 'rejected') throw outcome.reason;
        return outcome.value;
      }
      if (round >= SELECTIVE_ROUNDS) await this.facts.load(this.#knownHosts());
    }
  }

  #attempt<T>(files: ProjectFiles, work: Work<T>): T {
    const { call, backend, facts, vaultPasswords } = this;
    this.#warnings.clear();
    const provisions: Provisions = {
      facts,
      list: (query) => this.#listings.get(query),
      vaultPasswords,
      circumstances: this.#circumstances,
      allowsReveal: backend.allowsReveal,
      sharesNothing: backend.sharesNothing,
      warn: (warning) => this.#warn(warning),
    };
    // The base's warnings are about files that are being replaced.
    const openSide = (side?: 'base', warn = side ? (): void => undefined : provisions.warn): Project =>
      projectOf(call, (side && this.baseFiles) || files, { ...provisions, warn });
    const open: OpenFleet = (side, { target, warn } = {}) => {
      const project = openSide(side, warn);
      const own = side ? withFilesOfBase(call, project, openSide()) : call;
      const fleet = target
        ? openFleet(narrowedTo(own, target, project), project, provisions, reviewSettings(openSide()).assumptions)
        : openFleet(own, project, provisions);
      if (!side) this.#knownHosts = () => fleet.inventory.hosts.keys();
      return fleet;
    };
    return withBudget(new Budget(backend.limits, backend.deadline, this.#startedAt), () => work(open, openSide));
  }

  #warn(warning: Diagnostic): void {
    if (this.#warnings.size < MAX_WARNINGS) this.#warnings.set(`${warning.source} ${warning.message}`, warning);
  }

  trailer(): Trailer {
    const { usedClock, usedSeed, time, seed } = this.#circumstances;
    const warnings = [...this.#warnings.values(), ...this.facts.warnings()];
    const { oldestUsed } = this.facts;
    return {
      ...(usedClock && { now: new Date(time).toISOString() }),
      ...(usedSeed && { seed }),
      ...(oldestUsed !== undefined && {
        oldestFact: {
          updatedAt: new Date(oldestUsed).toISOString(),
          ageSeconds: Math.max(0, Math.floor((time - oldestUsed) / 1000)),
        },
      }),
      ...(warnings.length > 0 && { warnings }),
    };
  }
}
