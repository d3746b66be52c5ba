import type { Scope } from '../eval/scope.js';
import { parseBoolean } from '../formats/boolean.js';
import { lastPart } from '../formats/plugin-names.js';
import { readText } from '../formats/project-files.js';
import { isVault } from '../formats/vault.js';
import { findFile, type SearchContext, type SearchFolder } from '../plugins/search-path.js';
import { rendersTemplate } from '../tasks/fields/content.js';
import type { TaskPayload } from '../tasks/payload.js';

const SENDS_ITS_SOURCE = /^(?:(?:win_)?copy|unarchive|patch)$/;
const QUOTED_FILE_NAME = /\\?['"]([\w./-]+)\\?['"]/g;

export interface ClearFile {
  /** Relative to the project. */
  readonly path: string;
  readonly text: string;
}

export function searchOf({ place }: Scope): SearchContext {
  return { files: place.session.project.files, searchPath: () => place.searchPath };
}

function clearFile(scope: Scope, folder: SearchFolder, name: string): ClearFile[] {
  const { project } = scope.place.session;
  const path = findFile(searchOf(scope), folder, name);
  if (path === undefined || project.files.kind(path) !== 'file') return [];
  const text = readText(project.files, path);
  return isVault(text) ? [] : [{ path: project.relative(path), text }];
}

/** The file that a `template` payload names, if that is known, is in clear and has the usual delimiters. */
export function templateFileOf({ action, args }: TaskPayload, scope: Scope): ClearFile[] {
  const name = rendersTemplate(action) ? args?.get('src') : undefined;
  if (typeof name !== 'string' || args?.keys().some((key) => String(key).endsWith('_string'))) return [];
  return clearFile(scope, 'templates', name);
}

/** The files that an unfinished payload may have yet to read: its template, and those that `include` or a lookup names. */
export function unreadFilesOf(payload: TaskPayload, taskText: string, scope: Scope): ClearFile[] {
  const own = payload.content === undefined ? templateFileOf(payload, scope) : [];
  const found = new Map(own.map((file) => [file.path, file]));
  const follow = (text: string): void => {
    const calls = text.match(/(?:\b(?:lookup|query|q)\(|\{%[-+]?\s*(?:include|import|from|extends)\b)[^)%]*/g) ?? [];
    for (const [, name = ''] of calls.join(' ').matchAll(QUOTED_FILE_NAME)) {
      for (const file of [...clearFile(scope, 'templates', name), ...clearFile(scope, 'files', name)])
        found.set(file.path, file);
    }
  };
  follow(taskText);
  for (const { text } of found.values()) follow(text);
  return [...found.values()];
}

/** The name of the file or folder that the action takes from the repo and sends as it is. */
export function sentFileName({ action, args }: TaskPayload): string | undefined {
  if (!args) return undefined;
  const command = action === 'script' ? (args.get('cmd') ?? args.get('_raw_params')) : undefined;
  if (typeof command === 'string') return /^\s*([^\s'"]+)/.exec(command)?.[1];
  const isRemote =
    parseBoolean(args.get('remote_src') ?? false) !== false || parseBoolean(args.get('copy') ?? true) !== true;
  const name = SENDS_ITS_SOURCE.test(lastPart(action)) && !isRemote ? args.get('src') : undefined;
  return typeof name === 'string' ? name : undefined;
}
