import { LRUCache } from 'lru-cache';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Ec2Query } from '../../project/inventory/listing.js';
import { type Environment, numberSetting } from '../environment.js';

const DEFAULT_CACHE_SECONDS = 15;
const NAMED_LISTING_MILLISECONDS = 24 * 3_600_000;
const CACHED_CHARACTERS = 128 * 1024 * 1024;

/** Lists EC2 instances with the process's own credentials, and keeps each listing for a few seconds. */
export class Ec2Listings {
  readonly #recent: LRUCache<string, string, Ec2Query>;

  constructor(private readonly environment: Environment) {
    this.#recent = new LRUCache({
      ttl: numberSetting(environment, 'VARFORGE_EC2_CACHE_SECONDS', DEFAULT_CACHE_SECONDS) * 1000,
      maxSize: CACHED_CHARACTERS,
      sizeCalculation: (listing) => listing.length,
      ignoreFetchAbort: true,
      // The EC2 client is large, and most projects never need it.
      fetchMethod: async (_key, _stale, { context }) =>
        (await import('./describe.js')).describeInstances(context, environment),
    });
  }

  /** @param listingId Keeps the listing much longer, for the requests that give the same id. */
  async list(query: Ec2Query, listingId?: string): Promise<string> {
    const { AWS_PROFILE, AWS_ACCESS_KEY_ID } = this.environment;
    const inUse = AWS_PROFILE || (AWS_ACCESS_KEY_ID ? undefined : 'default');
    if (query.profile !== undefined && query.profile !== inUse) {
      throw new VarforgeError(
        'unsupported',
        "the aws_ec2 option 'profile' names a profile that is not the one in use",
        {
          hint: 'A repo may not choose the credentials. Set AWS_PROFILE to that profile, or remove the option.',
        },
      );
    }
    return this.#recent.forceFetch(JSON.stringify([query, listingId]), {
      context: query,
      ...(listingId !== undefined && { ttl: NAMED_LISTING_MILLISECONDS }),
    });
  }
}
