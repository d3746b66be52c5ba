import { VarforgeError } from '../../diagnostics/errors.js';
import { mergeNeeds, UnknownValue } from '../../diagnostics/unknown.js';
import { isTruthy } from '../../python/protocols.js';
import type { Value } from '../../python/values.js';
import { MUTATOR_NAMES } from '../runtime/ownership.js';
import type { Evaluate, Frame } from '../runtime/render.js';
import { operandsOf } from '../syntax/operands.js';
import type { Expression, ExpressionOf } from '../syntax/tree.js';
import { compileExpression, compileOperand } from './expressions.js';
import type { LexicalScope } from './lexical-scope.js';
import type { Unit } from './unit.js';

const STATEFUL_METHODS: ReadonlySet<string> = new Set([...MUTATOR_NAMES, 'next', 'reset', 'changed']);

/** For an expression of which only the truth counts. */
export function compileTest(node: Expression, scope: LexicalScope): Evaluate {
  scope.unit.tests.add(node);
  return compileExpression(node, scope);
}

function isBoolean(node: Expression): boolean {
  if (node.typename === 'And' || node.typename === 'Or') return isBoolean(node.left) && isBoolean(node.right);
  if (node.typename === 'PluginCall') return node.kind === 'test' || node.name === 'bool';
  return node.typename === 'Compare' || node.typename === 'Not';
}

function mayHaveEffects(node: Expression, unit: Unit): boolean {
  const callee = node.typename === 'Call' ? node.callee : undefined;
  const isHarmless =
    !callee ||
    (callee.typename === 'Symbol' && unit.environment.globals.has(callee.value)) ||
    (callee.typename === 'Attribute' && !STATEFUL_METHODS.has(callee.name));
  return !isHarmless || operandsOf(node).some((operand) => mayHaveEffects(operand, unit));
}

/** `unknown and false` is false, and `unknown or true` is true, wherever the unknown value itself cannot be the result. */
export function compileLogic(node: ExpressionOf<'And' | 'Or'>, scope: LexicalScope): Evaluate {
  const isTest = scope.unit.tests.has(node);
  const compile = isTest ? compileTest : compileOperand;
  const [left, right] = [compile(node.left, scope), compile(node.right, scope)];
  const decisive = node.typename === 'Or';
  const rightMayDecide = (isTest || isBoolean(node.left)) && !mayHaveEffects(node.right, scope.unit);

  function decideByRight(unknown: UnknownValue, frame: Frame): Value {
    try {
      const value = right(frame);
      if ((isTest ? isTruthy(value) : value) === decisive) return decisive;
    } catch (error) {
      if (error instanceof UnknownValue && error.needs.length > 0)
        throw new UnknownValue(mergeNeeds(unknown.needs, error.needs));
      // The real render may never get to a fault on this side.
      if (!(error instanceof UnknownValue || (error instanceof VarforgeError && error.code !== 'limit'))) throw error;
    }
    throw unknown;
  }

  return (frame) => {
    let value: Value;
    try {
      value = left(frame);
    } catch (error) {
      if (rightMayDecide && error instanceof UnknownValue) return decideByRight(error, frame);
      throw error;
    }
    return isTruthy(value) === decisive ? value : right(frame);
  };
}
