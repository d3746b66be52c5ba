import { createHash } from 'node:crypto';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { Signal, VarforgeError } from '../diagnostics/errors.js';
import type { ListingQuery } from '../project/inventory/listing.js';
import type { Backend } from './backend.js';

/** Unwinds synchronous work that needs a listing which has not been fetched yet. */
class ListingNeeded extends Signal {
  constructor(readonly query: ListingQuery) {
    super('an inventory has not been listed yet');
  }
}

/** A backend whose listings never change: it answers from `saved`, and adds to it what it has to fetch. */
export function pinListings(backend: Backend, saved: Map<string, string>): Backend {
  return {
    ...backend,
    async list(query: ListingQuery, listingId: string | undefined): Promise<string> {
      // A filter may hold a secret, and `saved` may be stored.
      const key = createHash('sha256').update(JSON.stringify(query)).digest('hex');
      const fetched = saved.get(key) ?? (await backend.list(query, listingId));
      // Another request may have fetched it meanwhile.
      if (!saved.has(key)) saved.set(key, fetched);
      return saved.get(key) as string;
    },
  };
}

/** The live inventories of one request. Each is listed once, however often the work starts again. */
export class RequestListings {
  readonly #outcomes = new Map<string, string | VarforgeError>();

  constructor(
    private readonly backend: Backend,
    private readonly request: { readonly listingId?: string | undefined; readonly shard?: object | undefined },
    private readonly warn: (warning: Diagnostic) => void,
  ) {}

  get(query: ListingQuery): string {
    if (this.request.shard && this.request.listingId === undefined) {
      const message = 'the inventory is live, so another shard may see other hosts';
      this.warn({ code: 'conflict', message, hint: 'Give all the shards of one answer the same new `listingId`.' });
    }
    const outcome = this.#outcomes.get(JSON.stringify(query));
    if (typeof outcome === 'string') return outcome;
    throw outcome ?? new ListingNeeded(query);
  }

  /** Runs `work` again after each listing that it lacked. A failure is left for `work` to meet, at its source. */
  async supplying<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof ListingNeeded)) throw error;
        const outcome = await this.backend.list(error.query, this.request.listingId).catch((failure: unknown) => {
          if (failure instanceof VarforgeError) return failure;
          throw failure;
        });
        this.#outcomes.set(JSON.stringify(error.query), outcome);
      }
    }
  }
}
