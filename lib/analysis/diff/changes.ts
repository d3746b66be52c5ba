import type { Source } from '../../diagnostics/diagnostic.js';
import { encodeValue } from '../../eval/encode.js';
import type { Value } from '../../python/values.js';
import type { Cause, Change } from '../responses.js';

export type Described = Omit<Change<Value>, 'hosts' | 'causes'> & { readonly causes?: Cause[] };

/** A keyword that steers the run, on both sides. A side that lacks it is `undefined`. */
interface KeywordChange {
  readonly name: string;
  readonly source: Source;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

/** Groups equal changes over hosts. */
export class Changes {
  /** The playbook that is being compared, where there are several. */
  playbook: string | undefined;
  readonly #groups = new Map<string, Change<Value>>();

  /**
   * @param identity Equal for changes that are shown alike, so that a group does not tell which secrets are equal.
   * @returns The change, if it is the first of its group.
   */
  add(hosts: Iterable<string>, identity: string, describe: () => Described): Change<Value> | undefined {
    const known = this.#groups.get(identity);
    const group = known ?? this.#begin(identity, describe());
    for (const host of hosts) if (group.hosts.at(-1) !== host) group.hosts.push(host);
    return known ? undefined : group;
  }

  /** @param reveal Whether changes that differ only in a secret are kept apart. */
  addKeyword(hosts: Iterable<string>, { name, source, before, after }: KeywordChange, reveal: boolean): void {
    const identity = `flow ${source} ${encodeValue([name, before ?? null, after ?? null], reveal)}`;
    const causes = [{ source, removed: after === undefined || undefined }];
    this.add(hosts, identity, () => ({ kind: 'flow', name, source, before, after, causes }));
  }

  /** In the order in which they were first met. */
  list(): Change<Value>[] {
    const groups = [...this.#groups.values()];
    for (const group of groups) if (group.hosts.length > 1) group.hosts = [...new Set(group.hosts)];
    return groups;
  }

  #begin(identity: string, { kind, name, causes = [], ...rest }: Described): Change<Value> {
    const change = { kind, name, hosts: [], playbook: this.playbook, ...rest, causes };
    this.#groups.set(identity, change);
    return change;
  }
}
