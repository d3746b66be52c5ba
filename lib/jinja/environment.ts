import type { VarforgeError } from '../diagnostics/errors.js';
import type { Value } from '../python/values.js';
import type { Context, Plugins } from './context.js';
import type { Call } from './syntax/tree.js';
import type { Template } from './template.js';

/** String literals that are templates themselves, as in `lookup('file', '{{ name }}.pem')`. */
export interface Embedding {
  /** The functions in whose positional arguments such a literal is evaluated. */
  readonly functions: ReadonlySet<string>;
  isTemplate(literal: string): boolean;
  evaluate(literal: string, context: Context): Value;
}

/** What a dialect adds to Jinja. It is the same for every project, since compiled templates are shared. */
export interface Environment {
  readonly plugins: Plugins;
  /** A variable hides the global of the same name. */
  readonly globals: ReadonlyMap<string, Value>;
  readonly embedding: Embedding;
  /** Whether the name exists in every context. */
  isBuiltIn(kind: 'filter' | 'test', name: string): boolean;
  /** The fault in naming this filter or test, if there is one. */
  pluginFault(kind: 'filter' | 'test', name: string, context: Context): VarforgeError | undefined;
  /** Whether the call gives just what one template file renders to. */
  writesFile(call: Call): boolean;
  /** How a value reads as part of a longer text. */
  outputText(value: Value): string;
}

/** Finds the files that one render includes, imports and extends. */
export interface Loader {
  find(name: string): Template | undefined;
  notFound(names: readonly string[]): Error;
}
