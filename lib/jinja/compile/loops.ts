import { nested, spend } from '../../diagnostics/budget.js';
import { Dict } from '../../python/dict.js';
import { valueError } from '../../python/errors.js';
import { isTruthy, iterate } from '../../python/protocols.js';
import { defined, type Value } from '../../python/values.js';
import { Loop } from '../runtime/loop.js';
import type { Output } from '../runtime/output.js';
import { type Execute, Frame, type Jump } from '../runtime/render.js';
import type { StatementOf } from '../syntax/tree.js';
import { compileAssignment } from './assignment.js';
import { compileExpression } from './expressions.js';
import type { LexicalScope } from './lexical-scope.js';
import { compileBody, compileInnerBody } from './statements.js';

type Recurse = (members: Value) => Value;
type RunLoop = (frame: Frame, output: Output, source: Value, depth: number, recurse?: Recurse) => Jump;

export function compileFor(node: StatementOf<'For'>, scope: LexicalScope): Execute {
  const source = compileExpression(node.source, scope);
  if (!node.recursive) {
    const run = compileTurns(node, scope);
    return (frame, output) => run(frame, output, source(frame), 0);
  }
  const turns = scope.inner('function', (inner) => compileTurns(node, inner));
  function runLevel(frame: Frame, members: Value, depth: number): Value {
    const recurse: Recurse = (children) => nested(() => runLevel(frame, children, depth + 1));
    return frame.render.capture((output) =>
      turns.compiled(new Frame(frame.page, frame), output, members, depth, recurse),
    );
  }
  return (frame, output) => {
    const value = runLevel(frame, source(frame), 0);
    // After `extends`, only the parent writes to the page.
    if (!frame.page.parent || scope.beyond('loop', 'with').kind !== 'template') output.write(value);
    return undefined;
  };
}

function compileTurns(node: StatementOf<'For'>, scope: LexicalScope): RunLoop {
  const { target, test } = node;
  const filter =
    test &&
    scope.inner('with', (inner) => {
      const assign = compileAssignment(target, inner);
      const condition = compileExpression(test, inner);
      return (frame: Frame, member: Value): boolean => {
        spend(1);
        assign(frame, member);
        return isTruthy(condition(frame));
      };
    });
  const turn = scope.inner(
    'loop',
    (inner) => {
      const assign = compileAssignment(target, inner);
      const body = compileBody(node.body, inner);
      const loopSlot = inner.slotOf('loop');
      if (node.recursive) inner.readImplicit('loop');
      return (frame: Frame, output: Output, member: Value, loop: Loop): Jump => {
        spend(1);
        inner.clear(frame);
        // An included template sees `loop` only if the body itself reads it.
        if (inner.implicitReads.size > 0) frame.slots[loopSlot] = loop;
        assign(frame, member);
        return body(frame, output);
      };
    },
    ['loop'],
  );
  const otherwise = compileInnerBody('with', node.otherwise, scope);

  return (frame, output, source, depth, recurse) => {
    const members = iterate(defined(source));
    const loop = new Loop(members, filter && ((member) => filter.compiled(frame, member)), depth, recurse);
    let finishedTurn = false;
    for (let member = loop.advance(); member !== undefined; member = loop.advance()) {
      const jump = turn.compiled(frame, output, member, loop);
      if (jump === 'Break') break;
      // To Jinja's `else`, a turn that `continue` cuts short never happened.
      finishedTurn ||= jump === undefined;
      if (frame.render.ownership && source instanceof Dict && source.size !== members.length) {
        throw valueError('a dictionary changed size during a loop over it');
      }
    }
    return finishedTurn ? undefined : otherwise(frame, output);
  };
}
