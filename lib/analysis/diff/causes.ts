import { sourceAt } from '../../diagnostics/diagnostic.js';
import { isInside } from '../../formats/project-files.js';
import type { Fleet } from '../../hosts/fleet.js';
import { searchableText } from '../../project/estate/walk.js';
import type { Cause } from '../responses.js';
import type { ChangedFiles } from './changed-files.js';
import type { Ingredients, Lineage } from './lineage.js';
import type { Sides } from './sides.js';

const MAX_CAUSES = 10;

/** These have no line of their own, and change only when the inventory does. */
const INVENTORY_NAMES = /^(?:groups|group_names|play_hosts|ansible_play_(?:hosts|hosts_all|batch))$/;

export function distinctCauses(causes: readonly Cause[]): Cause[] {
  return [...new Map(causes.map((cause) => [JSON.stringify(cause), cause])).values()].slice(0, MAX_CAUSES);
}

function linesOf({ session: { project } }: Fleet, path: string): string[] {
  return project.files.kind(path) === 'file' ? searchableText(project.files, path).split(/\r?\n/) : [];
}

/** Walks down from a changed value, through the values that changed, to the lines that did. */
export class CauseFinder {
  readonly #ofFiles = new Map<string, Cause[]>();
  readonly #ofContainers = new WeakMap<object, { before: object | undefined; causes: Cause[] }>();
  #ofInventory: Cause[] | undefined;

  constructor(
    private readonly fleets: Sides<Fleet>,
    private readonly changed: ChangedFiles,
  ) {}

  ofVariable([before, after]: Sides<Lineage>, visited = new Set<Lineage>()): Cause[] {
    if (visited.has(after) || (before.isKnown && before.value === after.value)) return [];
    visited.add(after);
    if (INVENTORY_NAMES.test(after.name)) return this.ofInventory();
    if (before.definition !== after.definition) return changedDefinition(before, after);
    const known = after.container && this.#ofContainers.get(after.container);
    if (known && known.before === before.container) return known.causes;
    const causes = this.ofIngredients([before.ingredients, after.ingredients], visited);
    if (after.container && causes.length > 0)
      this.#ofContainers.set(after.container, { before: before.container, causes });
    return causes;
  }

  /** What only one side read was chosen by something that both did. */
  ofIngredients([before, after]: Sides<Ingredients>, visited = new Set<Lineage>()): Cause[] {
    const ofVariables = [...after.variables].flatMap(([label, lineage]) => {
      const earlier = before.variables.get(label);
      return earlier ? this.ofVariable([earlier, lineage], visited) : [];
    });
    return distinctCauses([...ofVariables, ...[...after.files].flatMap((path) => this.ofFile(path))]);
  }

  /** The first line that differs, in a file or in each changed file of a folder. */
  ofFile(path: string): Cause[] {
    const { files } = this.fleets[1].session.project;
    if (files.kind(path) === 'directory') {
      const inside = [...this.changed.paths].filter(
        (each) => isInside(files.realPath(path), each) && files.kind(each) !== 'directory',
      );
      return inside.flatMap((each) => this.ofFile(each));
    }
    let causes = this.#ofFiles.get(path);
    if (!causes) {
      const [before, after] = this.fleets.map((fleet) => linesOf(fleet, path)) as [string[], string[]];
      const longer = after.length >= before.length ? after : before;
      const index = longer.findIndex((_, at) => before[at] !== after[at]);
      const source = sourceAt(this.fleets[1].session.project.relative(path), index + 1);
      causes = index < 0 ? [] : [{ source, removed: index >= after.length || undefined }];
      this.#ofFiles.set(path, causes);
    }
    return causes;
  }

  ofInventory(): Cause[] {
    const filesOf = ({ inventory, session }: Fleet): string[] => [
      ...inventory.sources.filter((source) => session.project.files.kind(source) === 'file'),
      ...Array.from(inventory.hosts.values(), ({ inventoryFile }) => inventoryFile ?? []).flat(),
    ];
    this.#ofInventory ??= distinctCauses(
      [...new Set(this.fleets.flatMap(filesOf))].flatMap((path) => this.ofFile(path)),
    );
    return this.#ofInventory;
  }
}

/** A winner that was overridden before, or no winner, shows that the earlier one was taken out. */
function changedDefinition(before: Lineage, after: Lineage): Cause[] {
  const removed =
    after.source === undefined ||
    (after.overridden.length < before.overridden.length && before.overridden.includes(after.definition));
  const { source } = removed ? before : after;
  return source === undefined ? [] : [{ source, variable: after.name, removed: removed || undefined }];
}
