import { type Source, sourceAt } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { attempt } from '../../eval/attempt.js';
import { Evaluation } from '../../eval/evaluation.js';
import { finalize } from '../../eval/finalize.js';
import type { Scope } from '../../eval/scope.js';
import { TemplateText } from '../../formats/source-values.js';
import { TemplateParser } from '../../jinja/syntax/template-parser.js';
import { pluginFault } from '../../templar/registry.js';
import { DEFAULT_SETTINGS, readHeader } from '../../templar/settings.js';
import { type FreeName, freeNames, type NamedPlugin, pluginsIn } from './free-names.js';

/** What Ansible defines while it renders, beyond the scope's own variables. */
const ADDED_NAMES = /^(?:omit|ansible_managed|template_(?:path|fullpath|destpath|run_date|host|uid|mtime))$/;

/** A template that was not rendered to its end: a file with its `path`, or a YAML value with its `source`. */
export interface Unfinished {
  readonly text: string;
  readonly path?: string;
  readonly source?: Source | undefined;
}

export interface UnreachedFault extends Pick<FreeName, 'isRequired'> {
  readonly fault: VarforgeError;
}

interface Outline {
  readonly names: readonly FreeName[];
  readonly plugins: readonly NamedPlugin[];
  readonly fault?: VarforgeError;
}

/** Finds the faults that lie behind a template's first one, or behind something unknown. */
export class UnreachedFaults {
  readonly #outlines = new Map<string, Outline>();

  in(template: Unfinished, scope: Scope): UnreachedFault[] {
    const outline = this.#outlines.get(template.text) ?? outlineOf(template, scope);
    this.#outlines.set(template.text, outline);
    const sourceOf = (line: number): Source | undefined =>
      template.path ? sourceAt(template.path, line) : template.source;
    const context = new Evaluation(scope, { path: () => [] });
    const ofPlugins = outline.plugins.map(({ kind, name, line }) =>
      pluginFault(kind, name, context)?.locatedAt(sourceOf(line)),
    );
    return [
      ...[outline.fault?.locatedAt(sourceOf(1)), ...ofPlugins].flatMap((fault) =>
        fault ? { fault, isRequired: true } : [],
      ),
      ...outline.names.flatMap((name) => {
        const fault = faultOf(name, scope, sourceOf(name.line));
        return fault ? { fault, isRequired: name.isRequired } : [];
      }),
    ];
  }
}

function faultOf(
  { name, path, isRequired }: FreeName,
  scope: Scope,
  source: Source | undefined,
): VarforgeError | undefined {
  if (ADDED_NAMES.test(name)) return undefined;
  if (!scope.definition(name)) {
    const hint = (): string | undefined => didYouMean(name, scope.names());
    return new VarforgeError('undefined', `'${name}' is undefined`, { source, subject: name, hint });
  }
  if (!isRequired) return undefined;
  // Only the path itself is read, since the template may never touch a broken member of it.
  const probe = new TemplateText(`{{ ${path} is none }}`, source);
  const outcome = attempt(scope.place.session, () => finalize(scope.bind(probe, 'check')));
  return outcome instanceof VarforgeError ? outcome : undefined;
}

function outlineOf({ text, path }: Unfinished, { place }: Scope): Outline {
  const extensions = place.session.project.config.get('DEFAULT_JINJA2_EXTENSIONS');
  try {
    const source = { ...readHeader(text, DEFAULT_SETTINGS), extensions, path, literalBackslashes: !path };
    const body = new TemplateParser(source, false).parseNodes();
    return { names: freeNames(body), plugins: pluginsIn(body) };
  } catch (error) {
    if (error instanceof VarforgeError) return { names: [], plugins: [], fault: error };
    throw error;
  }
}
