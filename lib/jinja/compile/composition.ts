import { valueError } from '../../python/errors.js';
import { iterate } from '../../python/protocols.js';
import { toText } from '../../python/text.js';
import { defined, Undefined, type Value } from '../../python/values.js';
import { BlockReference } from '../runtime/blocks.js';
import { isMissing } from '../runtime/failures.js';
import { TemplateModule } from '../runtime/objects.js';
import type { Output } from '../runtime/output.js';
import { type Execute, Frame, Page } from '../runtime/render.js';
import type { Expression, StatementOf } from '../syntax/tree.js';
import type { Template } from '../template.js';
import { compileNameAssignment } from './assignment.js';
import { compileExpression } from './expressions.js';
import { LexicalScope } from './lexical-scope.js';
import { compileBody } from './statements.js';

interface Inclusion {
  readonly template: Expression;
  readonly withContext: boolean | null;
}

function requireTemplate({ render }: Frame, name: Value): Template {
  const template = render.loader.find(toText(name));
  if (!template) throw render.loader.notFound([toText(name)]);
  return template;
}

function pageFor({ withContext }: Inclusion, scope: LexicalScope, frame: Frame): Page {
  return withContext ? frame.page.withLocals(scope.locals(frame)) : new Page(frame.render, false);
}

export function compileInclude(node: StatementOf<'Include'>, scope: LexicalScope): Execute {
  const choices = compileExpression(node.template, scope);
  return (frame, output) => {
    const written = defined(choices(frame)) ?? [];
    const names = (typeof written === 'string' ? [written] : iterate(written))
      .filter((name) => !isMissing(name))
      .map(toText);
    for (const name of names) {
      const template = frame.render.loader.find(name);
      if (template) return void template.write(pageFor(node, scope, frame), output);
    }
    if (!node.ignoreMissing) throw frame.render.loader.notFound(names);
    return undefined;
  };
}

function compileModule(node: Inclusion, scope: LexicalScope): (frame: Frame) => TemplateModule {
  const name = compileExpression(node.template, scope);
  return (frame) => {
    const page = pageFor(node, scope, frame);
    const output = frame.render.newOutput();
    requireTemplate(frame, name(frame)).write(page, output);
    const exports = new Map([...(page.assigned ?? [])].filter(([assigned]) => page.exported?.has(assigned)));
    return new TemplateModule(exports, () => output.result(frame.render.environment));
  };
}

export function compileImport(node: StatementOf<'Import'>, scope: LexicalScope): Execute {
  const load = compileModule(node, scope);
  if (node.target.typename !== 'Symbol') return scope.unit.fail(node, "expected a name after 'as'");
  const assign = compileNameAssignment(node.target.value, scope, false);
  return (frame) => void assign(frame, load(frame));
}

export function compileFromImport(node: StatementOf<'FromImport'>, scope: LexicalScope): Execute {
  const load = compileModule(node, scope);
  const imports = node.names.map(({ name, alias }) => ({ name, assign: compileNameAssignment(alias, scope, false) }));
  return (frame) => {
    const module = load(frame);
    for (const { name, assign } of imports) {
      const value = module.attribute(name);
      assign(frame, value === undefined ? Undefined.because(`the imported template does not define '${name}'`) : value);
    }
    return undefined;
  };
}

export function compileExtends(node: StatementOf<'Extends'>, scope: LexicalScope): Execute {
  if (scope.kind !== 'template') scope.unit.fail(node, "'extends' cannot stand inside a loop, block or macro");
  scope.unit.mayExtend = true;
  const name = compileExpression(node.template, scope);
  return (frame) => {
    const { page } = frame;
    if (page.parent) throw valueError('a template can extend only one other');
    page.parent = requireTemplate(frame, name(frame));
    page.addBlocks(page.parent.blocks);
    return undefined;
  };
}

function defineBlock(node: StatementOf<'Block'>, { unit }: LexicalScope): void {
  const { name } = node;
  const scope = new LexicalScope(unit, 'block');
  const superSlot = scope.slotOf('super');
  const body = scope.complete(() => compileBody(node.body, scope));
  if (unit.blocks.has(name)) unit.fail(node, `the block '${name}' is defined twice`);
  unit.blocks.set(name, {
    write(page: Page, level: number, output: Output): void {
      const frame = new Frame(page);
      frame.slots[superSlot] = BlockReference.parent(page, name, level);
      body(frame, output);
    },
  });
}

export function compileBlock(node: StatementOf<'Block'>, scope: LexicalScope): Execute {
  const { name, scoped, required } = node;
  defineBlock(node, scope);
  if (scoped) scope.readImplicit('loop');
  return (frame, output) => {
    const { parent, blocks } = frame.page;
    if (parent && scope.kind === 'template') return undefined;
    if (required && blocks?.get(name)?.length === 1)
      throw valueError(`no template defines the required block '${name}'`);
    const page = scoped ? Object.assign(frame.page.withLocals(scope.locals(frame)), { blocks }) : frame.page;
    return void BlockReference.find(page, name, 0)?.write(output);
  };
}
