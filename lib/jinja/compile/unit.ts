import type { Source } from '../../diagnostics/diagnostic.js';
import type { Environment } from '../environment.js';
import type { PreviewedExpression } from '../preview/expressions.js';
import type { Block } from '../runtime/render.js';
import { sourceOfLine, syntaxError, type TemplateSource } from '../syntax/settings.js';
import type { Expression } from '../syntax/tree.js';

export interface PluginUse {
  readonly kind: 'filter' | 'test';
  readonly name: string;
  readonly source: Source | undefined;
  /** Directly under an `if`, where Jinja lets an unknown name pass until it is reached. */
  readonly conditional: boolean;
}

/** What is learnt about one template while it is compiled. */
export class Unit {
  readonly plugins: PluginUse[] = [];
  readonly blocks = new Map<string, Block>();
  /** The string literals that are templates themselves. */
  readonly embedded = new Set<string>();
  /** The literals that something is computed from. */
  readonly consumed = new WeakSet<Expression>();
  /** The expressions of which only the truth counts. */
  readonly tests = new Set<Expression>();
  /** Present where the template is compiled for previews. */
  previewed: Map<Expression, PreviewedExpression> | undefined;
  /** Whether it names a method such as `append`. */
  mayMutate = false;
  mayExtend = false;

  /** @param isConditional Only its truth counts. Every embedded template is evaluated, and not only those in arguments. */
  constructor(
    readonly source: TemplateSource,
    readonly environment: Environment,
    readonly isConditional = false,
  ) {}

  sourceOf({ lineno }: { lineno: number }): Source | undefined {
    return sourceOfLine(this.source, lineno);
  }

  fail({ lineno }: { lineno: number }, message: string): never {
    throw syntaxError(this.source, lineno, message);
  }
}
