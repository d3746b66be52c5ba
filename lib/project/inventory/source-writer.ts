import { posix } from 'node:path';
import { checkLimit, pace } from '../../diagnostics/budget.js';
import { type Source, sourceAt } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { AnsibleConfig } from '../../formats/ansible-config.js';
import { writtenText } from '../../formats/source-values.js';
import type { Value } from '../../python/values.js';
import { type Definition, type Definitions, define } from '../definitions.js';
import type { Project } from '../project.js';
import { type Marking, whollySecret } from '../secret-names.js';
import type { Address } from './address.js';
import type { HostOrigin, Inventory } from './inventory.js';
import type { Group, Host } from './members.js';
import { expandRanges } from './ranges.js';

const STEPS_OF_A_HOST = 20;

/** Enters what one inventory file says, whatever its format. */
export class SourceWriter {
  /** As diagnostics show it. */
  readonly shownPath: string;
  readonly #origin: HostOrigin;
  #rangeHosts = 0;

  constructor(
    readonly inventory: Inventory,
    readonly project: Project,
    path: string,
    private readonly marked: Marking,
  ) {
    this.shownPath = project.relative(path);
    this.#origin = { inventoryFile: path, inventoryDir: posix.dirname(path) };
  }

  get config(): AnsibleConfig {
    return this.project.config;
  }

  sourceAt(line: number): Source {
    return sourceAt(this.shownPath, line);
  }

  /** The name is taken as it is, with no range or port. */
  addHost(name: string): Host {
    return this.inventory.addHost(name, this.#origin);
  }

  /** A port counts only where a host is first named (ini-host-port). */
  addHosts({ name: pattern, port }: Address, group: Group, source: Source): Host[] {
    const names = expandRanges(pattern);
    if (names.length > 1) this.#rangeHosts += names.length;
    checkLimit('rangeHosts', this.#rangeHosts);
    return names.map((name) => {
      pace(STEPS_OF_A_HOST);
      const isNew = !this.inventory.hosts.has(name);
      const host = this.addHost(name);
      if (isNew && port) define(host.variables, 'ansible_port', port, source);
      this.inventory.addToGroup(group, host);
      return host;
    });
  }

  /**
   * A group of the host's name takes the variable in its place (host-and-group-of-one-name-variables).
   * @param isData Whether its text came from outside the project.
   */
  setOnHost(host: Host, name: string, raw: Value, source: Source, isData = false): void {
    const namesake = this.inventory.groups.get(host.name);
    if (namesake) this.setOnGroup(namesake, name, raw, source, isData);
    else this.#define(host.variables, name, raw, source, isData);
  }

  setOnGroup(group: Group, name: string, raw: Value, source: Source, isData = false): void {
    if (name !== 'ansible_group_priority') this.#define(group.variables, name, raw, source, isData);
    else this.inventory.setPriority(group, priorityOf(raw, source) ?? group.priority);
  }

  warn(message: string, source: Source, hint?: string): void {
    this.inventory.isReusable = false;
    this.project.warn({
      code: 'syntax',
      message: this.marked === whollySecret ? 'an entry of this secret file is skipped' : message,
      source,
      hint,
    });
  }

  #define(table: Definitions, name: string, raw: Value, source: Source, isData: boolean): void {
    define(table, name, this.marked(name, this.project.adopt(raw)), source);
    if (isData) table.set(name, { ...(table.get(name) as Definition), isData });
  }
}

/** What is neither a number nor text is passed over. */
function priorityOf(raw: Value, source: Source): number | undefined {
  const text = writtenText(raw);
  if (text !== undefined && !/^\s*[-+]?\d+\s*$/.test(text)) {
    throw new VarforgeError('type', 'ansible_group_priority must be a whole number', { source });
  }
  return typeof raw === 'object' ? undefined : Math.trunc(Number(raw));
}
