import { nested, spend } from '../../diagnostics/budget.js';
import { Dict } from '../../python/dict.js';
import { typeError, unsupported } from '../../python/errors.js';
import { lazyList, type Slot, slotsOf } from '../../python/lazy.js';
import { iterate } from '../../python/protocols.js';
import { typeName } from '../../python/text.js';
import { defined, type Keywords, PyObject, Undefined, type Value } from '../../python/values.js';
import { applyFilter, firstUndefined, paidFor } from '../apply.js';
import { compileMacroCall } from '../preview/expressions.js';
import { asFailure } from '../runtime/failures.js';
import { Macro } from '../runtime/macro.js';
import { GlobalFunction } from '../runtime/objects.js';
import { isMutator, MUTATOR_NAMES } from '../runtime/ownership.js';
import type { Evaluate, Frame, Render } from '../runtime/render.js';
import type { Call, CallArguments, PluginCall } from '../syntax/tree.js';
import { compileExpression, compileOperand } from './expressions.js';
import type { LexicalScope } from './lexical-scope.js';
import type { Unit } from './unit.js';

interface CompiledArguments {
  positional(frame: Frame): Value[];
  keywords(frame: Frame): Keywords | undefined;
}

function compilePositional(
  first: readonly Evaluate[],
  { positional, morePositional }: CallArguments,
  scope: LexicalScope,
): CompiledArguments['positional'] {
  const written = [...first, ...positional.map((node) => compileOperand(node, scope))];
  const more = morePositional && compileExpression(morePositional, scope);
  return (frame) => {
    const { render } = frame;
    const args: Value[] = [];
    for (const evaluate of written) args.push(render.own(evaluate(frame)));
    if (more) for (const value of iterate(defined(more(frame)))) args.push(render.own(value));
    return args;
  };
}

function addKeywords(keywords: Map<string, Value>, more: Value): void {
  if (!(more instanceof Dict)) throw typeError(`** needs a dictionary, not ${typeName(more)}`);
  for (const [name, value] of more.entries()) {
    if (typeof name !== 'string') throw typeError(`the name of an argument must be text, not ${typeName(name)}`);
    if (keywords.has(name)) throw typeError(`the argument '${name}' is given twice`);
    keywords.set(name, value);
  }
}

function compileKeywords(
  { keywords, moreKeywords }: CallArguments,
  scope: LexicalScope,
  caller?: Evaluate,
): CompiledArguments['keywords'] {
  const written = [...keywords].map(([name, node]) => ({ name, evaluate: compileOperand(node, scope) }));
  if (caller) written.push({ name: 'caller', evaluate: caller });
  const more = moreKeywords && compileExpression(moreKeywords, scope);
  if (written.length === 0 && !more) return () => undefined;
  return (frame) => {
    const values = new Map<string, Value>();
    for (const { name, evaluate } of written) values.set(name, frame.render.own(evaluate(frame)));
    if (more) addKeywords(values, frame.render.own(more(frame)));
    return values;
  };
}

const WORTH_RECALLING = 32;

function isLongList(value: Value | undefined): boolean {
  return Array.isArray(value) && value.length >= WORTH_RECALLING;
}

export function compilePluginCall(node: PluginCall, scope: LexicalScope): Evaluate {
  const { unit } = scope;
  const { kind, name } = node;
  const plugin = unit.environment.plugins[kind](name);
  const positional = compilePositional([compileOperand(node.input, scope)], node.args, scope);
  const keywords = compileKeywords(node.args, scope);
  const source = unit.sourceOf(node);
  unit.plugins.push({ kind, name, source, conditional: scope.isConditional });
  return (frame) => {
    spend(1);
    const { context, ownership } = frame.render;
    const args = positional(frame);
    const named = keywords(frame);
    try {
      if (ownership || !isLongList(args[0])) return frame.render.own(applyFilter(plugin, args, named, context));
      const all = named ? [...args, ...named.keys(), ...named.values()] : args;
      return context.recall(node, all, () => applyFilter(plugin, args, named, context));
    } catch (error) {
      return asFailure(error, source);
    }
  };
}

/** @param caller The body of a `call` block. */
export function compileCall(node: Call, scope: LexicalScope, caller?: Evaluate): Evaluate {
  const { unit } = scope;
  const callee = compileExpression(node.callee, scope);
  const positional = compilePositional([], node.args, scope);
  const keywords = compileKeywords(node.args, scope, caller);
  const embeds = node.callee.typename === 'Symbol' && unit.environment.embedding.functions.has(node.callee.value);
  const callMacro = compileMacroCall(node.args, unit, caller);
  const source = unit.sourceOf(node);
  if (node.callee.typename === 'Attribute' && MUTATOR_NAMES.has(node.callee.name)) unit.mayMutate = true;
  return (frame) => {
    spend(1);
    const { render } = frame;
    const target = callee(frame);
    if (callMacro && target instanceof Macro) return render.own(callMacro(target, frame));
    const args = positional(frame);
    const named = keywords(frame);
    try {
      const expanded =
        embeds && unit.embedded.size > 0
          ? args.map((term) => withLiteralsEvaluated(term, unit, render) as Value)
          : args;
      return render.own(call(target, expanded, named, render));
    } catch (error) {
      return asFailure(error, source);
    }
  };
}

function call(target: Value, args: readonly Value[], keywords: Keywords | undefined, render: Render): Value {
  if (target instanceof Undefined) return target;
  const missing = target instanceof Macro ? undefined : firstUndefined(args, keywords);
  if (missing) return missing;
  if (!(target instanceof PyObject && target.call))
    throw typeError(`a value of type ${typeName(target)} cannot be called`);
  render.previewing?.beforeCall(target);
  if (target instanceof GlobalFunction) return target.invoke(args, keywords, render.context);
  if (isMutator(target) && !render.ownership?.owns(target))
    throw unsupported(`calling ${target.name}() other than on a value of this template`);
  return paidFor(target.call(args, keywords), args, isMutator(target));
}

/** Text is evaluated only if it equals a literal of this template, so facts and other data stay data. */
function withLiteralsEvaluated(term: Slot, unit: Unit, render: Render): Slot {
  if (typeof term === 'string')
    return unit.embedded.has(term) ? unit.environment.embedding.evaluate(term, render.context) : term;
  const inner = (member: Slot): Slot => nested(() => withLiteralsEvaluated(member, unit, render));
  if (Array.isArray(term)) return lazyList(slotsOf(term).map(inner));
  return term instanceof Dict ? new Dict(term.keys().map((key) => [key, inner(term.slot(key) as Slot)])) : term;
}
