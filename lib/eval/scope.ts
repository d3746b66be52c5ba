import { mergeNeeds, NO_NEEDS } from '../diagnostics/unknown.js';
import { Secret } from '../formats/source-values.js';
import type { Definition } from '../project/definitions.js';
import { definitionOf } from '../project/definitions.js';
import { Dict } from '../python/dict.js';
import { keptObjects } from '../python/identity.js';
import { Lazy, type Slot } from '../python/lazy.js';
import type { Value } from '../python/values.js';
import { Cell, Computed, isConstant, isConstantDefinition } from './cells.js';
import { mergedRaw } from './hash-merge.js';
import type { Table } from './layers.js';
import { Layer, type Tier } from './layers.js';
import type { Marks } from './marks.js';
import { addMarks, DATA, joinMarks, NO_MARKS, OWN, provisoMarks } from './marks.js';
import type { Place } from './resolver.js';
import { Resolver } from './resolver.js';
import type { Field, OwnReads } from './sharing/shared-fields.js';
import type { SharedTiers } from './sharing/shared-tiers.js';

/** The variables that one template sees. Each is looked up and evaluated when it is first read. */
export class Scope extends Resolver {
  #cells: Map<string, Cell> | undefined;
  /** Every template is evaluated again in the new scope, since it may read what was added. */
  with(...tiers: readonly Tier[]): Scope {
    return this.#derived(this.place, [...this.own, ...tiers]);
  }

  /** Without some of its own tiers. */
  without(isLeftOut: (tier: Tier) => boolean): Scope {
    return this.#derived(
      this.place,
      this.own.filter((tier) => !isLeftOut(tier)),
    );
  }

  withSearchPath(searchPath: readonly string[]): Scope {
    const { session, inventory, host } = this.place;
    return this.#derived({ session, inventory, host, searchPath }, [...this.own]);
  }

  #derived(place: Place, own: Tier[]): Scope {
    this.noteWholeUse();
    return new Scope(place, own, this.shared);
  }

  /** The same scope with nothing evaluated yet, so that `reads` misses no lookup. */
  watchedBy(reads: OwnReads): Scope {
    const scope = this.#derived(this.place, [...this.own]);
    scope.reads = reads;
    return scope;
  }

  /** Evaluates a field of a task, unless a host that finds the same definitions has done so. */
  recall<T>(task: object, field: Field<T>, work: (scope: Scope) => T): T {
    return this.mayShare() && !this.reads
      ? (this.shared as SharedTiers).fieldsOf(task).recall(field, this, work)
      : work(this);
  }

  /** Lets other scopes take over a variable's value, whose evaluation left no mark and the same `stamp`. */
  shareValue(name: string, definition: Definition, value: Value): void {
    const shared = this.shared?.resolve(name);
    if (shared?.definition !== definition || !this.mayShare()) return;
    shared.common = value;
    shared.version = (this.shared as SharedTiers).ownNames.version;
    this.#cells?.delete(name);
  }

  withVariables(variables: Dict): Scope {
    // A template file is given many, and seldom reads one.
    const table: Table = {
      get(name: string): Definition | undefined {
        const slot = variables.slot(name);
        return slot === undefined ? undefined : definitionOf(new Computed(slot));
      },
      keys: () => variables.keys().map(String),
      possibleNames: () => table.keys(),
    };
    return this.with(new Layer('local', table));
  }

  /** `undefined` if there is no such name. Containers come with their members still to be evaluated. */
  variable(name: string): Value | undefined {
    const slot = this.slotToRead(name);
    return slot instanceof Lazy ? slot.resolve() : slot;
  }

  /** As `slot`, for a caller that evaluates it at once. It may be a value that another scope has worked out. */
  slotToRead(name: string): Slot | undefined {
    return this.place.session.observer ? this.slot(name) : this.#slot(name, true);
  }

  /** The variable without evaluating it. */
  slot(name: string): Slot | undefined {
    const { observer } = this.place.session;
    return observer ? observer.read(this, name, this.#slot(name, false)) : this.#slot(name, false);
  }

  /** @param isReadNow A slot that is read later may be watched by then, and so is never a shared value. */
  #slot(name: string, isReadNow: boolean): Slot | undefined {
    const known = this.#cells?.get(name);
    if (known) {
      this.ownUses++;
      return known;
    }
    const shared = this.shared?.resolve(name);
    const definition = this.winner(name, shared);
    if (!definition) {
      if (!this.isCertain) addMarks(provisoMarks(this.provisoFor(name)));
      return undefined;
    }
    if (isReadNow && definition === shared?.definition && shared.version === this.shared?.ownNames.version)
      if (this.mayShare() && !keptObjects()) return shared.common;
    const { mergesHashes } = this.place.session;
    const marks = this.#marksOf(name, definition, this.foundIn as Tier);
    const raw = mergesHashes ? this.#merged(name, definition) : definition.raw;
    if (definition.isData || !(raw === definition.raw ? isConstantDefinition(definition) : isConstant(raw))) {
      const cell = new Cell(raw, this, name, undefined, definition, marks);
      this.#cells = (this.#cells ?? new Map()).set(name, cell);
      return cell;
    }
    addMarks(marks);
    return raw;
  }

  #merged(name: string, definition: Definition): Value {
    return mergedRaw(definition, () => this.definitions(name));
  }

  #marksOf(name: string, definition: Definition, tier: Tier): Marks {
    const plain = tier.isOwn ? OWN : NO_MARKS;
    const marks = definition.isData ? joinMarks(plain, DATA) : plain;
    if (!definition.proviso && this.isCertain) return marks;
    // A merged dictionary has parts from every tier, whichever wins.
    const isMerged =
      this.place.session.mergesHashes && (definition.raw instanceof Dict || definition.raw instanceof Secret);
    const proviso = isMerged ? this.provisoFor(undefined) : this.provisoFor(name, tier);
    return joinMarks(marks, provisoMarks(mergeNeeds(proviso, definition.proviso ?? NO_NEEDS)));
  }

  /**
   * A value of a task or a request, with its templates still to be evaluated here.
   * @param label Keeps its random numbers apart from those of equal templates.
   */
  bind(raw: Value, label: string, marks = NO_MARKS): Slot {
    return isConstant(raw) ? raw : new Cell(raw, this, label, undefined, undefined, marks);
  }
}
