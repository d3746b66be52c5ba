import { spend } from '../diagnostics/budget.js';
import { VarforgeError } from '../diagnostics/errors.js';
import type { Parameter, Parameters } from '../python/parameters.js';
import { Range } from '../python/range.js';
import { type Keywords, Undefined, type Value } from '../python/values.js';
import type { Context } from './context.js';
import type { Plugin } from './declare.js';
import { asUndefined, Failure } from './runtime/failures.js';

export function firstUndefined(args: readonly Value[], keywords: Keywords | undefined): Undefined | undefined {
  for (const value of args) if (value instanceof Undefined) return value;
  if (keywords) for (const value of keywords.values()) if (value instanceof Undefined) return value;
  return undefined;
}

const PROBE = Undefined.because('a probe');
const tolerant = new WeakMap<Parameters, boolean>();

function passesUndefined({ collects, convert }: Parameter<unknown>): boolean {
  try {
    return !collects && convert(PROBE, 'probe') === PROBE;
  } catch (error) {
    if (error instanceof VarforgeError) return false;
    throw error;
  }
}

/** Whether a parameter is declared with `maybeUndefined`. Other plugins are not even called with an `Undefined`. */
export function acceptsUndefined({ params }: Plugin): boolean {
  const accepts = tolerant.get(params) ?? Object.values(params).some(passesUndefined);
  tolerant.set(params, accepts);
  return accepts;
}

function stepsToKeep(value: Value): number {
  return typeof value === 'string' ? value.length >> 5 : Array.isArray(value) ? value.length >> 4 : 0;
}

/**
 * Charges a call for the text that it read and for what it made, which bounds the time and the memory of a loop.
 * @param keepsArguments As `append` does.
 */
export function paidFor(result: Value, args: readonly Value[], keepsArguments = false): Value {
  let steps = stepsToKeep(result);
  for (const arg of args) {
    if (arg === result) steps -= stepsToKeep(result);
    if (keepsArguments) steps += stepsToKeep(arg);
    else if (typeof arg === 'string') steps += arg.length >> 7;
  }
  if (steps > 0) spend(steps);
  return result;
}

/**
 * Calls a filter or a test, whose input is `args[0]`. One that trips over an undefined value gives an `Undefined`,
 * so that a later `default` can still replace it.
 */
export function applyFilter(
  plugin: Plugin,
  args: readonly Value[],
  keywords: Keywords | undefined,
  context: Context,
): Value {
  const missing = firstUndefined(args, keywords);
  if (missing && (args[0] instanceof Failure || !acceptsUndefined(plugin))) return missing;
  try {
    const result = plugin.invoke(args, keywords, context);
    // Ansible lists a range that a filter hands on (generated-expressions).
    return paidFor(result instanceof Range ? [...result.members()] : result, args);
  } catch (error) {
    return asUndefined(error);
  }
}
