import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { AnswerableNeed } from '../diagnostics/unknown.js';
import type { AnsibleConfig } from '../formats/ansible-config.js';
import type { ProjectFiles } from '../formats/project-files.js';
import type { UnopenedFiles } from '../formats/unopened-files.js';
import type { Context } from '../jinja/context.js';
import type { Dict } from '../python/dict.js';
import type { Keywords, Value } from '../python/values.js';

export type PluginKind = 'filter' | 'test' | 'lookup';

/** A call of a plugin that exists only as Python. */
export interface PythonCall {
  readonly kind: PluginKind;
  readonly name: string;
  readonly args: readonly Value[];
  readonly keywords: Keywords;
}

export interface TemplateFileOptions {
  /** Jinja's settings by their Python names, such as `trim_blocks` and `variable_start_string`. */
  readonly settings?: Dict | undefined;
  /** Added over the caller's variables. */
  readonly variables?: Dict | undefined;
}

/** What Ansible's filters, tests and lookups may ask. Plugins reach the clock, chance and files only through it. */
export interface PluginContext extends Context {
  readonly files: ProjectFiles;
  readonly unopened: UnopenedFiles;
  readonly config: AnsibleConfig;
  /** The request's `env`, never the process's. */
  readonly env: ReadonlyMap<string, string>;
  /** The folders that Ansible calls `ansible_search_path`, ending with the playbook's. */
  searchPath(): readonly string[];
  /** As `variableNames`, for a result rather than a hint: it throws while the list is in doubt. */
  knownVariableNames(): Iterable<string>;
  /** As `variable`, but one that is a template gives its text, as to the `config` lookup (config-lookup-sources). */
  writtenVariable(name: string): Value | undefined;
  /** The same scope with more variables on top. */
  withVariables(variables: Dict): PluginContext;
  /** Renders a template file of the project; a lone value keeps its type. */
  renderFile(path: string, options?: TemplateFileOptions): Value;
  /** Only for text written in the project, such as a string literal: never for a computed value. */
  evaluateTemplate(text: string): Value;
  /** As `evaluateTemplate`, for an expression without braces. */
  evaluateExpression(text: string): Value;
  /** False once this evaluation has read facts, results, files or the environment, whose text must stay data. */
  readOnlyProjectText(): boolean;
  /** A file's bytes, decrypted and counted as a secret if it is a vault file. */
  readFile(path: string): Uint8Array;
  /** Whether an inline vault value that has been read has this text. */
  mayBeInlineVault(text: string): boolean;
  matchHosts(pattern: string): readonly string[];
  /** Epoch milliseconds. */
  now(): number;
  /** In [0, 1), derived from the request's seed. */
  random(): number;
  /** The caller's answer to the need. Throws `UnknownValue` if there is none. */
  answer(need: AnswerableNeed): Value;
  /** As `answer`, but where the caller trusts the repo and has given no answer, its Ansible makes the call. */
  callPython(call: PythonCall, need: () => AnswerableNeed): Value;
  /** Whether the caller trusts the repo, and its Ansible has such a plugin. */
  ansibleHas(kind: PluginKind, name: string): boolean;
  /** Whether the project, or a collection in it, has a plugin of this name in Python. */
  hasPythonPlugin(kind: PluginKind, name: string): boolean;
  /** If a secret was read, a lookup's texts are remembered as secrets, so that none becomes a key that is shown. */
  noteResults(results: readonly Value[]): void;
  /** Whether it may have one that could not be seen. */
  mayHavePythonPlugin(kind: PluginKind, isNearMiss: () => boolean): boolean;
  /** Says that this evaluation has read a secret. */
  markSecret(): void;
  /** Says that this evaluation has read text that the project did not write as a template. */
  markData(): void;
  warn(warning: Diagnostic): void;
}
