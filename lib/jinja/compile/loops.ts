import { nested, spend } from '../../diagnostics/budget.js';
import { Dict } from '../../python/dict.js';
import { valueError } from '../../python/errors.js';
import { isTruthy, iterate } from '../../python/protocols.js';
import { defined, type Value } from '../../python/values.js';
import { Loop } from '../runtime/loop.js';
import type { Output } from '../runtime/output.js';
import type { Evaluate } from '../runtime/render.js';
import { type Execute, Frame, type Jump } from '../runtime/render.js';
import type { StatementOf } from '../syntax/tree.js';
import { compileAssignment } from './assignment.js';
import { compileExpression } from './expressions.js';
import type { LexicalScope } from './lexical-scope.js';
import { compileTest } from './logic.js';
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

/** The bodies of a loop. They are compiled once the body around them is finished. */
export interface LoopParts {
  /** Gives the loop's `if` a member to judge. */
  bindForTest(frame: Frame, member: Value): void;
  readonly test: Evaluate;
  turn(frame: Frame, output: Output, member: Value, loop: Value): Jump;
  readonly otherwise: Execute;
}

export function compileLoopParts(node: StatementOf<'For'>, scope: LexicalScope): LoopParts {
  const { target, test } = node;
  const filter =
    test &&
    scope.inner('with', (inner) => ({ assign: compileAssignment(target, inner), holds: compileTest(test, inner) }));
  const turn = scope.inner(
    'loop',
    (inner): LoopParts['turn'] => {
      const assign = compileAssignment(target, inner);
      const body = compileBody(node.body, inner);
      const loopSlot = inner.slotOf('loop');
      if (node.recursive) inner.readImplicit('loop');
      return (frame, output, member, loop) => {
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
  return {
    bindForTest(frame: Frame, member: Value): void {
      spend(1);
      filter?.compiled.assign(frame, member);
    },
    test: (frame) => !filter || filter.compiled.holds(frame),
    turn: (frame, output, member, loop) => turn.compiled(frame, output, member, loop),
    otherwise: compileInnerBody('with', node.otherwise, scope),
  };
}

/**
 * @param goesOn Asked after each turn.
 * @returns Whether any turn ran to its end. To Jinja's `else`, one that `continue` cuts short never happened.
 */
export function runTurns(
  { turn }: LoopParts,
  frame: Frame,
  output: Output,
  loop: Loop,
  goesOn: () => boolean,
): boolean {
  let finishedTurn = false;
  for (let member = loop.advance(); member !== undefined; member = loop.advance()) {
    const jump = turn(frame, output, member, loop);
    if (jump === 'Break') break;
    finishedTurn ||= jump === undefined;
    if (!goesOn()) break;
  }
  return finishedTurn;
}

function compileTurns(node: StatementOf<'For'>, scope: LexicalScope): RunLoop {
  const parts = compileLoopParts(node, scope);
  return (frame, output, source, depth, recurse) => {
    const members = iterate(frame.render.fetchedMembers(defined(source)));
    const accepts = (member: Value): boolean => {
      parts.bindForTest(frame, member);
      return isTruthy(parts.test(frame));
    };
    const keepsItsSize = (): boolean => {
      if (!frame.render.ownership || !(source instanceof Dict) || source.size === members.length) return true;
      throw valueError('a dictionary changed size during a loop over it');
    };
    const loop = new Loop(members, node.test && accepts, depth, recurse);
    return runTurns(parts, frame, output, loop, keepsItsSize) ? undefined : parts.otherwise(frame, output);
  };
}
