import { UnknownValue } from '../../diagnostics/unknown.js';
import { attempt, isSetback } from '../../eval/attempt.js';
import { Computed } from '../../eval/cells.js';
import { asSecret, holdsSecret, withoutSecrets } from '../../eval/finalize.js';
import { Secret, Unknown, writtenText } from '../../formats/source-values.js';
import type { Host } from '../../project/inventory/index.js';
import { variablesIn } from '../../project/playbook/inheritance.js';
import { SETTING_TYPES, type SettingName } from '../../project/playbook/keywords.js';
import type { Task } from '../../project/playbook/nodes.js';
import { type Written, writtenList } from '../../project/playbook/shapes.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { Draft } from '../draft.js';
import { hasNoLog } from '../fields/no-log.js';
import type { Invocation } from '../invocation.js';
import type { Step } from '../run.js';
import { tagsOf } from './tags.js';

const LOOP_CONTROL = Dict.of({
  loop_var: 'item',
  index_var: null,
  label: null,
  pause: 0,
  extended: null,
  extended_allitems: true,
  break_when: [],
});

const HIDDEN_BY_NO_LOG = ['args', 'environment', 'loop', 'module_defaults', 'vars'];

function valuesOf(list: readonly Written[]): Value[] {
  return list.map(({ value }) => value);
}

function textsOf(list: readonly Written[]): Value[] {
  return valuesOf(list).map((value) => writtenText(value) ?? value);
}

function settingsOf({ task: { inherited }, run }: Step): Dict {
  const { config } = run.fleet.session.project;
  const defaults: Partial<Record<SettingName, Value>> = {
    any_errors_fatal: config.get('ANY_ERRORS_FATAL'),
    async: 0n,
    become: config.get('DEFAULT_BECOME'),
    become_method: config.get('DEFAULT_BECOME_METHOD'),
    check_mode: false,
    connection: config.get('DEFAULT_TRANSPORT'),
    delay: 5,
    diff: config.get('DIFF_ALWAYS'),
    no_log: config.get('DEFAULT_NO_LOG'),
    poll: BigInt(config.get('DEFAULT_POLL_INTERVAL')),
    remote_user: config.get('DEFAULT_REMOTE_USER'),
    throttle: 0n,
    timeout: BigInt(config.get('TASK_TIMEOUT')),
  };
  const names = Object.keys(SETTING_TYPES) as SettingName[];
  const settings = new Dict(
    names.map((name) => [name, inherited.settings.get(name)?.[0]?.value ?? defaults[name] ?? null]),
  );
  const notify = settings.get('notify') ?? null;
  return settings.set('notify', notify === null ? null : [notify].flat()).set('async_val', settings.get('async') ?? 0n);
}

/** As it was written, with any prefix. */
function actionOf({ action, mapping }: Task): Value {
  const line = mapping.get('action') ?? mapping.get('local_action');
  const [first] =
    writtenText(line instanceof Dict ? line.get('module') : line)
      ?.trim()
      .split(/\s/) ?? [];
  return action.key ?? (typeof action.name === 'string' ? first : undefined) ?? action.name;
}

/** Ansible templates it once, for the first host that meets the task and before any loop. */
function nameOf({ task, scopes }: Step, first: Host): Value {
  const raw = task.mapping.get('name') ?? '';
  const draft = new Draft(task, scopes.scope(first, task.inherited));
  const name = attempt(scopes.fleet.session, () => draft.finalize(raw, 'name'));
  if (isSetback(name)) return name instanceof UnknownValue ? new Unknown(name.needs) : toText(raw);
  return holdsSecret(name) ? asSecret(toText(withoutSecrets(name))) : toText(name);
}

/**
 * `ansible_failed_task`. The keywords of a task with a loop are left for the reader's scope to evaluate, and those of
 * any other are its own (failed-task-keywords).
 */
export function describeTask({ step, draft, payload }: Invocation, first: Host): Dict {
  const { task, scopes } = step;
  const { inherited, mapping, loop } = task;
  const keywords = settingsOf(step).update(
    Dict.of({
      action: actionOf(task),
      args: task.action.inline,
      collections: [...inherited.collections],
      environment: valuesOf(inherited.environments),
      loop: loop?.terms.value ?? null,
      loop_with: loop?.lookup ?? null,
      loop_control: LOOP_CONTROL.copy().update(loop?.control ?? new Dict()),
      module_defaults: valuesOf(inherited.moduleDefaults),
      register: task.register ?? null,
      tags: tagsOf(task, scopes) ?? [],
      vars: new Dict([...variablesIn(mapping)].map(([name, { raw }]) => [name, raw])),
      when: textsOf(inherited.conditions),
      ...Object.fromEntries(
        ['changed_when', 'failed_when', 'until'].map((name) => [name, textsOf(writtenList(mapping, name))]),
      ),
    }),
  );
  const described = loop
    ? keywords
    : new Dict(keywords.entries().map(([name, raw]) => [name, new Computed(draft.bind(raw, String(name)))]));
  const hasAllArguments = task.action.inline.keys().every((key) => payload.args?.has(key));
  if (!loop && payload.args && hasAllArguments) described.set('args', payload.args);
  const hidden = hasNoLog(draft) ? HIDDEN_BY_NO_LOG : [];
  const isSecret = (name: Value): boolean => inherited.isSecret || hidden.includes(name as string);
  return new Dict(
    described
      .set('name', nameOf(step, first))
      .entries()
      .map(([name, raw]) => [name, isSecret(name) ? new Secret(raw) : raw]),
  );
}
