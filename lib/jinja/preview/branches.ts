import { isTruthy } from '../../python/protocols.js';
import type { Value } from '../../python/values.js';
import type { LexicalScope } from '../compile/lexical-scope.js';
import { compileTest } from '../compile/logic.js';
import { compileBody } from '../compile/statements.js';
import type { Output } from '../runtime/output.js';
import type { Execute, Frame } from '../runtime/render.js';
import type { StatementOf } from '../syntax/tree.js';
import { hold, previewingOf } from './expressions.js';
import { Hole, HoledText } from './hole.js';
/** Walks bodies of which it is not known whether they run, and joins them: what any of them sets is a hole afterwards. */
export class UncertainBodies {
  readonly #slots = new Set<number>();
  readonly #names = new Set<string>();
  #text = '';

  constructor(
    private readonly frame: Frame,
    private cause: Hole,
  ) {}

  /** One unknown condition among secret ones does not let the block show. */
  addCause(cause: Hole): void {
    if (cause.isSecret) this.cause = cause;
  }

  /** @param tag The one that opens the body, as written. */
  walk(node: object, tag: string, run: Execute): void {
    const { frame, cause } = this;
    const { page, slots } = frame;
    const previewing = previewingOf(frame);
    const output = previewing.newOutput(frame.render);
    const [before, assigned, parent] = [[...slots], new Map(page.assigned), page.parent];
    const jump = previewing.possibly(() => previewing.rehearse(node, cause, () => run(frame, output)));
    this.#text += tag + output.text;
    if (jump) previewing.uncertainJump = cause.opaque;
    if (page.parent !== parent) previewing.lost = cause.opaque;
    for (const [index, value] of slots.entries()) {
      if (!Object.is(value, before[index])) this.#slots.add(index);
      slots[index] = before[index];
    }
    for (const [name, value] of page.assigned ?? []) if (!Object.is(value, assigned.get(name))) this.#names.add(name);
    page.assigned = assigned;
  }

  /** @param tag The one that ends the block, as written. */
  join(tag: string, output: Output): void {
    const { frame, cause } = this;
    for (const index of this.#slots) frame.slots[index] = cause.opaque;
    for (const name of this.#names) frame.page.assigned?.set(name, cause.opaque);
    const { mask } = previewingOf(frame).previewer;
    const text = cause.isSecret ? mask + tag.slice(tag.trimEnd().length) : this.#text + tag;
    output.write(new Hole(cause.isSecret, new HoledText(text)));
  }
}

export function compilePreviewedIf(node: StatementOf<'If'>, scope: LexicalScope): Execute {
  const { unit } = scope;
  const { tags = [] } = node;
  const branches = node.branches.map((branch) => {
    compileTest(branch.test, scope);
    return { ...branch, run: compileBody(branch.body, scope) };
  });
  const otherwise = compileBody(node.otherwise, scope);
  return (frame, output) => {
    let bodies: UncertainBodies | undefined;
    let isExhausted = false;
    for (const [index, { test, body, run }] of branches.entries()) {
      const judge = (): Value => hold(test, frame, unit, { steers: true }, isTruthy);
      const holds = bodies ? previewingOf(frame).possibly(judge) : judge();
      if (holds === false) continue;
      if (holds === true && !bodies) return run(frame, output);
      const tag = tags[index] as string;
      const opening = bodies || index === 0 ? tag : tag.replace('elif', 'if');
      bodies ??= new UncertainBodies(frame, holds as Hole);
      if (holds instanceof Hole) bodies.addCause(holds);
      bodies.walk(body, opening, run);
      isExhausted = holds === true;
      if (isExhausted) break;
    }
    if (!bodies) return otherwise(frame, output);
    if (!isExhausted && tags.length > branches.length + 1)
      bodies.walk(node.otherwise, tags.at(-2) as string, otherwise);
    bodies.join(tags.at(-1) as string, output);
    return undefined;
  };
}
