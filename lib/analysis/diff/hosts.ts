import { sourceAt } from '../../diagnostics/diagnostic.js';
import { readText } from '../../formats/project-files.js';
import type { Fleet } from '../../hosts/fleet.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Regrouping } from '../responses.js';
import type { CauseFinder, Sides } from './causes.js';
import type { Changes } from './changes.js';

function groupNames({ inventory }: Fleet, name: string): string[] | undefined {
  const host = inventory.hosts.get(name);
  return host && inventory.groupsOf(host).flatMap((group) => (group.name === 'all' ? [] : group.name));
}

export function regroupings([base, head]: Sides<Fleet>, hosts: readonly string[]): Regrouping[] {
  const found = new Map<string, Regrouping>();
  const note = (group: string, how: 'joined' | 'left', host: string): void => {
    const regrouping = found.get(group) ?? { group, joined: [], left: [] };
    found.set(group, regrouping);
    regrouping[how].push(host);
  };
  for (const host of hosts) {
    const [before, after] = [groupNames(base, host), groupNames(head, host)];
    if (!before || !after) continue;
    for (const group of after) if (!before.includes(group)) note(group, 'joined', host);
    for (const group of before) if (!after.includes(group)) note(group, 'left', host);
  }
  return [...found.values()];
}

/** Reports the hosts that only one side has. */
export class HostComparison {
  readonly #firstLines = new Map<string, Map<string, number>>();

  constructor(
    private readonly fleets: Sides<Fleet>,
    private readonly changes: Changes,
    private readonly causes: CauseFinder,
  ) {}

  add(name: string): void {
    const [before, after] = this.fleets.map((fleet): Value | undefined => {
      const groups = groupNames(fleet, name);
      return groups && Dict.of({ groups });
    });
    const removed = after === undefined || undefined;
    const source = this.#lineOf(name, removed ? 0 : 1);
    const change = this.changes.add(name, { kind: 'host', name, source, sides: [before, after] });
    // A host in a range is named on no line.
    if (change) change.causes = source ? [{ source, removed }] : this.causes.ofInventory();
  }

  #lineOf(name: string, side: 0 | 1): string | undefined {
    const { inventory, session } = this.fleets[side];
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
