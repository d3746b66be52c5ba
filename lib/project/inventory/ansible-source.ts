import type { TrustedAnsible } from '../../formats/installation.js';
import { fromWire, type Wire } from '../../formats/wire.js';
import type { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { List } from './listing.js';
import type { SourceWriter } from './source-writer.js';

/** What one source made of an empty inventory, before any group_vars or host_vars. */
interface AnsibleListing {
  readonly hosts: readonly { name: string; vars: Wire }[];
  readonly groups: readonly { name: string; hosts: string[]; children: string[]; priority: number; vars: Wire }[];
}

/** Has the caller's Ansible read a source. Its variables keep their groups, so precedence is as for any other. */
export function readThroughAnsible(
  file: { path: string; bytes: Uint8Array },
  writer: SourceWriter,
  ansible: TrustedAnsible,
  list: List,
): void {
  const { inventory } = writer;
  inventory.isReusable = false;
  const run = (): Promise<string> => ansible.listInventory(file.path, file.bytes);
  const listing: AnsibleListing = JSON.parse(list({ kind: 'ansible', place: ansible.place, source: file.path, run }));
  const source = writer.sourceAt(1);
  const entriesOf = (vars: Wire): [string, Value][] =>
    (fromWire(vars) as Dict).entries().map(([name, raw]) => [toText(name), raw]);

  for (const { name } of listing.groups) inventory.addGroup(name);
  for (const { name, vars } of listing.hosts) {
    const host = writer.addHost(name);
    for (const [variable, raw] of entriesOf(vars))
      writer.setOnHost(host, variable, raw, source, typeof raw === 'string');
  }
  for (const { name, hosts, children, priority, vars } of listing.groups) {
    const group = inventory.addGroup(name);
    if (priority !== 1) inventory.setPriority(group, priority);
    for (const host of hosts) inventory.addToGroup(group, writer.addHost(host));
    for (const child of children) inventory.addChild(group, inventory.addGroup(child));
    for (const [variable, raw] of entriesOf(vars)) writer.setOnGroup(group, variable, raw, source);
  }
}
