import { Dict } from '../../python/dict.js';
import { typeError } from '../../python/errors.js';
import { refuseFaultyMembers } from '../../python/faulty-members.js';
import { getAttribute } from '../../python/methods/index.js';
import { getItem, getSlice } from '../../python/subscript.js';
import { Undefined, type Value } from '../../python/values.js';
import { isMutator } from '../runtime/ownership.js';
import { type Evaluate, type Frame, NeedsOwnership } from '../runtime/render.js';
import { NO_ELSE, undefinedMember } from '../runtime/undefined.js';
import type { Expression, ExpressionOf } from '../syntax/tree.js';
import { compileExpression } from './expressions.js';
import type { LexicalScope } from './lexical-scope.js';

/** `a.b.c`, if the expression is no more than that. */
export function pathOf(node: Expression): string | undefined {
  if (node.typename === 'Symbol') return node.value;
  const owner = node.typename === 'Attribute' ? pathOf(node.target) : undefined;
  return owner && node.typename === 'Attribute' ? `${owner}.${node.name}` : undefined;
}

function attributeOf(container: Value, name: string, { render }: Frame): Value | undefined {
  const attribute = getAttribute(container, name);
  if (isMutator(attribute)) {
    if (!render.ownership) throw new NeedsOwnership('a list or dictionary may be changed');
    render.ownership.adopt(attribute);
  }
  return attribute;
}

function compileMissing(
  node: ExpressionOf<'Attribute' | 'Item'>,
  { unit }: LexicalScope,
): (container: Value, key: Value) => Value {
  const [owner, source] = [pathOf(node.target), unit.sourceOf(node)];
  return (container, key) => {
    if (container === NO_ELSE) throw typeError("an inline 'if' with no 'else' was false, and so has no members");
    return undefinedMember(container, key, owner, source);
  };
}

/** `a.b` tries the attribute first, and then the item. */
export function compileAttribute(node: ExpressionOf<'Attribute'>, scope: LexicalScope): Evaluate {
  const { name } = node;
  const target = compileExpression(node.target, scope);
  const missing = compileMissing(node, scope);
  const isDictMethod = getAttribute(new Dict(), name) !== undefined;
  return (frame) => {
    const container = target(frame);
    let member: Value | undefined;
    if (container instanceof Dict && !isDictMethod) member = container.get(name);
    else if (container instanceof Undefined) member = container;
    else member = attributeOf(container, name, frame);
    return frame.render.fetched(member === undefined ? missing(container, name) : member);
  };
}

/** `a[b]` tries the item first, and then the attribute. */
export function compileItem(node: ExpressionOf<'Item'>, scope: LexicalScope): Evaluate {
  const target = compileExpression(node.target, scope);
  const index = compileExpression(node.key, scope);
  const missing = compileMissing(node, scope);
  return (frame) => {
    const container = target(frame);
    const key = index(frame);
    if (container instanceof Undefined) return frame.render.fetched(container);
    let member = getItem(container, key);
    if (member === undefined && typeof key === 'string') member = attributeOf(container, key, frame);
    if (member !== undefined) return frame.render.fetched(member);
    refuseFaultyMembers(key);
    return frame.render.fetched(missing(container, key));
  };
}

export function compileSlice(node: ExpressionOf<'Slice'>, scope: LexicalScope): Evaluate {
  const target = compileExpression(node.target, scope);
  const [start, stop, step] = node.bounds.map((bound) => compileExpression(bound, scope)) as [
    Evaluate,
    Evaluate,
    Evaluate,
  ];
  return (frame) => {
    const container = target(frame);
    const bounds = [start(frame), stop(frame), step(frame)] as const;
    if (container instanceof Undefined) return container;
    const slice = getSlice(container, ...bounds);
    return frame.render.ownership?.owns(container) ? frame.render.own(slice) : slice;
  };
}
