import type { Source } from '../../diagnostics/diagnostic.js';
import { locating, VarforgeError } from '../../diagnostics/errors.js';
import { Secret, sourceOfKey, writtenText } from '../../formats/source-values.js';
import { Dict } from '../../python/dict.js';
import { isTruthy } from '../../python/protocols.js';
import { toText, typeName } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import type { ReadonlyDefinitions } from '../definitions.js';
import type { Inventory } from './inventory.js';
import { keyedGroupNames } from './keyed-groups.js';
import { type Host, safeGroupName } from './members.js';
import { PluginOptions, revealed } from './plugin-options.js';
import type { SourceWriter } from './source-writer.js';

/** What an expression sees: a host as the sources so far describe it, or the given variables alone. */
export type EvaluationTarget = {
  /** Still loading: `all` is among a host's groups only where a source put it there. */
  readonly inventory: Inventory;
  readonly useExtraVars: boolean;
} & (
  | {
      readonly host: Host;
      /** Whether group_vars and host_vars beside the sources count. */
      readonly useVarsFolders: boolean;
    }
  | { readonly variables: ReadonlyDefinitions }
);

/** Evaluates one Jinja expression. A host's cached facts count. */
export type Evaluate = (expression: string, target: EvaluationTarget) => Value;

interface Membership {
  readonly group: string;
  readonly parent?: string | undefined;
}

/** Even without `strict`, these say nothing of what Ansible would do. */
const NEVER_SKIPPED = ['unsupported', 'limit'];

/** The `constructed` plugin: variables and groups computed for the hosts of earlier sources. */
export function applyConstructed(written: Dict, writer: SourceWriter, evaluate: Evaluate): void {
  const { inventory } = writer;
  inventory.isReusable = false;
  const options = new PluginOptions(written, writer, evaluate);
  const plugin = new Constructed(options, writer, evaluate, safeGroupName);
  const sight = { inventory, useVarsFolders: options.flag('use_vars_plugins'), useExtraVars: options.usesExtraVars };
  for (const host of inventory.hosts.values()) {
    const target = { ...sight, host };
    plugin.compose(host, target);
    plugin.join(host, [
      ...plugin.conditionalGroups(target),
      ...plugin.keyedRules().flatMap((rule) => plugin.keyedGroups(rule, host, target)),
    ]);
  }
}

/** The options `compose`, `groups` and `keyed_groups`. */
export class Constructed {
  constructor(
    private readonly options: PluginOptions,
    private readonly writer: SourceWriter,
    private readonly evaluate: Evaluate,
    private readonly safeName: (group: string) => string,
  ) {}

  compose(host: Host, target: EvaluationTarget): void {
    const composed = this.#each('compose', (name, expression, source) => {
      return this.#values(expression, target).map((value) => ({ name, value, source }));
    });
    for (const { name, value, source } of composed)
      this.writer.setOnHost(host, name, value, source, 'variables' in target);
  }

  conditionalGroups(target: EvaluationTarget): Membership[] {
    return this.#each('groups', (name, condition) => (this.#holds(condition, target) ? [{ group: name }] : []));
  }

  join(host: Host, memberships: readonly Membership[]): void {
    const { inventory } = this.writer;
    for (const { group: name, parent } of memberships) {
      const group = inventory.addGroup(this.safeName(name));
      inventory.addToGroup(group, host);
      if (parent) inventory.addChild(inventory.addGroup(this.safeName(parent)), group);
    }
  }

  #each<T>(option: string, compute: (name: string, written: Value, source: Source) => T[]): T[] {
    const entries = this.options.get(option) ?? new Dict();
    if (!(entries instanceof Dict)) throw this.options.refusal(option, 'a dictionary');
    return entries.entries().flatMap(([key, written]) => {
      const source = sourceOfKey(entries, key) ?? this.writer.sourceAt(1);
      return this.#leniently(source, () => compute(toText(key), written, source)) ?? [];
    });
  }

  keyedRules(): Dict[] {
    const rules = this.options.get('keyed_groups') ?? [];
    if (Array.isArray(rules) && rules.every((rule) => rule instanceof Dict)) return rules;
    throw this.options.refusal('keyed_groups', 'a list of dictionaries');
  }

  keyedGroups(rule: Dict, host: Host, target: EvaluationTarget): Membership[] {
    const source = sourceOfKey(rule, 'key');
    const [key] = this.#leniently(source, () => this.#values(rule.get('key') ?? null, target).map(revealed)) ?? [];
    if (key === undefined) return [];
    const names = locating(source, () => keyedGroupNames(rule, key, this.options.flag('leading_separator', true)));
    if (names.length === 0 && !(key instanceof Dict) && !Array.isArray(key) && this.options.flag('strict')) {
      throw new VarforgeError('template', `this key is empty for the host '${host.name}'`, { source });
    }
    if (names.length === 0) return [];
    const parent = this.#leniently(source, () => this.#render(toText(rule.get('parent_group') ?? ''), target));
    return parent === undefined ? [] : names.map((group) => ({ group, parent }));
  }

  #holds(condition: Value, target: EvaluationTarget): boolean {
    if (typeof condition === 'boolean') return condition;
    const expression = writtenText(condition)?.replace(/^\s*\{\{(.*)\}\}\s*$/s, '$1') ?? condition;
    const [result = null] = this.#values(expression, target).map(revealed);
    if (typeof result === 'boolean' || this.writer.config.get('ALLOW_BROKEN_CONDITIONALS')) return isTruthy(result);
    throw new VarforgeError('type', `a group's condition must be true or false, not a ${typeName(result)}`);
  }

  /** `parent_group` is text with `{{ }}` in it. */
  #render(template: string, target: EvaluationTarget): string {
    if (/\{[%#]/.test(template))
      throw new VarforgeError('unsupported', 'parent_group may hold {{ }}, but no statements');
    return template.replace(/\{\{(.*?)\}\}/gs, (_, expression: string) => {
      return this.#values(expression, target)
        .map((value) => toText(revealed(value) ?? ''))
        .join('');
    });
  }

  /** The expression's value, or none where it is `omit`, which a list drops. */
  #values(written: Value, target: EvaluationTarget): Value[] {
    const expression = writtenText(written);
    if (!expression?.trim()) throw new VarforgeError('type', `expected an expression, not '${toText(written)}'`);
    const result = this.evaluate(`[(${expression})]`, target);
    const values = revealed(result) as Value[];
    return result instanceof Secret ? values.map((value) => new Secret(value)) : [...values];
  }

  #leniently<T>(source: Source | undefined, work: () => T): T | undefined {
    try {
      return locating(source, work);
    } catch (error) {
      if (error instanceof VarforgeError && !NEVER_SKIPPED.includes(error.code) && !this.options.flag('strict'))
        return undefined;
      throw error;
    }
  }
}
