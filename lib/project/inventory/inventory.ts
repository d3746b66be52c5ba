import { checkLimit } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { NO_NEEDS } from '../../diagnostics/unknown.js';
import type { AnsibleConfig } from '../../formats/ansible-config.js';
import { Dict } from '../../python/dict.js';
import { define } from '../definitions.js';
import { Lineages } from './lineages.js';
import { copyHost, Group, type Host, membersOf, reach, safeGroupName } from './members.js';
import { type Matches, matchPattern, splitPattern } from './patterns.js';

const LOCALHOST_NAMES = ['localhost', '127.0.0.1', '::1'];

/** A warm process keeps an inventory for many requests, each with patterns of its own. */
const KEPT_PATTERNS = 256;

export type HostOrigin = Pick<Host, 'inventoryFile' | 'inventoryDir'>;

const NO_ORIGIN: HostOrigin = { inventoryFile: undefined, inventoryDir: undefined };

/** Hosts and groups. One that is shared between requests must be copied before it is changed. */
export class Inventory {
  readonly #hosts = new Map<string, Host>();
  readonly #groups = new Map<string, Group>();
  readonly #implicitHosts = new Map<string, Host>();
  readonly #lineages = new Lineages();
  /** What has changed since `reconcile` last ran. */
  readonly #unplaced = { groups: new Set<Group>(), hosts: new Set<Host>() };
  #answers: { matches: Map<string, Matches>; members?: Dict } | undefined;
  #version = 0;

  readonly all: Group;
  readonly ungrouped: Group;
  /** As `ansible_inventory_sources` lists them. */
  sources: readonly string[] = [];
  /** Where group_vars and host_vars are sought, weakest first. */
  /** The sources that could not be opened, which may hold more hosts and variables. */
  unopened = NO_NEEDS;
  sourceFolders: readonly string[] = [];
  /** False if loading read a vault, facts or extra vars, or gave a warning that the next request should get too. */
  isReusable = true;

  constructor(private readonly config: AnsibleConfig) {
    this.all = this.addGroup('all');
    this.ungrouped = this.addGroup('ungrouped');
    this.addChild(this.all, this.ungrouped);
  }

  get hosts(): ReadonlyMap<string, Host> {
    return this.#hosts;
  }

  get groups(): ReadonlyMap<string, Group> {
    return this.#groups;
  }

  /** Grows with every change of hosts, groups or membership. */
  get version(): number {
    return this.#version;
  }

