import { counted, someOf } from './text.js';

const MOST_NAMED = 3;
const LONGEST_LIST = 60;

/** Names a set of hosts in a few words, by the smallest group that holds them all. */
export class HostLabels {
  readonly #groups: readonly (readonly [string, ReadonlySet<string>])[];

  constructor(groups: Readonly<Record<string, readonly string[]>>) {
    this.#groups = Object.entries(groups)
      .map(([name, hosts]) => [name, new Set(hosts)] as const)
      .sort(([, one], [, other]) => one.size - other.size);
  }

  /** Not yet `safe`. */
  of(hosts: readonly string[]): string {
    const listed = hosts.length <= MOST_NAMED ? hosts.join(', ') : undefined;
    if (listed !== undefined && (hosts.length === 1 || listed.length <= LONGEST_LIST)) return listed;
    const [name, members] = this.#groups.find(([, members]) => hosts.every((host) => members.has(host))) ?? ['all'];
    const count = `${counted(hosts.length, 'host')}${name === 'all' ? '' : ` in ${name}`}`;
    return members?.size === hosts.length ? `all ${count}` : (listed ?? `${count} (${someOf(hosts, MOST_NAMED)})`);
  }
}
