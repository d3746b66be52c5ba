import { currentLimits, descend, spend } from '../diagnostics/budget.js';
import { limitExceeded } from '../diagnostics/limits.js';
import { typeError } from '../python/errors.js';
import { keptObjects } from '../python/identity.js';
import type { Value } from '../python/values.js';
import { defined } from '../python/values.js';
import { compileExpression } from './compile/expressions.js';
import { LexicalScope } from './compile/lexical-scope.js';
import { compileTest } from './compile/logic.js';
import { compileBody } from './compile/statements.js';
import { type PluginUse, Unit } from './compile/unit.js';
import type { Context } from './context.js';
import type { Environment, Loader } from './environment.js';
import { hold } from './preview/expressions.js';
import { Hole, HoledText } from './preview/hole.js';
import type { Gaps, Previewer } from './preview/preview.js';
import { Previewing } from './preview/previewing.js';
import { asUndefined, Failure } from './runtime/failures.js';
import { RenderObject } from './runtime/objects.js';
import { Output } from './runtime/output.js';
import { Ownership } from './runtime/ownership.js';
import { type Block, type Evaluate, type Execute, Frame, NeedsOwnership, Page, Render } from './runtime/render.js';
import { ExpressionParser } from './syntax/expression-parser.js';
import type { TemplateSource } from './syntax/settings.js';
import { TemplateParser } from './syntax/template-parser.js';
import type { Body, Expression } from './syntax/tree.js';

function loneExpression([first, second]: Body): Expression | undefined {
  return first?.typename === 'Output' && !second && first.children.length === 1 ? first.children[0] : undefined;
}

/** A text compiled to closures. It keeps nothing of a render, so hosts and projects share it. */
export class Template {
  readonly #required: readonly PluginUse[];
  #forPreviews: Template | undefined;

  /** @param lone The whole template, where that is one expression and needs no `Output`. */
  private constructor(
    private readonly unit: Unit,
    private readonly body: Execute,
    private readonly lone?: Evaluate,
    private readonly isBare = false,
  ) {
    // A preview meets an unknown plugin where it is called, and goes on.
    this.#required = unit.previewed
      ? []
      : unit.plugins.filter((use) => !use.conditional && !unit.environment.isBuiltIn(use.kind, use.name));
  }

  /** Throws `syntax`. */
  static compile(source: TemplateSource, environment: Environment): Template {
    return Template.#of(new Unit(source, environment), false);
  }

  /** An expression without braces. In a conditional, string literals are templates. */
  static compileExpression(source: TemplateSource, environment: Environment, isConditional: boolean): Template {
    return Template.#of(new Unit(source, environment, isConditional), true);
  }

  static #of(unit: Unit, isBare: boolean): Template {
    const { source } = unit;
    const scope = new LexicalScope(unit, 'template');
    if (isBare) return Template.#ofExpression(new ExpressionParser(source, true).parseBareExpression(), scope);
    const tree = new TemplateParser(source, false).parseNodes();
    const lone = source.path === undefined ? loneExpression(tree) : undefined;
    const [tag, more] = tree[0]?.tags ?? [];
    if (lone && tag !== undefined && more === undefined) return Template.#ofExpression(lone, scope, tag);
    return new Template(
      unit,
      scope.complete(() => compileBody(tree, scope)),
    );
  }

  /** @param tag As written. Absent for an expression without braces. */
  static #ofExpression(expression: Expression, scope: LexicalScope, tag?: string): Template {
    const { unit } = scope;
    const read = scope.complete(() => (unit.isConditional ? compileTest : compileExpression)(expression, scope));
    const preview: Evaluate = (frame) => {
      const value = hold(expression, frame, unit, {}, defined);
      const isBlank = value instanceof Hole && !value.isSecret && value.preview === undefined;
      return isBlank ? new Hole(false, new HoledText(tag ?? `{{ ${unit.source.text} }}`)) : value;
    };
    const evaluate = unit.previewed ? preview : read;
    return new Template(unit, (frame, output) => void output.write(evaluate(frame)), evaluate, tag === undefined);
  }

  /** Compiled when it is first needed, so that a render with nothing unknown pays nothing for previews. */
  #previewed(): Template {
    if (!this.#forPreviews) {
      const { source, environment, isConditional } = this.unit;
      const unit = new Unit(source, environment, isConditional);
      unit.previewed = new Map();
      this.#forPreviews = Template.#of(unit, this.isBare);
    }
    return this.#forPreviews;
  }

  /** Renders on past whatever is unknown, faulty or secret. The value is a `Hole` if any such thing shows in it. */
  preview(
    context: Context,
    loader: Loader,
    previewer: Previewer,
    mutates = this.#worksOnCopies(),
  ): { value: Value; gaps: Gaps } {
    const template = this.#previewed();
    const previewing = new Previewing(previewer);
    const previewedLoader: Loader = {
      find(name: string): Template | undefined {
        const found = loader.find(name);
        return found ? found.#previewed() : undefined;
      },
      notFound: (names) => loader.notFound(names),
    };
    const render = new Render(
      context,
      this.unit.environment,
      previewedLoader,
      mutates ? new Ownership() : undefined,
      previewing,
    );
    try {
      const page = new Page(render);
      const value = template.lone
        ? template.lone(new Frame(page))
        : render.capture((output) => template.write(page, output));
      return { value: previewing.lost ?? value, gaps: previewing.gaps };
    } catch (error) {
      if (error instanceof NeedsOwnership) return this.preview(context, loader, previewer, true);
      throw error;
    }
  }

  get blocks(): ReadonlyMap<string, Block> {
    return this.unit.blocks;
  }

  #worksOnCopies(): boolean {
    return this.unit.mayMutate || keptObjects() !== undefined;
  }

  #checkPlugins(context: Context): void {
    for (const { kind, name, source } of this.#required) {
      const fault = this.unit.environment.pluginFault(kind, name, context);
      if (fault) throw fault.locatedAt(source);
    }
  }

  /** The one value that the template writes, or the text of several, or `None`. It may be an `Undefined`. */
  render(context: Context, loader: Loader): Value {
    const value = this.#attempt(context, loader, this.#worksOnCopies());
    if (value instanceof Failure) throw value.error;
    if (value instanceof RenderObject) throw typeError(`a ${value.typeName} cannot be the value of a template`);
    return value;
  }

  #attempt(context: Context, loader: Loader, mutates: boolean): Value {
    const { environment } = this.unit;
    const page = new Page(new Render(context, environment, loader, mutates ? new Ownership() : undefined));
    try {
      if (this.lone) {
        this.#checkPlugins(context);
        return this.lone(new Frame(page));
      }
      const output = new Output(true);
      this.write(page, output);
      return output.result(environment);
    } catch (error) {
      if (error instanceof NeedsOwnership) return this.#attempt(context, loader, true);
      // Deep expressions in deep macros can fill the stack while each is within the limit.
      if (error instanceof RangeError && /call stack/.test(error.message))
        throw limitExceeded('nesting', currentLimits());
      return asUndefined(error);
    }
  }

  write(page: Page, output: Output): void {
    if (this.blocks.size > 0) page.addBlocks(this.blocks);
    this.#writeWithParents(page, output);
  }

  #writeWithParents(page: Page, output: Output): void {
    spend(1);
    this.#checkPlugins(page.render.context);
    const budget = descend();
    try {
      this.body(new Frame(page), output);
      const { parent } = page;
      page.parent = undefined;
      if (parent) parent.#writeWithParents(page, output);
    } finally {
      budget.depth--;
    }
  }
}
