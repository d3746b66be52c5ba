import { typeError, valueError } from '../../python/errors.js';
import { iterate } from '../../python/protocols.js';
import { defined, type Value } from '../../python/values.js';
import { Hole } from '../preview/hole.js';
import { Namespace } from '../runtime/objects.js';
import type { Frame } from '../runtime/render.js';
import type { Target } from '../syntax/tree.js';
import type { LexicalScope } from './lexical-scope.js';

export type Assign = (frame: Frame, value: Value) => void;

/** @param exported Whether a template that imports this one gets the name. */
export function compileNameAssignment(name: string, scope: LexicalScope, exported = true): Assign {
  const slot = scope.slotOf(name);
  if (scope.kind !== 'template') {
    return (frame, value) => {
      frame.slots[slot] = value;
    };
  }
  return (frame, value) => {
    frame.slots[slot] = value;
    frame.page.assign(name, value, exported);
  };
}

export function compileAssignment(target: Target, scope: LexicalScope): Assign {
  if (target.typename === 'Symbol') {
    if (target.value === 'loop' && scope.beyond('function', 'with', 'capture').kind === 'loop') {
      scope.unit.fail(target, "'loop' cannot be assigned to inside a loop");
    }
    return compileNameAssignment(target.value, scope);
  }
  if (target.typename === 'NamespaceField') {
    const read = scope.reader(target.namespace);
    return (frame, value) => {
      const namespace = read(frame);
      const { previewing } = frame.render;
      if (namespace instanceof Hole) return;
      if (!(namespace instanceof Namespace)) {
        throw typeError(`'${target.namespace.value}' is not a namespace(), so its '${target.name}' cannot be set`);
      }
      if (previewing) previewing.setField(namespace, target.name, value);
      else namespace.fields.set(target.name, value);
    };
  }
  const assigns = target.children.map((child) => compileAssignment(child, scope));
  return (frame, value) => {
    const found =
      frame.render.previewing?.membersOf(value, { source: scope.unit.sourceOf(target), steers: true }) ??
      iterate(defined(value));
    const members = found instanceof Hole ? assigns.map(() => found) : found;
    if (members.length !== assigns.length)
      throw valueError(`cannot unpack ${members.length} values into ${assigns.length} names`);
    for (let index = 0; index < assigns.length; index++) (assigns[index] as Assign)(frame, members[index] as Value);
  };
}
