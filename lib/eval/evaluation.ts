import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { AnswerableNeed } from '../diagnostics/unknown.js';
import type { AnsibleConfig } from '../formats/ansible-config.js';
import type { ProjectFiles } from '../formats/project-files.js';
import { TemplateText } from '../formats/source-values.js';
import type { UnopenedFiles } from '../formats/unopened-files.js';
import type { Plugins } from '../jinja/context.js';
import type { PluginContext, PluginKind, PythonCall, TemplateFileOptions } from '../plugins/context.js';
import type { Dict } from '../python/dict.js';
import { keptObjects } from '../python/identity.js';
import type { Value } from '../python/values.js';
import type { RunTemplate } from '../templar/templar.js';
import { evaluateExpression, evaluateTemplate, PLUGINS, renderFile } from '../templar/templar.js';
import { translateLegacy } from './legacy.js';
import { addMarks, DATA, hasRead, OWN, refusingSecrets, SECRET } from './marks.js';
import type { Scope } from './scope.js';
import { callPlugin, runPlugin } from './trusted-plugins.js';
import { answerTo } from './unknown/answers.js';

/** A template that came in the request. A deployment may forbid it to read secrets. */
export class RequestText extends TemplateText {}

/** Names what is being evaluated, in a way that does not change when it moves in its file. */
export interface Origin {
  path(): readonly string[];
}

/** What one template sees of its scope and its request. */
export class Evaluation implements PluginContext {
  protected draws = 0;
  /** How often the scope has been asked for anything. */
  #questions = 0;

  constructor(
    readonly scope: Scope,
    protected readonly origin: Origin,
  ) {}

  get plugins(): Plugins {
    return PLUGINS;
  }

  get files(): ProjectFiles {
    return this.scope.place.session.project.files;
  }

  get unopened(): UnopenedFiles {
    return this.scope.place.session.project.unopened;
  }

  get config(): AnsibleConfig {
    return this.scope.place.session.project.config;
  }

  get env(): ReadonlyMap<string, string> {
    return this.scope.place.session.env;
  }

  /** Called where the result depends on more of the scope than the values of named variables. */
  protected usesWholeScope(): void {
    this.#questions++;
    this.scope.noteWholeUse();
    addMarks(OWN);
  }

  variable(name: string): Value | undefined {
    this.#questions++;
    return this.scope.variable(name);
  }

  writtenVariable(name: string): Value | undefined {
    this.usesWholeScope();
    const raw = this.scope.definition(name)?.raw;
    return raw instanceof TemplateText ? raw.text : this.variable(name);
  }

