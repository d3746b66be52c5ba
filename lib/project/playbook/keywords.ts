import type { Source } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { sourceOfKey } from '../../formats/source-values.js';
import type { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';

/** Settings that a task takes from the nearest play, role or block that has them, with the type of each. */
const INHERITED_SETTINGS = {
  any_errors_fatal: 'boolean',
  become: 'boolean',
  become_exe: 'text',
  become_flags: 'text',
  become_method: 'text',
  become_user: 'text',
  check_mode: 'boolean',
  connection: 'text',
  debugger: 'text',
  delegate_facts: 'boolean',
  delegate_to: 'text',
  diff: 'boolean',
  ignore_errors: 'boolean',
  ignore_unreachable: 'boolean',
  no_log: 'boolean',
  notify: 'any',
  port: 'integer',
  remote_user: 'text',
  run_once: 'boolean',
  throttle: 'integer',
  timeout: 'integer',
} as const;

const TASK_SETTINGS = { async: 'integer', delay: 'any', poll: 'integer', retries: 'integer' } as const;

export const SETTING_TYPES = { ...INHERITED_SETTINGS, ...TASK_SETTINGS };

export type SettingName = keyof typeof SETTING_TYPES;

const words = (text: string): string[] => text.split(' ');

const EVERYWHERE = [
  ...Object.keys(INHERITED_SETTINGS).filter((name) => !/^(delegate_|notify)/.test(name)),
  ...words('collections environment module_defaults name tags vars'),
];

export const ROLE_KEYWORDS = new Set([...EVERYWHERE, ...words('delegate_facts delegate_to role when')]);

export const BLOCK_KEYWORDS = new Set([
  ...EVERYWHERE,
  ...words('always block delegate_facts delegate_to notify rescue when'),
]);

export const TASK_KEYWORDS = new Set([
  ...EVERYWHERE,
  ...Object.keys(TASK_SETTINGS),
  ...words('action args changed_when delegate_facts delegate_to failed_when local_action loop loop_control'),
  ...words('notify register until when'),
]);

export const HANDLER_KEYWORDS = new Set([...TASK_KEYWORDS, 'listen']);

/** A dynamic include takes only these; others go under its `apply`. */
export const INCLUDE_KEYWORDS = new Set([
  ...words('action args collections debugger ignore_errors listen loop loop_control name no_log register'),
  ...words('run_once tags timeout vars when'),
]);

export const PLAY_KEYWORDS = new Set([
  ...EVERYWHERE,
  ...words('fact_path force_handlers gather_facts gather_subset gather_timeout handlers hosts max_fail_percentage'),
  ...words('order post_tasks pre_tasks roles serial strategy tasks user validate_argspec vars_files vars_prompt'),
]);

export const LOOP_CONTROL_KEYWORDS = new Set(
  words('break_when extended extended_allitems index_var label loop_var pause'),
);

export function unknownKeyword(
  name: string,
  allowed: ReadonlySet<string>,
  owner: string,
  source?: Source,
): VarforgeError {
  const hint = didYouMean(name, allowed);
  return new VarforgeError('syntax', `'${name}' is not a keyword of ${owner}`, { source, hint, subject: name });
}

export function checkKeywords(mapping: Dict, allowed: ReadonlySet<string>, owner: string): void {
  const stray = mapping.keys().find((key) => !allowed.has(toText(key)));
  if (stray !== undefined) throw unknownKeyword(toText(stray), allowed, owner, sourceOfKey(mapping, stray));
}

/** What these stand for where they are empty. Any other keyword then falls back on its setting (empty-keywords). */
export const WHEN_EMPTY: Readonly<Partial<Record<SettingName, string | boolean>>> = {
  connection: '',
  become_method: '',
  become: false,
};
