import { isIP } from 'node:net';
import type { Definitions } from '../definitions.js';

export interface Host {
  readonly name: string;
  readonly variables: Definitions;
  /** The localhost that no source names. It is no member of `all`. */
  readonly implicit: boolean;
  /** `inventory_file`: the source that first named the host. */
  readonly inventoryFile: string | undefined;
  /** `inventory_dir`. */
  readonly inventoryDir: string | undefined;
  /** The groups that name it directly. */
  readonly groups: Group[];
}

/** Its sets keep the order of the sources. Only its `Inventory` changes them. */
export class Group {
  readonly variables: Definitions = new Map();
  /** Its own hosts, without its descendants', each with the inventory's `version` when it was put in. */
  readonly hosts = new Map<Host, number>();
  readonly children = new Set<Group>();
  readonly parents = new Set<Group>();
  /** The inventory's `version` when each child was put in. */
  readonly joinedAt = new Map<Group, number>();
  /** The longest way down from `all`. */
  depth = 0;
  priority = 1;

  /** @param id Its position among the inventory's groups. */
  constructor(
    readonly name: string,
    readonly id: number,
  ) {}
}

/** `inventory_hostname_short`. */
export function shortName({ name }: Host): string {
  return isIP(name) ? name : (name.split('.', 1)[0] as string);
}

export function copyHost(host: Host): Host {
  return { ...host, variables: new Map(host.variables), groups: [] };
}

/** The groups and all that lie above or below them, level by level. */
export function reach(groups: Iterable<Group>, direction: 'parents' | 'children'): Set<Group> {
  const reached = new Set(groups);
  for (const group of reached) for (const next of group[direction]) reached.add(next);
  return reached;
}

/** Every group that holds the host, in the order in which it came to. Of those gained at once, ancestors are first. */
export function groupsInJoiningOrder(host: Host): Group[] {
  const times = new Map<Group, number>();
  const climb = (group: Group, time: number): void => {
    if (time >= (times.get(group) ?? Number.POSITIVE_INFINITY)) return;
    times.set(group, time);
    for (const parent of group.parents) climb(parent, Math.max(time, parent.joinedAt.get(group) ?? 0));
  };
  for (const group of host.groups) climb(group, group.hosts.get(host) ?? 0);
  return [...times]
    .sort(([left, early], [right, late]) => early - late || left.depth - right.depth)
    .map(([group]) => group);
}

/** A group's own hosts, then its descendants' (ini-children). */
export function membersOf(group: Group): Host[] {
  const lists = Array.from(reach([group], 'children'), ({ hosts }) => [...hosts.keys()]);
  const members = lists.length === 1 ? (lists[0] as Host[]) : [...new Set(lists.flat())];
  return group.name === 'all' ? members.filter((host) => !host.implicit) : members;
}

/** `-`, `.` and a leading digit become `_`, so that the name could be a variable's. */
export function safeGroupName(name: string): string {
  return name.replace(/^\p{Nd}|[^\p{L}\p{N}_]/gu, '_');
}
