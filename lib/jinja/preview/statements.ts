import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { defined } from '../../python/values.js';
import { compileNameAssignment } from '../compile/assignment.js';
import { compileExpression } from '../compile/expressions.js';
import type { LexicalScope } from '../compile/lexical-scope.js';
import { compileStatement } from '../compile/statements.js';
import type { Execute } from '../runtime/render.js';
import type { Expression, Statement } from '../syntax/tree.js';
import { compilePreviewedIf } from './branches.js';
import { hold, previewingOf } from './expressions.js';
import { Hole, HoledText } from './hole.js';
import { compilePreviewedFor } from './loops.js';
import type { PreviewOutput } from './preview-output.js';
/** A statement that leaves a hole where it cannot go on. `undefined` for those that hold their values and cannot fail. */
export function compilePreviewed(node: Statement, scope: LexicalScope): Execute | undefined {
  switch (node.typename) {
    case 'If':
      return scope.conditionally(() => compilePreviewedIf(node, scope));
    case 'For':
      return node.recursive ? guarded(node, scope, [node.source]) : compilePreviewedFor(node, scope);
    case 'Extends':
    case 'Include':
    case 'Import':
    case 'FromImport':
      return guarded(node, scope, [node.template]);
    case 'CallBlock':
    case 'Block':
      return guarded(node, scope, []);
    default:
      return undefined;
  }
}

export function compilePreviewedWrite(node: Expression, tags: readonly string[], scope: LexicalScope): Execute {
  const { unit } = scope;
  compileExpression(node, scope);
  const readWhole = (value: Value): Value => {
    unit.environment.outputText(defined(value));
    return value;
  };
  // What a macro or a `set` block writes may yet be given a default.
  const how = scope.beyond('loop', 'with').kind === 'template' ? {} : { undefinedIs: 'possible' as const };
  const capture = tags.length > 1 ? captureIn(node) : undefined;
  return (frame, output) => {
    const value = hold(node, frame, unit, how, readWhole);
    if (!(value instanceof Hole)) return void (output as PreviewOutput).write(frame.render.own(value), tags.join(''));
    const body = capture && previewingOf(frame).rehearse(tags, value, () => hold(capture, frame, unit, how));
    const filled = toText((body instanceof Hole ? body.preview : body) ?? '');
    // In a file, a list with holes would be printed with quotes that its members may not have.
    const shown = value.preview instanceof HoledText || !unit.source.path ? value : value.opaque;
    return void (output as PreviewOutput).write(shown, tags.join(filled));
  };
}

/** The body of a `filter` block. */
function captureIn(node: Expression): Expression {
  return node.typename === 'PluginCall' ? captureIn(node.input) : node;
}

function importedNames(node: Statement): string[] {
  if (node.typename === 'FromImport') return node.names.map(({ alias }) => alias);
  return node.typename === 'Import' && node.target.typename === 'Symbol' ? [node.target.value] : [];
}

/** The statement is one hole if it fails by itself. Those inside it leave holes of their own. */
function guarded(node: Statement, scope: LexicalScope, operands: readonly Expression[]): Execute {
  const { unit } = scope;
  const run = compileStatement(node, scope);
  const assigns = importedNames(node).map((name) => compileNameAssignment(name, scope, false));
  const how = { source: unit.sourceOf(node), steers: true };
  return (frame, output) => {
    const previewing = previewingOf(frame);
    const own = previewing.newOutput(frame.render);
    const outcome = previewing.attempt(() => run(frame, own), how);
    if (!(outcome instanceof Hole)) {
      own.moveTo(output as PreviewOutput);
      return outcome;
    }
    previewing.rehearse(node, outcome, () => operands.map((operand) => hold(operand, frame, unit, {})));
    // It has run with the secret in clear, and may have stored it anywhere.
    if (outcome.isSecret || node.typename === 'Extends') previewing.lost = outcome;
    for (const assign of assigns) assign(frame, outcome);
    if (assigns.length === 0) (output as PreviewOutput).write(outcome, (node.tags ?? []).join('...'));
    return undefined;
  };
}
