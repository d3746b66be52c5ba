import { VarforgeError } from '../../diagnostics/errors.js';
import { Computed, isConstant } from '../../eval/cells.js';
import type { Tier } from '../../eval/layers.js';
import { Layer, type Table } from '../../eval/layers.js';
import type { Place } from '../../eval/resolver.js';
import type { Scope } from '../../eval/scope.js';
import type { AnsibleConfig } from '../../formats/ansible-config.js';
import { settingValue } from '../../formats/options.js';
import { isUnresolved } from '../../formats/setting-paths.js';
import { writtenText } from '../../formats/source-values.js';
import { ScopeView } from '../../hosts/hostvars.js';
import type { Definition } from '../../project/definitions.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { Draft } from '../draft.js';
import type { Target } from '../payload.js';
import { settingOf } from './keywords.js';
import { connectionFor } from './target.js';

/** What a task's own variables are made from. It is filled in as the task is evaluated. */
export interface TaskView {
  draft: Draft | undefined;
  delegate: { readonly name: string; readonly scope: Scope } | undefined;
}

type Recipe = (draft: Draft, view: TaskView) => Value | undefined;

export function withoutDefaults({ task }: Draft, scope: Scope): Draft {
  return new Draft(
    task,
    scope.without((tier) => tier instanceof Layer && tier.table instanceof TaskTable),
  );
}

function connectionOf(draft: Draft, { delegate }: TaskView): Target['connection'] {
  const scope = delegate?.scope ?? draft.scope;
  const own = withoutDefaults(draft, draft.scope);
  return connectionFor(
    own,
    delegate ? withoutDefaults(draft, scope).scope : own.scope,
    delegate?.name ?? scope.place.host ?? '',
  );
}

function ownAddress({ host, inventory }: Place): string | undefined {
  return host !== undefined && inventory.host(host)?.implicit ? '127.0.0.1' : host;
}

const address: Recipe = (draft, view) =>
  connectionOf(draft, view).address ?? view.delegate?.name ?? ownAddress(draft.scope.place);
const user: Recipe = (draft, view) => {
  const { type, user: remote } = connectionOf(draft, view);
  const named = type === 'local' ? settingOf(withoutDefaults(draft, draft.scope), 'remote_user') : remote;
  // The text that is inherited after `omit` is evaluated once it is a variable (omitted-remote-user).
  const inherited = draft.task.inherited.settings.get('remote_user') ?? [];
  const isOmitted = inherited.some(({ value }) => !isConstant(value) && writtenText(value) === named);
  if (!isOmitted && (named !== undefined || type !== 'local')) return named;
  return draft.scope.place.session.project.config.get('DEFAULT_REMOTE_USER') ?? undefined;
};

/** The first of the target's variables that is defined, or else the setting (connection-variables-from-settings). */
function either(
  names: readonly string[],
  configured: (config: AnsibleConfig) => Value | undefined,
): Record<string, Recipe> {
  const recipe: Recipe = (draft, { delegate }) => {
    const { scope } = withoutDefaults(draft, delegate?.scope ?? draft.scope);
    const slot = names.map((name) => scope.slot(name)).find((found) => found !== undefined);
    return slot === undefined ? (configured(scope.place.session.project.config) ?? undefined) : new Computed(slot);
  };
  return Object.fromEntries(names.map((name) => [name, recipe]));
}

function keyFile(config: AnsibleConfig): Value {
  const path = config.get('DEFAULT_PRIVATE_KEY_FILE');
  if (path === null || !isUnresolved(path)) return path;
  const hint = "Give HOME, and any variable that the path names, in the request's `env`.";
  throw new VarforgeError('unsupported', 'private_key_file depends on the user who runs Ansible', { hint });
}

/** Ansible gives a running task these where nothing else defines them. */
const RECIPES = new Map<string, Recipe>(
  Object.entries({
    ansible_connection: (draft, view) => connectionOf(draft, view).type,
    ansible_host: address,
    ansible_ssh_host: address,
    ansible_user: user,
    ansible_ssh_user: user,
    ...either(['ansible_ssh_port', 'ansible_port'], (config) => settingValue(config.get('DEFAULT_REMOTE_PORT'))),
    ...either(['ansible_ssh_timeout', 'ansible_timeout'], (config) => BigInt(config.get('DEFAULT_TIMEOUT'))),
    ...either(['ansible_ssh_pipelining', 'ansible_pipelining'], (config) => config.get('ANSIBLE_PIPELINING')),
    ...either(['ansible_ssh_private_key_file', 'ansible_private_key_file'], keyFile),
    ...either(['ansible_ssh_pass', 'ansible_password'], () => undefined),
    ...either(['ansible_shell_executable'], (config) => config.get('DEFAULT_EXECUTABLE')),
    ...either(
      ['ansible_module_compression'],
      (config) => config.raw('defaults', 'module_compression') ?? 'ZIP_DEFLATED',
    ),
    ansible_delegated_vars: (_, { delegate }) =>
      delegate && new Computed(new Dict([[delegate.name, new ScopeView(delegate.scope)]])),
  } satisfies Record<string, Recipe>),
);

export function taskVariables(view: TaskView): Tier {
  return Layer.inert('fallback', new TaskTable(view));
}

class TaskTable implements Table {
  constructor(private readonly view: TaskView) {}

  get(name: string): Definition | undefined {
    const { draft } = this.view;
    const raw = draft && RECIPES.get(name)?.(draft, this.view);
    return raw === undefined ? undefined : { raw };
  }

  keys(): string[] {
    return [];
  }
}
