import { isTruthy } from '../../python/protocols.js';
import type { Value } from '../../python/values.js';
import { compileExpression } from '../compile/expressions.js';
import type { LexicalScope } from '../compile/lexical-scope.js';
import { compileLoopParts, runTurns } from '../compile/loops.js';
import { pathOf } from '../compile/members.js';
import { Loop } from '../runtime/loop.js';
import type { Output } from '../runtime/output.js';
import type { Execute, Frame, Jump } from '../runtime/render.js';
import type { StatementOf } from '../syntax/tree.js';
import { UncertainBodies } from './branches.js';
import { hold, previewingOf } from './expressions.js';
import { Hole } from './hole.js';
import { lazyPairsOf } from './pairs.js';
import type { PreviewOutput } from './preview-output.js';
export function compilePreviewedFor(node: StatementOf<'For'>, scope: LexicalScope): Execute {
  const { unit } = scope;
  const { tags = [], test } = node;
  compileExpression(node.source, scope);
  const parts = compileLoopParts(node, scope);

  function accepts(frame: Frame, member: Value): Value {
    if (!test) return true;
    parts.bindForTest(frame, member);
    return hold(test, frame, unit, { steers: true }, isTruthy);
  }

  /** @returns A hole where it turns out that the turns are not known after all. */
  function runKnown(frame: Frame, output: Output, members: Value[]): Hole | Jump {
    const previewing = previewingOf(frame);
    const [own, outerJump] = [previewing.newOutput(frame.render), previewing.uncertainJump];
    let obstacle: Hole | undefined;
    const isAccepted = (member: Value): boolean => {
      const accepted = accepts(frame, member);
      if (accepted instanceof Hole) obstacle ??= accepted;
      return accepted === true;
    };
    previewing.uncertainJump = undefined;
    const hasRun = runTurns(parts, frame, own, new Loop(members, test && isAccepted, 0, undefined), () => {
      obstacle ??= previewing.uncertainJump;
      return obstacle === undefined;
    });
    obstacle ??= previewing.uncertainJump;
    previewing.uncertainJump = outerJump;
    if (obstacle) {
      previewing.gaps.operands.add({ name: pathOf(node.source), value: members, isSecret: false });
      return obstacle;
    }
    own.moveTo(output as PreviewOutput);
    return hasRun ? undefined : parts.otherwise(frame, output);
  }

  function runUnknown(frame: Frame, output: Output, cause: Hole): void {
    const previewing = previewingOf(frame);
    const turn: Execute = (_, own) => {
      const outerJump = previewing.uncertainJump;
      accepts(frame, cause);
      parts.turn(frame, own, cause, cause);
      previewing.uncertainJump = outerJump;
      return undefined;
    };
    const walkTurn = (): UncertainBodies => {
      const walked = new UncertainBodies(frame, cause);
      walked.walk(node.body, tags[0] as string, turn);
      return walked;
    };
    const spoiledBefore = previewing.spoiled.count;
    let bodies = walkTurn();
    // A turn reads what the one before it changed.
    if (previewing.spoiled.count > spoiledBefore) bodies = walkTurn();
    if (tags.length > 2) bodies.walk(node.otherwise, tags[1] as string, parts.otherwise);
    bodies.join(tags.at(-1) as string, output);
  }

  return (frame, output) => {
    const held = hold(node.source, frame, unit, { steers: true });
    const source = (held instanceof Hole && lazyPairsOf(node, frame, unit)) || held;
    const members = previewingOf(frame).membersOf(source, { source: unit.sourceOf(node), steers: true });
    const outcome = members instanceof Hole ? members : runKnown(frame, output, members);
    return outcome instanceof Hole ? void runUnknown(frame, output, outcome.opaque) : outcome;
  };
}
