import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { attempt, presumed } from '../../eval/attempt.js';
import type { Evaluation } from '../../eval/evaluation.js';
import { finalize, revealed, withoutSecrets } from '../../eval/finalize.js';
import { addMarks, provisoMarks } from '../../eval/marks.js';
import { TemplatedSlot } from '../../eval/unknown/previews.js';
import { OMIT } from '../../formats/omit.js';
import { requireFile } from '../../plugins/search-path.js';
import { Dict } from '../../python/dict.js';
import type { Slot } from '../../python/lazy.js';
import { OnDemand } from '../../python/lazy.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { DEFAULT_SETTINGS } from '../../templar/settings.js';
import type { RunTemplate } from '../../templar/templar.js';
import { renderFileText } from '../../templar/templar.js';
import type { Draft } from '../draft.js';
import type { Arguments } from './arguments.js';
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

/** Whether an argument has a say in how the file is rendered. */
function decidesContent(key: Value): boolean {
  return key === 'src' || SETTING_NAMES.includes(key as string);
}

/** The file that the `template` action would write. `undefined` where an argument that decides it has no value. */
export function contentSlot(action: string, { values, slots, provisional }: Arguments, draft: Draft): Slot | undefined {
  const isOmitted = (key: Value): boolean =>
    presumed(attempt(draft.scope.place.session, () => finalize(slots?.slot(key) ?? OMIT))) === OMIT;
  if (!slots?.keys().every((key) => !decidesContent(key) || values.has(key) || isOmitted(key))) return undefined;
  const src = values.get('src') ?? null;
  const dest = values.get('dest') ?? (isOmitted('dest') ? null : (slots.slot('dest') as Slot));
  const proviso = [...provisional].flatMap(([key, needs]) => (decidesContent(key) ? needs : []));
  const destination = (): Value => finalize(slots.slot('dest') as Slot);
  const origin = { path: () => [draft.label('content'), toText(withoutSecrets(destination()))] };
  const evaluate = (outer: Evaluation, run?: RunTemplate): Value => {
    addMarks(provisoMarks(proviso));
    if (src === null || dest === null) throw new VarforgeError('type', `${action} needs both 'src' and 'dest'`);
    if ((values.get('state') ?? null) !== null) throw new VarforgeError('type', `${action} has no option 'state'`);
    const name = toText(revealed(src));
    const path = requireFile(outer, 'templates', name);
    const searchPath = searchPathWithin(draft.scope.place.searchPath, posix.dirname(path));
    const variables = Dict.of({
      template_path: name,
      template_destpath: new OnDemand(() => revealed(destination())),
      ansible_search_path: new OnDemand(() => [...searchPath]),
    });
    const evaluation = outer.within(draft.scope.withSearchPath(searchPath), origin);
    return renderFileText(path, evaluation, { settings: settingsOf(action, values), variables }, run);
  };
  return new TemplatedSlot({ scope: draft.scope, origin, trace: (fault) => fault, evaluate });
}
