import { checkLimit, nested } from '../../diagnostics/budget.js';
import { Dict } from '../../python/dict.js';
import { isTruthy } from '../../python/protocols.js';
import { toText } from '../../python/text.js';
import { Tuple } from '../../python/tuple.js';
import type { Value } from '../../python/values.js';
import { registerPreviewed } from '../preview/expressions.js';
import { catchingFailure } from '../runtime/failures.js';
import type { Evaluate } from '../runtime/render.js';
import { NO_ELSE } from '../runtime/undefined.js';
import type { Expression, ExpressionOf } from '../syntax/tree.js';
import { compileCall, compilePluginCall } from './calls.js';
import type { LexicalScope } from './lexical-scope.js';
import { compileLogic, compileTest } from './logic.js';
import { compileAttribute, compileItem, compileSlice } from './members.js';
import { compileArithmetic, compileComparison, compileSign } from './operators.js';
import { compileInnerBody } from './statements.js';

export function compileExpression(node: Expression, scope: LexicalScope): Evaluate {
  const evaluate = nested(() => compileNode(node, scope));
  return scope.unit.previewed ? registerPreviewed(node, evaluate, scope) : evaluate;
}

/** For an argument, a member or a stored value, which fails only where it is used. */
export function compileOperand(node: Expression, scope: LexicalScope): Evaluate {
  const evaluate = compileExpression(node, scope);
  if (node.typename !== 'Symbol' && node.typename !== 'Attribute' && node.typename !== 'Item') return evaluate;
  return catchingFailure(evaluate, scope.unit.sourceOf(node));
}

const HANDS_ON = /(?:^|\.)(?:default|d|ternary|mandatory)$/;

/** Text that is computed from a literal is no template, even where it equals the literal (templates-inside-conditions). */
function consumedBy(node: Expression): readonly Expression[] {
  if (node.typename === 'Concat') return node.children;
  if (node.typename === 'Arithmetic') return [node.left, node.right];
  return node.typename === 'PluginCall' && !HANDS_ON.test(node.name) ? [node.input] : [];
}

function compileNode(node: Expression, scope: LexicalScope): Evaluate {
  for (const operand of consumedBy(node)) if (operand.typename === 'Literal') scope.unit.consumed.add(operand);
  switch (node.typename) {
    case 'Symbol':
      return scope.reader(node);
    case 'Literal':
    case 'TemplateData':
      return compileLiteral(node, scope);
    case 'List':
      return compileList(node.children, scope);
    case 'Tuple': {
      const members = compileList(node.children, scope);
      return (frame) => new Tuple(members(frame));
    }
    case 'Dict':
      return compileDict(node, scope);
    case 'Concat':
      return compileConcat(node.children, scope);
    case 'Attribute':
      return compileAttribute(node, scope);
    case 'Item':
      return compileItem(node, scope);
    case 'Slice':
      return compileSlice(node, scope);
    case 'Call':
      return compileCall(node, scope);
    case 'PluginCall':
      return compilePluginCall(node, scope);
    case 'Not': {
      const target = compileTest(node.target, scope);
      return (frame) => !isTruthy(target(frame));
    }
    case 'Neg':
    case 'Pos':
      return compileSign(node, scope);
    case 'And':
    case 'Or':
      return compileLogic(node, scope);
    case 'Pow':
      return compileArithmetic('**', node, scope);
    case 'Arithmetic':
      return compileArithmetic(node.operator, node, scope);
    case 'Compare':
      return compileComparison(node, scope);
    case 'InlineIf':
      return scope.conditionally(() => compileInlineIf(node, scope));
    case 'Capture': {
      const body = compileInnerBody('capture', node.body, scope);
      return (frame) => frame.render.capture((output) => body(frame, output));
    }
  }
}

function compileLiteral(node: ExpressionOf<'Literal' | 'TemplateData'>, { unit }: LexicalScope): Evaluate {
  const { value } = node;
  const { embedding } = unit.environment;
  if (typeof value === 'string' && embedding.isTemplate(value)) {
    if (unit.isConditional) return ({ render }) => render.own(embedding.evaluate(value, render.context));
    if (!unit.consumed.has(node)) unit.embedded.add(value);
  }
  return () => value;
}

function compileList(nodes: readonly Expression[], scope: LexicalScope): (...args: Parameters<Evaluate>) => Value[] {
  const members = nodes.map((node) => compileOperand(node, scope));
  return (frame) => members.map((member) => member(frame));
}

function compileDict(node: ExpressionOf<'Dict'>, scope: LexicalScope): Evaluate {
  const pairs = node.pairs.map(([key, value]) => ({
    key: compileExpression(key, scope),
    value: compileOperand(value, scope),
  }));
  return (frame) => {
    const dict = new Dict();
    for (const { key, value } of pairs) dict.set(key(frame), value(frame));
    return dict;
  };
}

function compileConcat(nodes: readonly Expression[], scope: LexicalScope): Evaluate {
  const operands = compileList(nodes, scope);
  return (frame) => {
    let text = '';
    for (const operand of operands(frame)) {
      text += toText(operand);
      checkLimit('textLength', text.length);
    }
    return text;
  };
}

function compileInlineIf(node: ExpressionOf<'InlineIf'>, scope: LexicalScope): Evaluate {
  const test = compileTest(node.test, scope);
  const body = compileOperand(node.body, scope);
  const otherwise: Evaluate = node.otherwise ? compileOperand(node.otherwise, scope) : () => NO_ELSE;
  return (frame) => (isTruthy(test(frame)) ? body(frame) : otherwise(frame));
}
