import type { Source } from '../../diagnostics/diagnostic.js';
import type { Need } from '../../diagnostics/unknown.js';
import type { LocatedDict } from '../../formats/source-values.js';
import type { ReadonlyDefinitions } from '../definitions.js';
import type { Inherited } from './inheritance.js';
import type { Node, Task } from './nodes.js';
import type { Role } from './role.js';

export interface PlayRole {
  readonly role: Role;
  /** Whether the rest of the play sees its defaults and variables. */
  readonly isPublic: boolean;
  /** Set where its include is deferred. */
  readonly needs?: readonly Need[] | undefined;
}

export interface Play {
  readonly source: Source;
  /** The play as written, for the keywords that tasks do not inherit. */
  readonly mapping: LocatedDict;
  /** Its `playbook_dir`. */
  readonly folder: string;
  /** Its `vars`, then those of the imports that led to it, then the answers to its prompts. */
  readonly variables: ReadonlyDefinitions[];
  readonly inherited: Inherited;
  /** Grows while a batch runs, as roles are included. */
  readonly roles: PlayRole[];
  /** Those that earlier batches included, by identity. */
  readonly formerRoles: Map<string, Role>;
  /** In running order, and grouped as written: of two equal names, the first in the last group is notified. */
  readonly handlers: Task[][];
  /** `pre_tasks`, then `roles` with `tasks`, then `post_tasks`. Handlers run after each. */
  readonly sections: (readonly Node[])[];
}
