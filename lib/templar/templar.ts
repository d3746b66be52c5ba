import { locating } from '../diagnostics/errors.js';
import { OMIT } from '../formats/omit.js';
import type { TemplateFile } from '../jinja/context.js';
import type { Plugin } from '../jinja/declare.js';
import type { Environment, Loader } from '../jinja/environment.js';
import { Hole, HoledText } from '../jinja/preview/hole.js';
import { GlobalFunction } from '../jinja/runtime/objects.js';
import { NO_ELSE } from '../jinja/runtime/undefined.js';
import { type SyntaxSettings, sourceOfLine } from '../jinja/syntax/settings.js';
import { Template } from '../jinja/template.js';
import type { PluginContext, TemplateFileOptions } from '../plugins/context.js';
import { Dict } from '../python/dict.js';
import { typeError } from '../python/errors.js';
import { getAttribute } from '../python/methods/index.js';
import { Range } from '../python/range.js';
import { toText } from '../python/text.js';
import { defined, PyObject, type Value } from '../python/values.js';
import {
  actionFolders,
  FileLoader,
  type IncludeFolders,
  inlineFolders,
  lookupFolders,
  readTemplateFile,
} from './file-loader.js';
import { withIdentitiesIfNeeded } from './identities.js';
import { outputText } from './output-text.js';
import { ALL_PLUGINS, isBuiltIn, PLUGINS, pluginFault } from './registry.js';
import { DEFAULT_SETTINGS, mayBeTemplate, readHeader, withOverrides } from './settings.js';
import { TemplateCache } from './template-cache.js';
import { templateVariables } from './template-variables.js';

export { PLUGINS };

/** `dict` is Python's type, and so has its class method (dict-type-and-groups). */
const ATTRIBUTES = new Map([['dict', new Map([['fromkeys', getAttribute(new Dict(), 'fromkeys') as Value]])]]);

const ENVIRONMENT: Environment = {
  plugins: PLUGINS,
  globals: new Map<string, Value>(
    ALL_PLUGINS.filter(({ kind }) => kind === 'global').flatMap((plugin) =>
      [plugin.name, ...plugin.aliases].map(
        (name) => [name, new GlobalFunction(plugin as Plugin, ATTRIBUTES.get(name))] as const,
      ),
    ),
  ).set('omit', OMIT),
  embedding: { functions: new Set(['lookup', 'query', 'q']), isTemplate: mayBeTemplate, evaluate: evaluateEmbedded },
  isBuiltIn,
  pluginFault,
  outputText,
  writesFile: ({
    callee,
    args: {
      positional: [name, file, more],
    },
  }) =>
    callee.typename === 'Symbol' &&
    callee.value === 'lookup' &&
    !!file &&
    !more &&
    name?.typename === 'Literal' &&
    /^(?:ansible\.builtin\.)?template$/.test(String(name.value)),
};

/** A text as Ansible is handed it: with its `#jinja2:` line, and the newlines at its end that Jinja drops. */
interface Document {
  readonly template: Template;
  /** With the header applied. Included files are read with these too. */
  readonly settings: SyntaxSettings;
  readonly trailingNewlines: number;
}

const documents = new TemplateCache<Document>();
const templates = new TemplateCache<Template>();

function extensionsOf(context: PluginContext): readonly string[] {
  return context.config.get('DEFAULT_JINJA2_EXTENSIONS');
}

function variantOf(path: string | undefined, settings: SyntaxSettings, extensions: readonly string[]): string {
  if (settings === DEFAULT_SETTINGS && extensions.length === 0) return path ?? '';
  return `\0${JSON.stringify([path, Object.values(settings), extensions])}`;
}

function countTrailingNewlines(text: string): number {
  let end = text.length;
  while (text.charAt(end - 1) === '\n') end--;
  return text.length - end;
}

/** @param path Absent for a YAML value, whose backslashes YAML has already dealt with. */
function documentOf(text: string, path: string | undefined, base: SyntaxSettings, context: PluginContext): Document {
  const extensions = extensionsOf(context);
  return documents.get(variantOf(path, base, extensions), text, () => {
    const body = locating(sourceOfLine({ path }, 1), () => readHeader(text, base));
    const template = Template.compile(
      { ...body, extensions, path, literalBackslashes: path === undefined },
      ENVIRONMENT,
    );
    return { template, settings: body.settings, trailingNewlines: countTrailingNewlines(text) };
  });
}

