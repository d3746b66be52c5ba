import { currentLimits, descend, spend } from '../diagnostics/budget.js';
import { limitExceeded } from '../diagnostics/limits.js';
import { typeError } from '../python/errors.js';
import type { Value } from '../python/values.js';
import { asUndefined } from './apply.js';
import { compileExpression } from './compile/expressions.js';
import { LexicalScope } from './compile/lexical-scope.js';
import { compileBody } from './compile/statements.js';
import { type PluginUse, Unit } from './compile/unit.js';
import type { Context } from './context.js';
import type { Environment, Loader } from './environment.js';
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

  /** @param lone The whole template, where that is one expression and needs no `Output`. */
  private constructor(
    private readonly unit: Unit,
    private readonly body: Execute,
    private readonly lone?: Evaluate,
  ) {
    this.#required = unit.plugins.filter((use) => !use.conditional && !unit.environment.isBuiltIn(use.kind, use.name));
  }

  /** Throws `syntax`. */
  static compile(source: TemplateSource, environment: Environment): Template {
    const unit = new Unit(source, environment);
    const tree = new TemplateParser(source, false).parseNodes();
    const lone = source.path === undefined ? loneExpression(tree) : undefined;
    if (lone && lone.typename !== 'TemplateData') return Template.#ofExpression(lone, unit);
    return new Template(
      unit,
      new LexicalScope(unit, 'template').complete((scope) => compileBody(tree, scope)),
    );
  }

  /** An expression without braces. With `evaluatesLiterals`, its string literals are templates. */
  static compileExpression(source: TemplateSource, environment: Environment, evaluatesLiterals: boolean): Template {
    const expression = new ExpressionParser(source, true).parseBareExpression();
    return Template.#ofExpression(expression, new Unit(source, environment, evaluatesLiterals));
  }

  static #ofExpression(expression: Expression, unit: Unit): Template {
    const evaluate = new LexicalScope(unit, 'template').complete((scope) => compileExpression(expression, scope));
    return new Template(unit, (frame, output) => void output.write(evaluate(frame)), evaluate);
  }

  get blocks(): ReadonlyMap<string, Block> {
    return this.unit.blocks;
  }

  #checkPlugins(context: Context): void {
    for (const { kind, name, source } of this.#required) {
      const fault = this.unit.environment.pluginFault(kind, name, context);
      if (fault) throw fault.locatedAt(source);
    }
  }

  /** The one value that the template writes, or the text of several, or `None`. It may be an `Undefined`. */
  render(context: Context, loader: Loader): Value {
    const value = this.#attempt(context, loader, this.unit.mayMutate);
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
