import type { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import type { PlainSources } from './plain-sources.js';

/** What a file of Ansible's cache says of its facts, by name. Before ansible-core 2.19 it says nothing. */
export interface FactMarks {
  /** They hold an inline vault value as it is. */
  readonly vaulted: readonly string[];
  readonly setByTasks: readonly string[];
  /** They hold text that a template made. */
  readonly computed: readonly string[];
}

/** The facts of `setup` and of the usual fact modules. The cache plugin has the same list. */
const GATHERED =
  /^(?:ansible_|facter_|ohai_|getent_|discovered_interpreter_|(?:gather_subset|packages|services|mount_points|aggregate_mounts|(?:tcp|udp)_listen)$)/;

/**
 * Ansible caches in clear what a task computed from a vault value, and does not mark it. So a fact that a task set is
 * taken only if the project has no vault, or if one of its unencrypted files gives that very value.
 */
export class VaultScreen {
  #sources: Promise<PlainSources> | undefined;

  /** @param readSources It reads the whole project, and so is called only when a file needs it. */
  constructor(private readonly readSources: () => Promise<PlainSources>) {}

  /** The names of the facts that may hold a secret. */
  async suspects(facts: Dict, marks: FactMarks): Promise<string[]> {
    this.#sources ??= this.readSources();
    const sources = await this.#sources;
    const isSetByTask = (name: string): boolean =>
      !GATHERED.test(name) || marks.setByTasks.includes(name) || sources.cacheableNames().has(name);
    const isSuspect = (name: string, value: Value): boolean =>
      value !== null &&
      typeof value !== 'boolean' &&
      // The vault may also have come from outside the project, as with `-e @secrets.yml`.
      (marks.computed.includes(name) || (sources.hasVault && isSetByTask(name))) &&
      !sources.gives(name, value);
    return facts.entries().flatMap(([name, value]) => (isSuspect(String(name), value) ? [String(name)] : []));
  }
}