  /** Every name of localhost leads to the one that a source names, or else to an implicit host. */
  host(name: string): Host | undefined {
    const host = this.#hosts.get(name);
    if (host || !LOCALHOST_NAMES.includes(name)) return host;
    const named = LOCALHOST_NAMES.map((other) => this.#hosts.get(other)).find(Boolean);
    return named ?? this.#implicitHosts.get(name) ?? this.#addImplicitHost(name);
  }

  /** @param onMismatch Hears of each term that names nothing, where `host_pattern_mismatch` asks for a warning. */
  match(pattern: string | readonly string[], onMismatch?: (mismatch: VarforgeError) => void): readonly Host[] {
    const { matches } = this.#currentAnswers();
    const key = JSON.stringify(pattern);
    const found = matches.get(key) ?? matchPattern(this, [pattern].flat().flatMap(splitPattern));
    if (matches.size >= KEPT_PATTERNS) matches.clear();
    matches.set(key, found);
    const policy = this.config.get('HOST_PATTERN_MISMATCH');
    for (const mismatch of found.mismatches) {
      if (policy === 'error') throw mismatch();
      if (policy === 'warning') onMismatch?.(mismatch());
    }
    return found.hosts;
  }

  /** Every group that holds the host, weakest first. Hosts with the same groups get the same array. */
  groupsOf(host: Host): readonly Group[] {
    return this.#lineages.of(host.implicit ? [this.all, ...host.groups] : host.groups);
  }

  /** The `groups` variable. */
  groupMembers(): Dict {
    const answers = this.#currentAnswers();
    answers.members ??= new Dict(
      [...this.#groups.values()].map((group) => [group.name, membersOf(group).map((host) => host.name)]),
    );
    return answers.members;
  }

  /** The host of this name, made if it is new. */
  addHost(name: string, origin: HostOrigin = NO_ORIGIN): Host {
    const known = this.#hosts.get(name);
    if (known) return known;
    if (name === '') throw new VarforgeError('syntax', 'a host needs a name');
    const host = newHost(name, origin, false);
    this.#hosts.set(name, host);
    this.#unplaced.hosts.add(host);
    this.#changed();
    return host;
  }

  /** The name under which `force_valid_group_names` keeps a group. */
  groupName(written: string): string {
    const policy = this.config.get('TRANSFORM_INVALID_GROUP_CHARS');
    return policy === 'always' || policy === 'silently' ? safeGroupName(written) : written;
  }

  /** The group of this name, made if it is new. */
  addGroup(written: string): Group {
    const name = this.groupName(written);
    const known = this.#groups.get(name);
    if (known) return known;
    if (name === '') throw new VarforgeError('syntax', 'a group needs a name');
    const group = new Group(name, this.#groups.size);
    this.#groups.set(name, group);
    this.#unplaced.groups.add(group);
    this.#changed();
    return group;
  }

  addChild(parent: Group, child: Group): void {
    if (parent.children.has(child)) return;
    if (child === this.all || reach([parent], 'parents').has(child)) {
      throw new VarforgeError(
        'syntax',
        `making '${child.name}' a child of '${parent.name}' would put it inside itself`,
      );
    }
    parent.children.add(child);
    parent.joinedAt.set(child, this.#version);
    child.parents.add(parent);
    deepen(child, parent.depth + 1);
    this.#lineages.forget();
    this.#changed();
  }

  addToGroup(group: Group, host: Host): void {
    if (group.hosts.has(host)) return;
    group.hosts.set(host, this.#version);
    host.groups.push(group);
    // A further group changes nothing for a host that has been placed outside `ungrouped`.
    if (host.groups.length === 1 || this.ungrouped.hosts.has(host)) this.#unplaced.hosts.add(host);
    this.#changed();
  }

  setPriority(group: Group, priority: number): void {
    group.priority = priority;
    this.#lineages.forget();
  }

  /** Puts groups without a parent under `all`, and keeps `ungrouped` true. Call it after a batch of changes. */
  reconcile(): void {
    const { groups, hosts } = this.#unplaced;
    for (const group of groups) if (group !== this.all && group.parents.size === 0) this.addChild(this.all, group);
    for (const host of hosts) if (!host.implicit) this.#placeHost(host);
    groups.clear();
    hosts.clear();
  }

  copy(): Inventory {
    const copy = new Inventory(this.config);
    Object.assign(copy, { sources: this.sources, sourceFolders: this.sourceFolders, isReusable: false });
    for (const host of this.#hosts.values()) copy.#hosts.set(host.name, copyHost(host));
    for (const host of this.#implicitHosts.values()) copy.#implicitHosts.set(host.name, copyHost(host));
    for (const name of this.#groups.keys()) copy.addGroup(name);
    for (const group of this.#groups.values()) copy.#copyGroup(group);
    copy.reconcile();
    copy.#version = this.#version;
    return copy;
  }

  #copyGroup(original: Group): void {
    const group = this.addGroup(original.name);
    group.priority = original.priority;
    for (const [name, definition] of original.variables) group.variables.set(name, definition);
    for (const child of original.children) this.addChild(group, this.addGroup(child.name));
    for (const { name, implicit } of original.hosts.keys()) {
      this.addToGroup(group, (implicit ? this.#implicitHosts : this.#hosts).get(name) as Host);
    }
  }

  #placeHost(host: Host): void {
    if (host.groups.every((group) => group === this.all || group === this.ungrouped)) {
      this.addToGroup(this.ungrouped, host);
    } else if (this.ungrouped.hosts.delete(host)) {
      host.groups.splice(host.groups.indexOf(this.ungrouped), 1);
      this.#changed();
    }
  }

  #addImplicitHost(name: string): Host {
    const host = newHost(name, NO_ORIGIN, true);
    define(host.variables, 'ansible_connection', 'local');
    this.#implicitHosts.set(name, host);
    return host;
  }

  #currentAnswers(): { matches: Map<string, Matches>; members?: Dict } {
    this.#answers ??= { matches: new Map() };
    return this.#answers;
  }

  #changed(): void {
    this.#version++;
    this.#answers = undefined;
  }
}

function newHost(name: string, { inventoryFile, inventoryDir }: HostOrigin, implicit: boolean): Host {
  return { name, variables: new Map(), implicit, inventoryFile, inventoryDir, groups: [] };
}

function deepen(group: Group, depth: number): void {
  if (depth <= group.depth) return;
  checkLimit('nesting', depth);
  group.depth = depth;
  for (const child of group.children) deepen(child, depth + 1);
}
