import { sourceAt } from '../../diagnostics/diagnostic.js';
import { readText } from '../../formats/project-files.js';
import type { Fleet } from '../../hosts/fleet.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Regrouping } from '../responses.js';
import type { Comparison } from './comparison.js';
import type { Sides } from './sides.js';

function groupNames({ inventory }: Fleet, name: string): string[] | undefined {
  const host = inventory.hosts.get(name);
  return host && inventory.groupsOf(host).flatMap((group) => (group.name === 'all' ? [] : group.name));
}

/** The hosts that both sides have, by the groups that they joined or left. */
export class Regroupings {
  readonly #groups = new Map<string, Record<'joined' | 'left', Set<string>>>();

  add([base, head]: Sides<Fleet>, hosts: readonly string[]): void {
    for (const host of hosts) {
      const [before, after] = [groupNames(base, host), groupNames(head, host)];
      if (!before || !after) continue;
      for (const group of after) if (!before.includes(group)) this.#of(group).joined.add(host);
      for (const group of before) if (!after.includes(group)) this.#of(group).left.add(host);
    }
  }

  list(): Regrouping[] {
    return Array.from(this.#groups, ([group, { joined, left }]) => ({ group, joined: [...joined], left: [...left] }));
  }

  #of(group: string): Record<'joined' | 'left', Set<string>> {
    const known = this.#groups.get(group) ?? { joined: new Set<string>(), left: new Set<string>() };
    this.#groups.set(group, known);
    return known;
  }
}

/** Reports the hosts that only one side has. */
export class HostComparison {
  readonly #firstLines = new Map<string, Map<string, number>>();

  constructor(private readonly comparison: Comparison) {}

  add(name: string): void {
    const { fleets, changes, causes } = this.comparison;
    const [before, after] = fleets.map((fleet): Value | undefined => {
      const groups = groupNames(fleet, name);
      return groups && Dict.of({ groups });
    });
    const removed = after === undefined || undefined;
    const source = this.#lineOf(name, removed ? 0 : 1);
    const change = changes.add([name], `host ${name} ${source} ${removed}`, () => ({
      kind: 'host',
      name,
      source,
      before,
      after,
    }));
    // A host in a range is named on no line.
    if (change) change.causes = source ? [{ source, removed }] : causes.ofInventory();
  }

  #lineOf(name: string, side: 0 | 1): string | undefined {
    const { inventory, session } = this.comparison.fleets[side];
    const path = inventory.hosts.get(name)?.inventoryFile;
    if (path === undefined || session.project.files.kind(path) !== 'file') return undefined;
    const lines = this.#firstLines.get(side + path) ?? firstLinesOfWords(readText(session.project.files, path));
    this.#firstLines.set(side + path, lines);
    const line = lines.get(name);
    return line === undefined ? undefined : sourceAt(session.project.relative(path), line);
  }
}

/** The line on which each word is first the first. */
function firstLinesOfWords(text: string): Map<string, number> {
  const words = text
    .split('\n')
    .map((line, index) => [/^[\s"']*([^\s:"']*)/.exec(line)?.[1] ?? '', index + 1] as const);
  return new Map(words.reverse());
}
