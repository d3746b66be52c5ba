import type { OnProgress } from '../service/backend.js';
import { execute } from '../service/execute.js';
import { pinListings } from '../service/listings.js';
import type { Environment } from './environment.js';
import { localBackend } from './local-backend.js';
import type { Service } from './service.js';

export interface ServiceChoice {
  /** A deployed `compile` function. Without one, requests are answered in this process. */
  readonly remote?: string | undefined;
  readonly shards?: number | undefined;
  /** Default: true. A deployed function has its own setting. */
  readonly allowsReveal?: boolean | undefined;
  /** Keeps each listing of a live inventory, so that all the requests of one command see the same. */
  readonly listings?: Map<string, string> | undefined;
  /** Whether the code of a repo on this machine may run. A deployed function never runs any. */
  readonly trust?: boolean | undefined;
  readonly onProgress?: OnProgress | undefined;
}

export async function openService(
  environment: Environment,
  { remote, shards, allowsReveal = true, listings, trust, onProgress }: ServiceChoice,
): Promise<Service> {
  if (remote !== undefined)
    return (await import('./remote/remote-service.js')).remoteService(remote, environment, { shards });
  const local = { ...localBackend(environment, trust), allowsReveal, onProgress };
  const backend = listings ? pinListings(local, listings) : local;
  return (request) => execute(request, backend);
}
