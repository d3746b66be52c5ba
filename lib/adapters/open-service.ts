import type { OnProgress } from '../service/backend.js';
import { execute } from '../service/execute.js';
import type { Environment } from './environment.js';
import { localBackend } from './local-backend.js';
import type { Service } from './service.js';

export interface ServiceChoice {
  /** A deployed `compile` function. Without one, requests are answered in this process. */
  readonly remote?: string | undefined;
  readonly shards?: number | undefined;
  /** Default: true. A deployed function has its own setting. */
  readonly allowsReveal?: boolean | undefined;
  readonly onProgress?: OnProgress | undefined;
}

export async function openService(
  environment: Environment,
  { remote, shards, allowsReveal = true, onProgress }: ServiceChoice,
): Promise<Service> {
  if (remote !== undefined)
    return (await import('./remote/remote-service.js')).remoteService(remote, environment, { shards });
  const backend = { ...localBackend(environment), allowsReveal, onProgress };
  return (request) => execute(request, backend);
}
