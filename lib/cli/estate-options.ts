import type { Command } from 'commander';
import { VarforgeError } from '../diagnostics/errors.js';
import { pathInProject } from './named-files.js';

export interface EstateOptions {
  project: string;
  all?: boolean;
}

export function withEstate(command: Command): Command {
  return command.option('--all', 'the targets of varforge.yml, or else every playbook of the repo');
}

/** The request's fields for the playbooks that were typed, or for `--all`. */
export function estateFields(playbooks: readonly string[], { project, all }: EstateOptions): Record<string, unknown> {
  if (all && playbooks.length > 0)
    throw new VarforgeError('bad-request', '--all finds the playbooks, so none can be named with it');
  return { all, playbooks: playbooks.length > 0 ? playbooks.map((name) => pathInProject(name, project)) : undefined };
}