function compileIncluded({ path, text }: TemplateFile, settings: SyntaxSettings, context: PluginContext): Template {
  const extensions = extensionsOf(context);
  return templates.get(variantOf(path, settings, extensions), text, () =>
    Template.compile({ path, text, settings, extensions }, ENVIRONMENT),
  );
}

function loaderOf(context: PluginContext, folders: IncludeFolders, settings: SyntaxSettings): FileLoader {
  return new FileLoader(context, folders, settings, compileIncluded);
}

/** Runs a compiled template. A preview has a way of its own, which may give a `Hole`. */
export type RunTemplate = (template: Template, context: PluginContext, loader: Loader) => Value;

const RENDER: RunTemplate = (template, context, loader) => template.render(context, loader);

function renderDocument(
  document: Document,
  context: PluginContext,
  folders: IncludeFolders,
  newline: string,
  run: RunTemplate,
): Value {
  const value = withIdentitiesIfNeeded(() =>
    run(document.template, context, loaderOf(context, folders, document.settings)),
  );
  if (document.trailingNewlines === 0) return value;
  const missing = (text: string): string =>
    newline.repeat(Math.max(0, document.trailingNewlines - countTrailingNewlines(text)));
  if (value instanceof Hole && value.preview instanceof HoledText)
    return new Hole(value.isSecret, HoledText.join([value.preview, missing(value.preview.text)]));
  if (typeof value !== 'string' && !(value instanceof PyObject && value.typeName === 'Markup')) return value;
  return toText(value) + missing(toText(value));
}

/** Evaluates the text of a YAML value. The result may be an `Undefined`, `OMIT` or a container that is still lazy. */
export function evaluateTemplate(text: string, context: PluginContext, run = RENDER): Value {
  return prepareTemplate(text, context, run)(context);
}

function evaluateEmbedded(text: string, context: PluginContext): Value {
  return context.config.get('ALLOW_EMBEDDED_TEMPLATES') ? evaluateTemplate(text, context) : text;
}

/** As `evaluateTemplate`, for many contexts of one project. */
export function prepareTemplate(text: string, first: PluginContext, run = RENDER): (context: PluginContext) => Value {
  if (!mayBeTemplate(text)) return () => text;
  const document = documentOf(text, undefined, DEFAULT_SETTINGS, first);
  return (context) => renderDocument(document, context, inlineFolders, '\n', run);
}

/** Evaluates an expression without braces. In a conditional, a string literal that holds a template is evaluated. */
export function evaluateExpression(
  text: string,
  context: PluginContext,
  { conditional = false, run = RENDER }: { conditional?: boolean; run?: RunTemplate | undefined } = {},
): Value {
  const source = { text, settings: DEFAULT_SETTINGS, extensions: [], literalBackslashes: !conditional };
  const template = templates.get(conditional ? '\0conditional' : '\0expression', text, () =>
    Template.compileExpression(source, ENVIRONMENT, conditional),
  );
  return withIdentitiesIfNeeded(() => run(template, context, loaderOf(context, inlineFolders, DEFAULT_SETTINGS)));
}

function renderPath(
  path: string,
  context: PluginContext,
  options: TemplateFileOptions,
  folders: IncludeFolders,
  run: RunTemplate,
): Value {
  const file = readTemplateFile(path, context);
  const settings = withOverrides(DEFAULT_SETTINGS, options.settings?.entries() ?? []);
  if (!mayBeTemplate(file.text, settings)) return file.text;
  const scope = context.withVariables(templateVariables(path, file.path, options.variables, context));
  return renderDocument(
    documentOf(file.text, file.path, settings, context),
    scope,
    folders,
    settings.newline_sequence,
    run,
  );
}

/** As the `template` lookup: a lone value keeps its type, and the result may be an `Undefined`. */
export function renderFile(
  path: string,
  context: PluginContext,
  options: TemplateFileOptions = {},
  run = RENDER,
): Value {
  return renderPath(path, context, options, lookupFolders(path), run);
}

/** As the `template` action writes it. Give `template_path` and `template_destpath` in `options.variables`. */
export function renderFileText(
  path: string,
  context: PluginContext,
  options: TemplateFileOptions = {},
  run = RENDER,
): string | Hole {
  const value = defined(renderPath(path, context, options, actionFolders, run));
  if (value instanceof Hole) return value;
  if (value === OMIT || value === NO_ELSE || value instanceof Range) {
    throw typeError(
      `the whole template is one ${value === OMIT ? 'omit' : value.typeName}, which cannot be written to a file`,
    );
  }
  return value === null ? '' : outputText(value);
}
