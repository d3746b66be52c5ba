import { UnknownValue } from '../../diagnostics/unknown.js';
import { Computed } from '../../eval/cells.js';
import { recipes } from '../../eval/layers.js';
import type { Session } from '../../eval/session.js';
import { Dict } from '../../python/dict.js';
import { OnDemand } from '../../python/lazy.js';
import type { Value } from '../../python/values.js';
import type { Fleet } from '../fleet.js';

/** The release whose behaviour Varforge has. */
const ANSIBLE_VERSION = Dict.of({ string: '2.20.3', full: '2.20.3', major: 2n, minor: 20n, revision: 3n });

const NAME = 'ansible_playbook_python';

/** It is defined, unlike an `Unknown`, but cannot be read. */
export const UNANSWERED_PYTHON = new Computed(
  new OnDemand(() => {
    throw new UnknownValue([{ kind: 'lookup', name: NAME, key: NAME }]);
  }),
);

/** The Python that runs Ansible, which only the caller knows. */
export function controllerPython({ answers }: Session): Value {
  return answers.get(NAME) ?? UNANSWERED_PYTHON;
}

/** The magic variables that are the same in every play. */
export const RUN_MAGIC = recipes<Fleet>({
  playbook_dir: (fleet) => fleet.playbookFolder,
  ansible_playbook_python: ({ session }) => controllerPython(session),
  ansible_config_file: ({ session }) => session.project.config.path ?? null,
  groups: (fleet) => fleet.groups(),
  ansible_version: () => ANSIBLE_VERSION,
  ansible_check_mode: () => false,
  ansible_diff_mode: ({ session }) => session.project.config.get('DIFF_ALWAYS'),
  ansible_forks: ({ session }) => BigInt(session.project.config.get('DEFAULT_FORKS')),
  ansible_inventory_sources: ({ inventory }) => [...inventory.sources],
  ansible_skip_tags: ({ options }) => [...options.skipTags],
  ansible_limit: ({ options }) => options.limit,
  ansible_run_tags: ({ options }) => [...options.tags],
  ansible_verbosity: ({ session }) => BigInt(session.project.config.get('DEFAULT_VERBOSITY')),
});
