import { checkLimit } from '../../diagnostics/budget.js';
import type { DiagnosticCode } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { isTruthy } from '../../python/protocols.js';
import { join } from '../../python/strings.js';
import { defined, type Keywords, Undefined, type Value } from '../../python/values.js';
import type { PluginContext } from '../context.js';
import type { AnsiblePlugin } from '../define.js';
import { firstFound, firstFoundForTask } from './first-found.js';
import { resolveLookup } from './names.js';

export interface LookupCall {
  /** True for `query`, `q` and loops. */
  readonly wantList: boolean;
  /** For a `with_*` loop: the action of its task. */
  readonly taskAction?: string | undefined;
}

/** These are for `lookup` itself, and never reach the plugin. */
const CALL_KEYWORDS = new Set(['wantlist', 'errors', 'allow_unsafe']);

/** `errors=` hides what would fail in Ansible too, and nothing that only Varforge cannot do. */
const IGNORABLE = new Set<DiagnosticCode>(['type', 'syntax', 'template', 'failed', 'not-found', 'vault', 'forbidden']);

/** Lookups overlook options that they do not know, and take `None` to mean the default. */
function optionsFor({ params }: AnsiblePlugin, keywords: Keywords | undefined): Keywords | undefined {
  if (!keywords?.size) return undefined;
  const takesAny = Object.values(params).some(({ collects }) => collects === 'keywords');
  const isOption = (name: string): boolean =>
    takesAny ? !CALL_KEYWORDS.has(name) : name !== 'terms' && Object.hasOwn(params, name);
  return new Map([...keywords].filter(([name, value]) => value !== null && isOption(name)));
}

/** One result stands for itself, and several texts are joined with commas. */
function unwrap(results: Value[]): Value {
  if (results.length <= 1) return results.length === 0 ? results : (results[0] as Value);
  const odd = results.find((result) => typeof result !== 'string');
  if (odd === undefined) return join(',', results as string[]);
  return odd instanceof Undefined ? odd : results;
}

/**
 * `lookup(name, *terms, **keywords)`. A lookup that reads something undefined gives an `Undefined`, so that
 * `default` can replace it; for a loop it throws.
 */
export function runLookup(
  name: string,
  terms: readonly Value[],
  keywords: Keywords | undefined,
  context: PluginContext,
  { wantList, taskAction }: LookupCall,
): Value {
  const plugin = resolveLookup(name, context);
  if (plugin === firstFound && taskAction !== undefined) return firstFoundForTask(terms, taskAction, context);
  let asList = wantList;
  try {
    asList ||= isTruthy(keywords?.get('wantlist') ?? false);
    const results = plugin.invoke(terms.map(defined), optionsFor(plugin, keywords), context) as Value[];
    checkLimit('listLength', results.length);
    context.noteResults(results);
    return asList ? results : unwrap(results);
  } catch (error) {
    if (!(error instanceof VarforgeError) || taskAction !== undefined) throw error;
    if (error.code === 'undefined') return new Undefined(() => error);
    const errors = keywords?.get('errors');
    if ((errors !== 'ignore' && errors !== 'warn') || !IGNORABLE.has(error.code)) throw error;
    if (errors === 'warn') context.warn(error.toDiagnostic());
    return asList ? [] : null;
  }
}