  recall(site: object, args: readonly Value[], work: () => Value): Value {
    const { shared, observer } = this.scope.place.session;
    const before = this.#questions;
    return shared && !observer ? shared.calls.recall(site, args, work, () => this.#questions === before) : work();
  }

  variableNames(): Iterable<string> {
    this.usesWholeScope();
    return this.scope.names();
  }

  knownVariableNames(): Iterable<string> {
    this.usesWholeScope();
    return this.scope.knownNames();
  }

  searchPath(): readonly string[] {
    this.#questions++;
    return this.scope.searchPath();
  }

  withVariables(variables: Dict): PluginContext {
    this.usesWholeScope();
    const turn = String(this.draws++);
    return this.within(this.scope.withVariables(variables), { path: () => [...this.origin.path(), turn] });
  }

  within(scope: Scope, origin: Origin): Evaluation {
    return new Evaluation(scope, origin);
  }

  renderFile(path: string, options?: TemplateFileOptions): Value {
    return renderFile(path, this, options);
  }

  evaluateTemplate(text: string): Value {
    return evaluateTemplate(text, this);
  }

  evaluateExpression(text: string): Value {
    return evaluateExpression(text, this);
  }

  readOnlyProjectText(): boolean {
    this.usesWholeScope();
    return !hasRead(DATA);
  }

  readFile(path: string): Uint8Array {
    const { project, observer } = this.scope.place.session;
    observer?.readFile(path);
    const { value, secret } = project.readBytes(path);
    if (secret) this.markSecret();
    return value;
  }

  mayBeInlineVault(text: string): boolean {
    const { inlineSecrets } = this.scope.place.session;
    if (inlineSecrets.has(text)) this.usesWholeScope();
    return inlineSecrets.has(text);
  }

  matchHosts(pattern: string): readonly string[] {
    this.usesWholeScope();
    // Listing `groups` throws while a host's groups are in doubt.
    (this.variable('groups') as Dict | undefined)?.keys();
    return this.scope.place.inventory.match(pattern).map(({ name }) => name);
  }

  now(): number {
    return this.scope.place.session.circumstances.now();
  }

  random(): number {
    this.usesWholeScope();
    const { session, host = '' } = this.scope.place;
    return session.circumstances.random([host, ...this.origin.path(), this.draws++]);
  }

  answer(need: AnswerableNeed): Value {
    const { session } = this.scope.place;
    if (session.asker) this.usesWholeScope();
    return answerTo(need, session, this.hasReadSecret());
  }

  callPython(call: PythonCall, need: () => AnswerableNeed): Value {
    const { session } = this.scope.place;
    const isAnswered = session.answers.size > 0 && session.answers.has(need().key);
    const variables = (): Scope => {
      this.usesWholeScope();
      return this.scope;
    };
    // A lookup may do something, or say something else each time, and a run is replayed.
    const isForExecutor = session.asker !== undefined && call.kind === 'lookup';
    const result = isAnswered || isForExecutor ? undefined : runPlugin(session, { ...call, variables });
    return result === undefined ? this.answer(need()) : result;
  }

  ansibleHas(kind: PluginKind, name: string): boolean {
    return 'value' in (callPlugin(this.scope.place.session, { kind: 'exists', as: kind, name }) ?? {});
  }

  hasPythonPlugin(kind: PluginKind, name: string): boolean {
    return this.scope.place.session.plugins.has(kind, name);
  }

  noteResults(results: readonly Value[]): void {
    if (!hasRead(SECRET)) return;
    for (const result of results) if (typeof result === 'string') this.scope.place.session.secretTexts.add(result);
  }

  mayHavePythonPlugin(kind: PluginKind, isNearMiss: () => boolean): boolean {
    return this.scope.place.session.plugins.mayHave(kind, isNearMiss);
  }

  markSecret(): void {
    addMarks(SECRET);
  }

  markData(): void {
    addMarks(DATA);
  }

  warn(warning: Diagnostic): void {
    const { project, reveal } = this.scope.place.session;
    const isPlain = reveal || !this.hasReadSecret();
    project.warn(isPlain ? warning : { code: warning.code, message: 'a lookup that read a secret gave a warning' });
  }

  protected hasReadSecret(): boolean {
    return hasRead(SECRET);
  }
}

/** Evaluates the text of a YAML value, on a record of marks that the caller has opened for it. */
export function evaluateText(template: TemplateText, scope: Scope, origin: Origin): Value {
  const { shared, isLegacy, observer, allowsReveal } = scope.place.session;
  const isShareable = !isLegacy && !observer && !keptObjects() && (allowsReveal || !(template instanceof RequestText));
  return shared && isShareable
    ? shared.evaluate(template, scope, origin)
    : evaluateTextIn(template, new Evaluation(scope, origin));
}

export function evaluateTextIn(template: TemplateText, evaluation: Evaluation, run?: RunTemplate): Value {
  const { isLegacy, allowsReveal } = evaluation.scope.place.session;
  const evaluate = (): Value =>
    evaluateTemplate(isLegacy ? translateLegacy(template, evaluation) : template.text, evaluation, run);
  return template instanceof RequestText && !allowsReveal ? refusingSecrets(evaluate) : evaluate();
}
