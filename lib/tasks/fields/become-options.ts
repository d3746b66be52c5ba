import { withoutSecrets } from '../../eval/finalize.js';
import { configuredOption } from '../../formats/options.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Draft } from '../draft.js';
import type { Target } from '../payload.js';
import { settingOf } from './keywords.js';
import { perPlugin } from './target-settings.js';

const BECOME_OPTIONS = (
  [
    { name: 'become_flags', ending: 'flags', setting: 'DEFAULT_BECOME_FLAGS' },
    { name: 'become_exe', ending: 'exe', setting: 'DEFAULT_BECOME_EXE' },
  ] as const
).map(({ name, ending, setting }) => ({
  name,
  ending,
  configured: perPlugin(
    (method, config) => configuredOption(config, `become ${method}`, name) ?? (config.get(setting) || undefined),
  ),
}));

/** Adds `become_flags` and `become_exe`, where they count. A variable beats the keyword, which beats ansible.cfg. */
export function withBecomeOptions(
  options: Dict | undefined,
  target: Target | undefined,
  draft: Draft,
): Dict | undefined {
  if (!target?.become) return options;
  const { config } = draft.scope.place.session.project;
  const method = toText(withoutSecrets(target.become.method));
  let all = options;
  for (const { name, ending, configured } of BECOME_OPTIONS) {
    let value = target.variables?.get(`ansible_${method}_${ending}`) ?? target.variables?.get(`ansible_${name}`);
    if (value === undefined && draft.task.inherited.settings.has(name)) {
      const certain = draft.field(() => [settingOf(draft, name)]);
      if (!certain || draft.lastProviso.length > 0) continue;
      [value] = certain;
    }
    value ??= configured(method, config);
    if (value !== undefined) all = (all ?? new Dict()).set(name, value);
  }
  return all;
}
