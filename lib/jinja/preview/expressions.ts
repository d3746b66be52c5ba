import type { Slot } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
import { Undefined } from '../../python/values.js';
import { compileOperand } from '../compile/expressions.js';
import type { LexicalScope } from '../compile/lexical-scope.js';
import type { Unit } from '../compile/unit.js';
import type { Macro } from '../runtime/macro.js';
import type { Evaluate, Frame } from '../runtime/render.js';
import type { CallArguments, Expression, Name } from '../syntax/tree.js';
import { Hole, HoleRead, UNKNOWN_HOLE } from './hole.js';
import type { Attempt, Previewing } from './previewing.js';
import { Probe } from './probe.js';
/** One expression of a template that is compiled for previews. */
export interface PreviewedExpression {
  /** May give a hole. */
  readonly evaluate: Evaluate;
  /** Throws on a hole, as every filter and operator needs. */
  readonly read: Evaluate;
  /** For a name that the template has not set: the variable. */
  readonly variable: ((frame: Frame) => Slot | undefined) | undefined;
  /** False where it only leads to a member. */
  isWhole: boolean;
}

const FREE = Undefined.because('a name that the template has not set');

function compileVariable(node: Name, scope: LexicalScope): (frame: Frame) => Slot | undefined {
  const local = scope.reader(node, () => FREE);
  return (frame) =>
    local(frame) === FREE && frame.page.isVariable(node.value)
      ? previewingOf(frame).previewer.slotOf(node.value)
      : undefined;
}

export function previewingOf({ render }: Frame): Previewing {
  return render.previewing as Previewing;
}

export function previewedOf(node: Expression, unit: Unit): PreviewedExpression {
  return unit.previewed?.get(node) as PreviewedExpression;
}

/** Keeps an expression's own closure, so that it can be evaluated apart from the one around it. */
export function registerPreviewed(node: Expression, evaluate: Evaluate, scope: LexicalScope): Evaluate {
  const { unit } = scope;
  const previewed: PreviewedExpression = {
    evaluate,
    read(frame: Frame): Value {
      const value = evaluate(frame);
      const hole = value instanceof Hole ? value : previewingOf(frame).spoiled.holeFor(value, previewed.isWhole);
      if (hole) throw new HoleRead(hole);
      return value;
    },
    variable: node.typename === 'Symbol' ? compileVariable(node, scope) : undefined,
    isWhole: true,
  };
  unit.previewed?.set(node, previewed);
  if (node.typename === 'Attribute' || node.typename === 'Item') previewedOf(node.target, unit).isWhole = false;
  return previewed.read;
}

/**
 * Evaluates an expression that is compiled already. Where that gives no value to show, the result is a hole.
 * @param use Does with the value what may fail or read more.
 */
export function hold(
  node: Expression,
  frame: Frame,
  unit: Unit,
  how: Omit<Attempt, 'source'>,
  use?: (value: Value) => Value,
): Value {
  const previewing = previewingOf(frame);
  const attempt = { ...how, source: unit.sourceOf(node) };
  let own: Hole | undefined;
  const outcome = previewing.attempt(() => {
    const value = previewedOf(node, unit).evaluate(frame);
    own = value instanceof Hole ? value : previewing.spoiled.holeFor(value, true);
    return own ?? (use ? use(value) : value);
  }, attempt);
  if (!(outcome instanceof Hole) || outcome === own) return outcome;
  const { fileHole } = previewing;
  const probed = previewing.rehearse(node, outcome, () => new Probe(frame, unit).inspect(node, attempt));
  if (probed instanceof Hole) return new Hole(outcome.isSecret, probed.preview);
  const isFile = probed === 'operands-known' && node.typename === 'Call' && unit.environment.writesFile(node);
  return (isFile && fileHole) || (probed === 'operands-unknown' ? UNKNOWN_HOLE : outcome);
}

/** For a value that is stored, and fails only where it is used. */
export function compileStored(node: Expression, scope: LexicalScope): Evaluate {
  const evaluate = compileOperand(node, scope);
  return scope.unit.previewed ? stored(node, scope.unit) : evaluate;
}

function stored(node: Expression, unit: Unit): Evaluate {
  return (frame) => hold(node, frame, unit, { steers: true, undefinedIs: 'possible' });
}

/** A macro takes holes as its arguments, so that its body can be previewed around them. */
export function compileMacroCall(
  { positional, keywords, morePositional, moreKeywords }: CallArguments,
  unit: Unit,
  caller: Evaluate | undefined,
): ((macro: Macro, frame: Frame) => Value) | undefined {
  if (!unit.previewed || morePositional || moreKeywords) return undefined;
  const args = positional.map((node) => stored(node, unit));
  const named = [...keywords].map(([name, node]) => [name, stored(node, unit)] as const);
  if (caller) named.push(['caller', caller]);
  return (macro, frame) => {
    const own = (evaluate: Evaluate): Value => frame.render.own(evaluate(frame));
    return macro.call(args.map(own), new Map(named.map(([name, evaluate]) => [name, own(evaluate)])));
  };
}
