import type { Source } from '../../diagnostics/diagnostic.js';
import type { Need } from '../../diagnostics/unknown.js';
import type { Dict } from '../../python/dict.js';
import type { Action } from './action.js';
import type { Inherited } from './inheritance.js';
import type { Role } from './role.js';
import type { Written } from './shapes.js';

export interface Loop {
  /** The lookup that a `with_*` keyword names; `undefined` for `loop`. */
  readonly lookup: string | undefined;
  readonly terms: Written;
  readonly control: Dict;
}

export interface Task {
  readonly kind: 'task';
  /** The task's first line. */
  readonly source: Source;
  /** The task as written, for the keywords that nothing inherits. */
  readonly mapping: Dict;
  readonly action: Action;
  readonly loop: Loop | undefined;
  readonly register: string | undefined;
  /** With the task's own keywords. */
  readonly inherited: Inherited;
  /** Without them: a dynamic include does not pass its keywords on. */
  readonly surroundings: Inherited;
  /** Set where it stands for the tasks of a role or file that cannot be read. */
  readonly unopened?: readonly Need[];
}

export interface Block {
  readonly kind: 'block';
  readonly tasks: readonly Node[];
  readonly rescue: readonly Node[];
  readonly always: readonly Node[];
  readonly isImport?: boolean;
}

/** A role's own tasks. Those of its dependencies come before it. */
export interface RoleBody {
  readonly kind: 'role';
  readonly role: Role;
  readonly tasks: readonly Node[];
}

/** Imports are already expanded. Includes are tasks. */
export type Node = Task | Block | RoleBody;

export function sequence(tasks: readonly Node[]): Block {
  return { kind: 'block', tasks, rescue: [], always: [], isImport: true };
}

/** The tasks that run if nothing fails, leaving out `rescue` and `always`. */
export function mainTasks(nodes: readonly Node[]): Task[] {
  return nodes.flatMap((node) => (node.kind === 'task' ? node : mainTasks(node.tasks)));
}
