import type { Source } from '../../diagnostics/diagnostic.js';
import { locating, VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { refuseBinary } from '../../formats/text-file.js';
import { splitPort } from './address.js';
import { hostLineWords, iniValue } from './ini-values.js';
import type { Group } from './members.js';
import type { SourceWriter } from './source-writer.js';

const HEADER = /^\[([^:\]\s]+)(?::([\p{L}\p{N}_]+))?\]\s*(?:#.*)?$/u;
const BARE_NAME = /^\w[\w.-]*$/;
const CHILD = /^([^:\]\s]+)\s*(?:#.*)?$/;

/** A group that was mentioned before any section declared it. */
interface Undeclared {
  readonly source: Source;
  readonly parents: Group[];
}

export function readIniSource(text: string, writer: SourceWriter): void {
  refuseBinary(text, writer.shownPath);
  new IniReader(writer).read(text.split(/\r\n?|\n/));
}

class IniReader {
  readonly #undeclared = new Map<string, Undeclared>();
  #group: Group;
  #kind = 'hosts';

  constructor(private readonly writer: SourceWriter) {
    this.#group = writer.inventory.ungrouped;
  }

  read(lines: readonly string[]): void {
    lines.forEach((untrimmed, index) => {
      const line = untrimmed.trim();
      if (this.#joinsGroup(line) || line === '' || line.startsWith('#') || line.startsWith(';')) return;
      const source = this.writer.sourceAt(index + 1);
      locating(source, () => this.#line(line, source));
    });
    for (const [name, { source }] of this.#undeclared) {
      const hint =
        didYouMean(name, this.writer.inventory.groups.keys()) ?? `Add a [${name}] section, even an empty one.`;
      throw new VarforgeError('syntax', `the group '${name}' is never declared`, { source, hint, subject: name });
    }
  }

  /** Most lines of a large inventory only name a host again, in another group. */
  #joinsGroup(line: string): boolean {
    const { inventory } = this.writer;
    const host = this.#kind === 'hosts' && BARE_NAME.test(line) && inventory.hosts.get(line);
    if (host) inventory.addToGroup(this.#group, host);
    return Boolean(host);
  }

  #line(line: string, source: Source): void {
    const header = line.startsWith('[') && HEADER.exec(line);
    if (header) this.#header(header[1] as string, header[2] ?? 'hosts', source);
    else if (line.startsWith('[') && line.endsWith(']')) {
      throw new VarforgeError('syntax', `${line} is not a valid section: a group's name has no spaces or colons`);
    } else if (this.#kind === 'hosts') this.#hosts(line, source);
    else if (this.#kind === 'vars') this.#variable(line, source);
    else this.#child(line, source);
  }

  #header(written: string, kind: string, source: Source): void {
    if (!['hosts', 'vars', 'children'].includes(kind)) {
      throw new VarforgeError('syntax', `a section ends in :vars or :children, not :${kind}`, { subject: kind });
    }
    const { inventory } = this.writer;
    const name = inventory.groupName(written);
    if (kind === 'vars' && !inventory.groups.has(name)) this.#expect(name, source);
    this.#group = inventory.addGroup(name);
    this.#kind = kind;
    if (kind === 'vars') return;
    for (const parent of this.#undeclared.get(name)?.parents ?? []) inventory.addChild(parent, this.#group);
    this.#undeclared.delete(name);
  }

  #hosts(line: string, source: Source): void {
    const assignments = hostLineWords(line);
    const pattern = assignments.shift() ?? '';
    if (pattern === '---' || pattern.endsWith(':')) {
      throw new VarforgeError('syntax', `'${pattern}' is YAML, and cannot name a host in an INI inventory`);
    }
    const hosts = this.writer.addHosts(splitPort(pattern), this.#group, source);
    for (const assignment of assignments) {
      const { name, text } = splitAssignment(
        assignment,
        "On a host's line, quote a value with spaces and start a comment with #.",
      );
      const value = iniValue(text, source);
      for (const host of hosts) this.writer.setOnHost(host, name, value, source);
    }
  }

  #variable(line: string, source: Source): void {
    const { name, text } = splitAssignment(line);
    this.writer.setOnGroup(this.#group, name.trim(), iniValue(text.trim(), source), source);
  }

  #child(line: string, source: Source): void {
    const written = CHILD.exec(line)?.[1];
    if (written === undefined) throw new VarforgeError('syntax', `expected one group's name, not '${line}'`);
    const { inventory } = this.writer;
    const name = inventory.groupName(written);
    const child = inventory.groups.get(name);
    if (child) inventory.addChild(this.#group, child);
    else this.#expect(name, source).parents.push(this.#group);
  }

  #expect(name: string, source: Source): Undeclared {
    const undeclared = this.#undeclared.get(name) ?? { source, parents: [] };
    this.#undeclared.set(name, undeclared);
    return undeclared;
  }
}

function splitAssignment(text: string, hint?: string): { name: string; text: string } {
  const cut = text.indexOf('=');
  if (cut < 0) throw new VarforgeError('syntax', `expected name=value, not '${text}'`, { hint });
  return { name: text.slice(0, cut), text: text.slice(cut + 1) };
}
