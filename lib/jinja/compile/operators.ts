import { compare, equals } from '../../python/compare.js';
import {
  add,
  type BinaryOperator,
  divide,
  floorDivide,
  modulo,
  multiply,
  negate,
  positive,
  power,
  subtract,
} from '../../python/operators.js';
import { contains } from '../../python/protocols.js';
import type { Value } from '../../python/values.js';
import type { Evaluate } from '../runtime/render.js';
import type { ArithmeticOperator, ComparisonOperator, ExpressionOf, Operands } from '../syntax/tree.js';
import { compileExpression } from './expressions.js';
import type { LexicalScope } from './lexical-scope.js';

const ARITHMETIC: Readonly<Record<ArithmeticOperator | '**', BinaryOperator>> = {
  '+': add,
  '-': subtract,
  '*': multiply,
  '/': divide,
  '//': floorDivide,
  '%': modulo,
  '**': power,
};

const COMPARISONS: Readonly<Record<ComparisonOperator, (left: Value, right: Value) => boolean>> = {
  '==': equals,
  '!=': (left, right) => !equals(left, right),
  '<': (left, right) => compare(left, right) < 0,
  '<=': (left, right) => compare(left, right) <= 0,
  '>': (left, right) => compare(left, right) > 0,
  '>=': (left, right) => compare(left, right) >= 0,
  in: (left, right) => contains(right, left),
  'not in': (left, right) => !contains(right, left),
};

export function compileArithmetic(symbol: keyof typeof ARITHMETIC, node: Operands, scope: LexicalScope): Evaluate {
  const operate = ARITHMETIC[symbol];
  const left = compileExpression(node.left, scope);
  const right = compileExpression(node.right, scope);
  return (frame) => {
    const first = left(frame);
    const second = right(frame);
    const result = operate(first, second);
    const { ownership } = frame.render;
    return ownership && (ownership.owns(first) || ownership.owns(second)) ? ownership.own(result) : result;
  };
}

export function compileSign(node: ExpressionOf<'Neg' | 'Pos'>, scope: LexicalScope): Evaluate {
  const operate = node.typename === 'Neg' ? negate : positive;
  const target = compileExpression(node.target, scope);
  return (frame) => operate(target(frame));
}

export function compileComparison(node: ExpressionOf<'Compare'>, scope: LexicalScope): Evaluate {
  const first = compileExpression(node.first, scope);
  const links = node.rest.map(({ operator, operand }) => ({
    holds: COMPARISONS[operator],
    operand: compileExpression(operand, scope),
  }));
  return (frame) => {
    let left = first(frame);
    for (const { holds, operand } of links) {
      const right = operand(frame);
      if (!holds(left, right)) return false;
      left = right;
    }
    return true;
  };
}
