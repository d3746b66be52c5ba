import { paginateGetParametersByPath, SSMClient } from '@aws-sdk/client-ssm';
import { LRUCache } from 'lru-cache';
import { callAws, clientConfig } from '../aws/clients.js';
import type { Environment } from '../environment.js';

/** A changed or removed password takes this long to reach a warm function. */
const KEPT_MILLISECONDS = 60_000;
const KEPT_PROJECTS = 100;

/** Vault passwords in Parameter Store. A project has those under `<path>/<project>/`, and no others. */
export class VaultParameters {
  readonly #client: SSMClient;
  readonly #kept = new LRUCache<string, readonly string[]>({ max: KEPT_PROJECTS, ttl: KEPT_MILLISECONDS });

  constructor(
    environment: Environment,
    private readonly path: string,
  ) {
    this.#client = new SSMClient(clientConfig('SSM', environment));
  }

  async passwords(project: string): Promise<readonly string[]> {
    const kept = this.#kept.get(project);
    if (kept) return kept;
    const path = `${this.path.replace(/\/$/, '')}/${project}`;
    const passwords = await callAws(`read the vault passwords in ${path}`, () => this.#read(path));
    this.#kept.set(project, passwords);
    return passwords;
  }

  async #read(path: string): Promise<string[]> {
    const passwords: string[] = [];
    const query = { Path: path, WithDecryption: true };
    for await (const page of paginateGetParametersByPath({ client: this.#client }, query)) {
      // Ansible trims a password file too, and `put-parameter --value file://...` keeps its newline.
      for (const { Value = '' } of page.Parameters ?? []) passwords.push(Value.trim());
    }
    return passwords;
  }
}
