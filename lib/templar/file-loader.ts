import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { VarforgeError } from '../diagnostics/errors.js';
import { relativePath } from '../formats/project-files.js';
import type { TemplateFile } from '../jinja/context.js';
import type { Loader } from '../jinja/environment.js';
import type { SyntaxSettings } from '../jinja/syntax/settings.js';
import type { Template } from '../jinja/template.js';
import type { PluginContext } from '../plugins/context.js';
import { unsupported } from '../python/errors.js';

const texts = new WeakMap<Uint8Array, string>();

/** A byte order mark is kept, as Ansible keeps it. */
export function readTemplateFile(path: string, context: PluginContext): TemplateFile {
  const bytes = context.readFile(path);
  const shown = relativePath(context.files, path);
  const known = texts.get(bytes);
  if (known !== undefined) return { path: shown, text: known };
  if (!isUtf8(bytes)) throw unsupported(`rendering ${shown}, which is not UTF-8 text`);
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  texts.set(bytes, text);
  return { path: shown, text };
}

/** The folders in which `include`, `import` and `extends` look, which differ by who renders. */
export type IncludeFolders = (context: PluginContext) => readonly string[];

function withTemplates(folders: readonly string[]): string[] {
  return folders.flatMap((folder) => [`${folder}/templates`, folder]);
}

/** A variable that a template file reads has that file's folders (template-variable-includes). */
export const inlineFolders: IncludeFolders = (context) =>
  context.variable('template_fullpath') === undefined ? context.searchPath().slice(-1) : actionFolders(context);

export function lookupFolders(path: string): IncludeFolders {
  return (context) => [posix.dirname(path), ...withTemplates(context.searchPath())];
}

export const actionFolders: IncludeFolders = (context) => withTemplates(context.searchPath());

export class FileLoader implements Loader {
  constructor(
    private readonly context: PluginContext,
    private readonly folders: IncludeFolders,
    private readonly settings: SyntaxSettings,
    private readonly compile: (file: TemplateFile, settings: SyntaxSettings, context: PluginContext) => Template,
  ) {}

  /** To Jinja every name is relative, even with a leading slash, and none may hold `..`. */
  #candidates(name: string): string[] {
    return name.split('/').includes('..') ? [] : this.folders(this.context).map((folder) => posix.join(folder, name));
  }

  find(name: string): Template | undefined {
    const { files, unopened } = this.context;
    const path = this.#candidates(name).find(
      (candidate) => files.kind(candidate) === 'file' || unopened.mayExist(candidate),
    );
    return path === undefined
      ? undefined
      : this.compile(readTemplateFile(path, this.context), this.settings, this.context);
  }

  notFound(names: readonly string[]): Error {
    const searched = new Set(
      names.flatMap((name) => this.#candidates(name)).map((path) => relativePath(this.context.files, path)),
    );
    return new VarforgeError(
      'not-found',
      `there is no template ${names.map((name) => `'${name}'`).join(' or ') || 'to include'}`,
      {
        subject: names[0],
        hint:
          searched.size > 0
            ? `Looked for ${[...searched].join(', ')}.`
            : "A template's name cannot be empty or hold '..'.",
      },
    );
  }
}
