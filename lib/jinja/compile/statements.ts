import { VarforgeError } from '../../diagnostics/errors.js';
import { unsupported } from '../../python/errors.js';
import { isTruthy } from '../../python/protocols.js';
import { Undefined, type Value } from '../../python/values.js';
import { compileStored } from '../preview/expressions.js';
import { compilePreviewed, compilePreviewedWrite } from '../preview/statements.js';
import { isMissing } from '../runtime/failures.js';
import type { Evaluate, Execute } from '../runtime/render.js';
import type { Body, Expression, Statement, StatementOf } from '../syntax/tree.js';
import { compileAssignment, compileNameAssignment } from './assignment.js';
import { compileCall } from './calls.js';
import { compileBlock, compileExtends, compileFromImport, compileImport, compileInclude } from './composition.js';
import { compileExpression } from './expressions.js';
import type { LexicalScope, ScopeKind } from './lexical-scope.js';
import { compileTest } from './logic.js';
import { compileFor } from './loops.js';
import { compileMacro } from './macros.js';

const NOTHING: Execute = () => undefined;

export function compileBody(body: Body, scope: LexicalScope): Execute {
  return inSequence(
    body.map((node) =>
      located(node, scope, (scope.unit.previewed && compilePreviewed(node, scope)) || compileStatement(node, scope)),
    ),
  );
}

export function compileInnerBody(kind: ScopeKind, body: Body, scope: LexicalScope): Execute {
  if (body.length === 0) return NOTHING;
  const pending = scope.inner(kind, (inner) => ({ inner, run: compileBody(body, inner) }));
  return (frame, output) => {
    pending.compiled.inner.clear(frame);
    return pending.compiled.run(frame, output);
  };
}

function inSequence(steps: readonly Execute[]): Execute {
  if (steps.length <= 1) return steps[0] ?? NOTHING;
  return (frame, output) => {
    for (const step of steps) {
      const jump = step(frame, output);
      if (jump) return jump;
    }
    return undefined;
  };
}

/** In a template file, gives the node's line to a fault that has none. */
function located<Run extends Execute | Evaluate>(node: Statement | Expression, scope: LexicalScope, run: Run): Run {
  const source = scope.unit.sourceOf(node);
  if (source === undefined || (node.typename === 'Output' && node.children[0]?.typename === 'TemplateData')) return run;
  return ((frame, output): unknown => {
    try {
      return run(frame, output);
    } catch (error) {
      throw error instanceof VarforgeError ? error.locatedAt(source) : error;
    }
  }) as Execute as Run;
}

export function compileStatement(node: Statement, scope: LexicalScope): Execute {
  switch (node.typename) {
    case 'Output':
      return inSequence(node.children.map((child) => compileOutput(child, node.tags, scope)));
    case 'If':
      return scope.conditionally(() => compileIf(node, scope));
    case 'For':
      return compileFor(node, scope);
    case 'Break':
    case 'Continue':
      if (scope.beyond('with').kind !== 'loop')
        scope.unit.fail(node, `'${node.typename.toLowerCase()}' must stand in a loop`);
      return () => node.typename;
    case 'Do': {
      const value = compileStored(node.value, scope);
      return (frame) => void value(frame);
    }
    case 'Set': {
      const value = compileStored(node.value, scope);
      const assign = compileAssignment(node.target, scope);
      return (frame) => void assign(frame, value(frame));
    }
    case 'With':
      return compileWith(node, scope);
    case 'Macro': {
      const macro = compileMacro(node, scope);
      const assign = compileNameAssignment(node.name, scope);
      return (frame) => void assign(frame, macro(frame));
    }
    case 'CallBlock': {
      const call = compileCall(node.call, scope, compileMacro(node.caller, scope));
      return (frame, output) => void output.write(call(frame));
    }
    case 'Block':
      return compileBlock(node, scope);
    case 'Extends':
      return compileExtends(node, scope);
    case 'Include':
      return compileInclude(node, scope);
    case 'Import':
      return compileImport(node, scope);
    case 'FromImport':
      return compileFromImport(node, scope);
  }
}

function compileOutput(node: Expression, tags: Statement['tags'], scope: LexicalScope): Execute {
  const write = scope.unit.previewed && tags ? compilePreviewedWrite(node, tags, scope) : compileWrite(node, scope);
  // After `extends`, only the parent writes to the page.
  if (scope.beyond('loop', 'with').kind !== 'template' || !scope.unit.mayExtend) return write;
  return (frame, output) => {
    if (!frame.page.parent) return write(frame, output);
    // Jinja does write this one, from a body that it has left out.
    if (isFilterBlock(node))
      throw unsupported("a 'filter' section outside the blocks of a template that extends another");
    return undefined;
  };
}

function isFilterBlock(node: Expression): boolean {
  return 'input' in node ? isFilterBlock(node.input) : node.typename === 'Capture';
}

function compileWrite(node: Expression, scope: LexicalScope): Execute {
  if (node.typename === 'TemplateData') return (_frame, output) => void output.write(node.value);
  const evaluate = compileExpression(node, scope);
  const source = scope.unit.sourceOf(node);
  return (frame, output) => {
    const value = evaluate(frame);
    output.write(
      source !== undefined && isMissing(value)
        ? new Undefined(() => value.error.locatedAt(source))
        : frame.render.own(value),
    );
    return undefined;
  };
}

function compileIf(node: StatementOf<'If'>, scope: LexicalScope): Execute {
  const branches = node.branches.map(({ test, body }) => {
    const value = compileTest(test, scope);
    return {
      holds: located<Evaluate>(test, scope, (frame): Value => isTruthy(value(frame))),
      run: compileBody(body, scope),
    };
  });
  const otherwise = compileBody(node.otherwise, scope);
  return (frame, output) => {
    for (const { holds, run } of branches) if (holds(frame)) return run(frame, output);
    return otherwise(frame, output);
  };
}

function compileWith({ bindings, body }: StatementOf<'With'>, scope: LexicalScope): Execute {
  const values = bindings.map(([, value]) => compileStored(value, scope));
  const pending = scope.inner('with', (inner): Execute => {
    const assigns = bindings.map(([target]) => compileAssignment(target, inner));
    const run = compileBody(body, inner);
    return (frame, output) => {
      inner.clear(frame);
      for (const [index, assign] of assigns.entries()) assign(frame, (values[index] as Evaluate)(frame));
      return run(frame, output);
    };
  });
  return (frame, output) => pending.compiled(frame, output);
}
