import type { Source } from '../../diagnostics/diagnostic.js';
import { encodeValue } from '../../eval/encode.js';
import { asSecret } from '../../eval/finalize.js';
import type { SettingName } from '../../project/playbook/keywords.js';
import type { Task } from '../../project/playbook/nodes.js';
import { type Written, written } from '../../project/playbook/shapes.js';
import type { Project } from '../../project/project.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { asWritten } from '../written.js';

/** They decide what comes of a task, and stand in no payload. */
const OUTCOME_KEYWORDS = ['changed_when', 'failed_when', 'until', 'notify', 'register'];
/** They steer the run, and often stand on a block, a role or a play. */
const FLOW_SETTINGS: readonly SettingName[] = [
  'any_errors_fatal',
  'ignore_errors',
  'ignore_unreachable',
  'run_once',
  'delegate_facts',
];

/** One value of a keyword that steers the run, on the line that sets it. */
export interface FlowKeyword {
  readonly name: string;
  readonly value: Value;
  readonly source: Source | undefined;
}

/** The keywords of the blocks, roles and play around a task. */
export function surroundingsOf({ inherited }: Task): Written[] {
  const { conditions, environments, moduleDefaults, settings } = inherited;
  return [...conditions, ...environments, ...moduleDefaults, ...[...settings.values()].flat()];
}

export function writtenJson(raw: Value): string {
  return encodeValue(asWritten(raw) ?? null, true);
}

/** The task as written, with the keywords around it. */
export function writtenWhole(task: Task): Value[] {
  const { mapping, action, inherited } = task;
  return [mapping, action.inline, ...[...surroundingsOf(task), ...inherited.tags].map(({ value }) => value)];
}

export function mayHaveNoLog({ inherited }: Task, { config }: Project): boolean {
  const [noLog] = inherited.settings.get('no_log') ?? [];
  return inherited.isSecret || (noLog ? noLog.value !== false : config.get('DEFAULT_NO_LOG'));
}

/** As written, since only a result could judge them. */
export function outcomeKeywordsOf(task: Task, project: Project): Dict | undefined {
  const { mapping, inherited, loop, action } = task;
  const parts = [
    ...OUTCOME_KEYWORDS.map(
      (name) => [name, inherited.settings.get(name as SettingName)?.[0] ?? written(mapping, name)] as const,
    ),
    ['that', action.name === 'assert' ? written(action.inline, 'that') : undefined] as const,
    ...['break_when', 'pause'].map((name) => [name, loop && written(loop.control, name)] as const),
  ].flatMap(([name, found]) => (found ? [[name, asWritten(found.value) ?? null] as const] : []));
  const isHidden = mayHaveNoLog(task, project);
  return parts.length > 0 ? new Dict(parts.map(([name, raw]) => [name, isHidden ? asSecret(raw) : raw])) : undefined;
}

/** @param section Where in a block with `rescue` or `always` the task lies, if it does. */
export function flowKeywordsOf({ inherited, source }: Task, section: string | undefined): FlowKeyword[] {
  const keyword = (name: string, { value, source }: Written): FlowKeyword => {
    const shown = asWritten(value) ?? null;
    return { name, value: inherited.isSecret ? asSecret(shown) : shown, source };
  };
  return [
    ...inherited.tags.map((tag) => keyword('tags', tag)),
    ...FLOW_SETTINGS.flatMap(
      (name) =>
        inherited.settings
          .get(name)
          ?.slice(0, 1)
          .map((each) => keyword(name, each)) ?? [],
    ),
    ...(section === undefined ? [] : [{ name: 'block', value: section, source }]),
  ];
}
