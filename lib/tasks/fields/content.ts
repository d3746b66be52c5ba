import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { Evaluation } from '../../eval/evaluation.js';
import { finalize, revealed, withoutSecrets } from '../../eval/finalize.js';
import { Scope } from '../../eval/scope.js';
import { requireFile } from '../../plugins/search-path.js';
import { Dict } from '../../python/dict.js';
import { OnDemand } from '../../python/lazy.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { DEFAULT_SETTINGS } from '../../templar/settings.js';
import { renderFileText } from '../../templar/templar.js';
import type { Draft } from '../draft.js';
import { asBoolean } from './keywords.js';

const SETTING_NAMES = Object.keys(DEFAULT_SETTINGS).filter((name) => !/^(?:line_|keep_)/.test(name));
const WRITTEN_NEWLINES = new Map([
  ['\\n', '\n'],
  ['\\r', '\r'],
  ['\\r\\n', '\r\n'],
]);

export function rendersTemplate(action: string): boolean {
  return action === 'template' || action === 'win_template' || action === 'ansible.windows.win_template';
}

function settingsOf(action: string, args: Dict): Dict {
  const settings = new Dict(action === 'template' ? [] : [['newline_sequence', '\r\n']]);
  for (const name of SETTING_NAMES) {
    const value = revealed(args.get(name) ?? null);
    if (value === null) continue;
    const text = toText(value);
    settings.set(name, name.endsWith('_blocks') ? asBoolean(value, name) : (WRITTEN_NEWLINES.get(text) ?? text));
  }
  return settings;
}

/** Kept, since what was found on a search path is remembered by its identity. */
const innerPaths = new WeakMap<readonly string[], Map<string, readonly string[]>>();

/** Lookups inside a template also search the playbook's folder and the template's own (template-lookup-search-path). */
function searchPathWithin(outer: readonly string[], folder: string): readonly string[] {
  const known = innerPaths.get(outer) ?? new Map<string, readonly string[]>();
  const inner = known.get(folder) ?? [...outer, outer.at(-1) as string, folder];
  innerPaths.set(outer, known.set(folder, inner));
  return inner;
}

/** The file that the `template` action would write. */
export function templateContent(action: string, args: Dict, draft: Draft): Value {
  const [src = null, dest = null] = [args.get('src'), args.get('dest')];
  if (src === null || dest === null) throw new VarforgeError('type', `${action} needs both 'src' and 'dest'`);
  if ((args.get('state') ?? null) !== null) throw new VarforgeError('type', `${action} has no option 'state'`);
  const origin = { path: () => [draft.label('content'), toText(withoutSecrets(dest))] };
  const render = (): string => {
    const { place, tiers } = draft.scope;
    const name = toText(revealed(src));
    const path = requireFile(new Evaluation(draft.scope, origin), 'templates', name);
    const searchPath = searchPathWithin(place.searchPath, posix.dirname(path));
    const variables = Dict.of({
      template_path: name,
      template_destpath: new OnDemand(() => revealed(dest)),
      ansible_search_path: new OnDemand(() => [...searchPath]),
    });
    const evaluation = new Evaluation(new Scope({ ...place, searchPath }, [...tiers]), origin);
    return renderFileText(path, evaluation, { settings: settingsOf(action, args), variables });
  };
  return finalize(new OnDemand(render));
}
