import { RequestAborted } from '../diagnostics/budget.js';
import { sourceAt } from '../diagnostics/diagnostic.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { batchesOf, checkTimeLeft, forEachHost, isOutage } from './bulk.js';
import type { FactCache, FactReading } from './cache.js';
import { DROPPED_FACTS } from './fact-json.js';
import { expiryOf } from './retention.js';
import type { Delivery, Observation, RefreshOptions } from './source.js';
import { SourceReport } from './source-report.js';
import { updateFacts } from './update.js';

/** The counts are whole; the lists stop here, so that a report stays small. */
const MAX_LISTED = 100;
const TOLERATED_OUTAGES = 16;

/** Merges what one source delivers into the cache. It never deletes, so it may be repeated or cut short. */
export async function refreshFrom(
  list: () => Promise<readonly Delivery[]>,
  cache: FactCache,
  options: RefreshOptions,
): Promise<SourceReport> {
  const refresh = new Refresh(cache, options);
  try {
    checkTimeLeft(options.deadline);
    for (const batch of batchesOf(await list())) await refresh.apply(batch);
  } catch (error) {
    const reason = error instanceof RequestAborted ? error.reason : error;
    if (!(reason instanceof VarforgeError)) throw error;
    refresh.report.error = reason.toDiagnostic();
  }
  return refresh.report;
}

type Opened = Delivery & Observation;

class Refresh {
  readonly report = new SourceReport();
  readonly #warnedOf = new Set<string>();

  constructor(
    private readonly cache: FactCache,
    private readonly options: RefreshOptions,
  ) {}

  async apply(batch: readonly Delivery[]): Promise<void> {
    const opened = await this.#forEach(batch, (delivery) => this.#open(delivery));
    const reading = await this.cache.get(opened.map(({ host }) => host));
    await this.#forEach(opened, (each) => this.#store(each, reading));
  }

  async #open(delivery: Delivery): Promise<Opened | undefined> {
    if (this.#reportIfExpired(delivery)) return undefined;
    const observation = await delivery.open();
    if (!observation) {
      this.report.unmatched++;
      note(this.report.unmatchedOrigins, delivery.origin);
      return undefined;
    }
    const opened = { ...delivery, ...observation };
    return this.#reportIfExpired(opened) ? undefined : opened;
  }

  #reportIfExpired({ origin, receivedAt }: Delivery): boolean {
    const { retention } = this.cache;
    if (receivedAt === undefined || expiryOf(receivedAt, retention) > retention.now()) return false;
    this.report.expired++;
    note(this.report.expiredOrigins, origin);
    return true;
  }

  async #store(opened: Opened, reading: FactReading): Promise<void> {
    const { host, facts, origin, observedAt, receivedAt, isPolled } = opened;
    const { report, options } = this;
    const { written, isOlder } = await updateFacts(this.cache, host, facts, {
      machine: options.machines?.get(host),
      dropFacts: [...(options.dropFacts ?? DROPPED_FACTS), ...(await this.#possibleSecrets(opened))],
      isRefresh: options.isRefresh,
      observedAt,
      receivedAt,
      isPolled,
      reading,
    });
    report[written ? 'updated' : isOlder ? 'older' : 'unchanged']++;
    if (isOlder) note(report.olderOrigins, origin);
  }

  /** Each name is warned of once, since every host's file tends to have it. */
  async #possibleSecrets({ facts, marks, origin }: Opened): Promise<string[]> {
    if (!marks) return [];
    const { screen, keepFacts = [] } = this.options;
    const suspects = (await screen.suspects(facts, marks)).filter((name) => !keepFacts.includes(name));
    const names = [...new Set([...marks.vaulted, ...suspects])];
    for (const name of names.filter((each) => !this.#warnedOf.has(each))) {
      this.#warnedOf.add(name);
      const isCertain = marks.vaulted.includes(name);
      note(this.report.warnings, {
        code: 'vault',
        message: `'${name}' ${isCertain ? 'comes from vault' : 'may come from a vault value'}, and is not stored`,
        source: sourceAt(origin, 1),
        ...(!isCertain && { hint: 'If it holds no secret, name it with --keep, or in `keepFacts` for a refresh.' }),
      });
    }
    return names;
  }

  /** Reports each failure and goes on, until a service has failed so often that it must be down. */
  async #forEach<D extends Delivery, T>(batch: readonly D[], work: (each: D) => Promise<T | undefined>): Promise<T[]> {
    const { report } = this;
    let outagesInARow = 0;
    const results = await forEachHost(batch, this.options.deadline, async (each) => {
      try {
        const result = await work(each);
        outagesInARow = 0;
        return result;
      } catch (error) {
        if (!(error instanceof VarforgeError)) throw error;
        report.failed++;
        note(report.failures, { origin: each.origin, error: error.toDiagnostic() });
        if (isOutage(error) && ++outagesInARow >= TOLERATED_OUTAGES) throw error;
        return undefined;
      }
    });
    return results.filter((result) => result !== undefined);
  }
}

function note<T>(list: T[], entry: T): void {
  if (list.length < MAX_LISTED) list.push(entry);
}
