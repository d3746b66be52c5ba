import { Signal } from '../../diagnostics/errors.js';
import { refuseFaultyMembers } from '../../python/faulty-members.js';
import { slotsOf } from '../../python/lazy.js';
import { defined, type Value } from '../../python/values.js';
import type { Context } from '../context.js';
import type { Environment, Loader } from '../environment.js';
import type { Previewing } from '../preview/previewing.js';
import type { Template } from '../template.js';
import { Output } from './output.js';
import type { Ownership } from './ownership.js';

export type Evaluate = (frame: Frame) => Value;
export type Jump = 'Break' | 'Continue' | undefined;
export type Execute = (frame: Frame, output: Output) => Jump;

/** Thrown when a render that reads shared values is about to change one. It starts again, on copies. */
export class NeedsOwnership extends Signal {}

/** One evaluation of a template, with all that it includes. */
export class Render {
  /** Whether the innermost call is that of a block, as with `super()`, and not that of a macro. */
  #isInBlockCall = false;

  /** @param ownership Present if the template may change lists and dictionaries. */
  constructor(
    readonly context: Context,
    readonly environment: Environment,
    readonly loader: Loader,
    readonly ownership: Ownership | undefined,
    readonly previewing?: Previewing,
  ) {}

  variable(name: string): Value | undefined {
    const value = this.ownership ? this.ownership.variable(name, this.context) : this.context.variable(name);
    return value === undefined ? value : this.fetched(value);
  }

  /** A value that may be changed in place, if this render changes any. */
  own(value: Value): Value {
    return this.ownership ? this.ownership.own(value) : value;
  }

  newOutput(): Output {
    return this.previewing?.newOutput(this) ?? new Output();
  }

  /** The value of what `write` writes. */
  capture(write: (output: Output) => void): Value {
    const output = this.newOutput();
    write(output);
    return output.result(this.environment);
  }

  captureCall(callee: 'block' | 'macro', write: (output: Output) => void): Value {
    const outer = this.#isInBlockCall;
    this.#isInBlockCall = callee === 'block';
    try {
      return this.capture(write);
    } finally {
      this.#isInBlockCall = outer;
    }
  }

  /** A block that is called fails on an undefined member or variable at once (undefined-values-in-a-called-block). */
  fetched(value: Value): Value {
    return this.#isInBlockCall ? defined(value) : value;
  }

  /** The same for a loop's members, unless the template itself has listed them. */
  fetchedMembers(source: Value): Value {
    if (this.#isInBlockCall && Array.isArray(source) && slotsOf(source) !== source) refuseFaultyMembers(source);
    return source;
  }
}

export interface Block {
  /** @param level Its place among the blocks of its name; `super()` is the next. */
  write(page: Page, level: number, output: Output): void;
}

/** What a template shares with its blocks and the templates that it extends. Each include and import has its own. */
export class Page {
  /** Names that are set at the top level. */
  assigned: Map<string, Value> | undefined;
  /** Those of them that an import gives. */
  exported: Set<string> | undefined;
  /** The most derived comes first. */
  blocks: Map<string, Block[]> | undefined;
  /** Set by `extends`, until that template runs. */
  parent: Template | undefined;

  /** @param given The local names of the including template. */
  constructor(
    readonly render: Render,
    private readonly seesVariables = true,
    private readonly given?: ReadonlyMap<string, Value>,
  ) {}

  lookUp(name: string): Value | undefined {
    let value = this.assigned?.get(name);
    if (value === undefined) value = this.given?.get(name);
    if (value === undefined && this.seesVariables) value = this.render.variable(name);
    return value === undefined ? this.render.environment.globals.get(name) : value;
  }

  /** Whether the name is looked up among the variables. */
  isVariable(name: string): boolean {
    return this.seesVariables && !this.assigned?.has(name) && !this.given?.has(name);
  }

  assign(name: string, value: Value, exported: boolean): void {
    this.assigned ??= new Map();
    this.exported ??= new Set();
    this.assigned.set(name, value);
    if (exported && !name.startsWith('_')) this.exported.add(name);
    else this.exported.delete(name);
  }

  addBlocks(blocks: ReadonlyMap<string, Block>): void {
    for (const [name, block] of blocks) {
      this.blocks ??= new Map();
      this.blocks.set(name, [...(this.blocks.get(name) ?? []), block]);
    }
  }

  /** A page that sees all that this one does, and `locals` on top. */
  withLocals(locals: ReadonlyMap<string, Value>): Page {
    return new Page(
      this.render,
      this.seesVariables,
      new Map([...(this.given ?? []), ...(this.assigned ?? []), ...locals]),
    );
  }
}

/** The local names of one run of a template, block, macro or recursive loop. An unset slot holds `undefined`. */
export class Frame {
  readonly slots: (Value | undefined)[] = [];
  readonly render: Render;

  /** @param outer The frame in which the macro or loop was written. */
  constructor(
    readonly page: Page,
    readonly outer?: Frame,
  ) {
    this.render = page.render;
  }
}
