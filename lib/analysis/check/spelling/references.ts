import { type Source, sourceAt } from '../../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../../diagnostics/errors.js';
import { TemplateText, writtenText } from '../../../formats/source-values.js';
import { TemplateParser } from '../../../jinja/syntax/template-parser.js';
import type { Body, Expression, Name, Statement } from '../../../jinja/syntax/tree.js';
import type { Written } from '../../../project/playbook/shapes.js';
import { Dict } from '../../../python/dict.js';
import type { Value } from '../../../python/values.js';
import { DEFAULT_SETTINGS, readHeader } from '../../../templar/settings.js';

const GUARDS = /^(?:ansible\.builtin\.)?(?:default|d|defined|undefined)$/;

/** A variable as a template spells it, in whatever branch. */
export interface Reference {
  readonly name: string;
  /** Those that follow the name. One that is computed is empty. */
  readonly keys: readonly string[];
  /** Whether `is defined` or `default` comes next. */
  readonly isGuarded: boolean;
  readonly source: Source | undefined;
}

type Spelt = Omit<Reference, 'source'> & { readonly line: number };
type Node = Expression | Statement;

function visit(tree: unknown, parent: Node | undefined, hear: (node: Node, parent: Node | undefined) => void): void {
  if (typeof tree !== 'object' || tree === null) return;
  const node = 'typename' in tree ? (tree as Node) : undefined;
  if (node) hear(node, parent);
  for (const child of tree instanceof Map ? tree.values() : Object.values(tree)) visit(child, node ?? parent, hear);
}

function namesIn(tree: unknown): string[] {
  const names: string[] = [];
  visit(tree, undefined, (node) => node.typename === 'Symbol' && names.push(node.value));
  return names;
}

function localsOf(node: Node): string[] {
  switch (node.typename) {
    case 'For':
    case 'Set':
    case 'Import':
      return namesIn(node.target);
    case 'With':
      return namesIn(node.bindings.map(([target]) => target));
    case 'Macro':
      return [node.name, ...node.parameters.map(({ name }) => name)];
    case 'CallBlock':
      return node.caller.parameters.map(({ name }) => name);
    case 'FromImport':
      return node.names.map(({ alias }) => alias);
    default:
      return [];
  }
}

function keyOf(reader: Node | undefined, target: Node): string | undefined {
  if (reader?.typename === 'Attribute') return reader.name;
  if (reader?.typename !== 'Item' || reader.target !== target) return undefined;
  return reader.key.typename === 'Literal' && typeof reader.key.value === 'string' ? reader.key.value : '';
}

function speltAt(symbol: Name, parents: ReadonlyMap<Node, Node | undefined>): Spelt[] {
  const keys: string[] = [];
  let path: Node = symbol;
  for (let key = keyOf(parents.get(path), path); key !== undefined; key = keyOf(parents.get(path), path)) {
    keys.push(key);
    path = parents.get(path) as Node;
  }
  const user = parents.get(path);
  // What is called is a function or a method.
  if (user?.typename === 'Call' && user.callee === path && keys.pop() === undefined) return [];
  const isGuarded = user?.typename === 'PluginCall' && user.input === path && GUARDS.test(user.name);
  return [{ name: symbol.value, keys, isGuarded, line: symbol.lineno }];
}

/** The spelling of every variable in the templates that it is given. It evaluates nothing. */
export class References {
  readonly all: Reference[] = [];
  /** The names that any template gives to a value of its own. A template that it includes sees them too. */
  readonly locals = new Set(['loop', 'caller', 'varargs', 'kwargs', 'self']);
  readonly #seen = new Set<unknown>();
  readonly #parsed = new Map<string, readonly Spelt[]>();

  constructor(private readonly extensions: readonly string[]) {}

  addFile(path: string, text: string): void {
    for (const spelt of this.#spellingOf(text, path)) this.all.push({ ...spelt, source: sourceAt(path, spelt.line) });
  }

  /** A value as a YAML file has it. Secrets are left out. */
  addValue(raw: Value): void {
    if (typeof raw !== 'object' || this.#seen.has(raw)) return;
    this.#seen.add(raw);
    if (raw instanceof TemplateText) this.#addText(raw.text, raw.source);
    for (const member of raw instanceof Dict ? raw.values() : Array.isArray(raw) ? raw : []) this.addValue(member);
  }

  addCondition({ value, source }: Written): void {
    const text = writtenText(value);
    if (value instanceof TemplateText && /\{[{%]/.test(value.text)) this.addValue(value);
    else if (text !== undefined && !this.#seen.has(source + text)) this.#addText(`{{ ${text} }}`, source);
    this.#seen.add(`${source}${text}`);
  }

  #addText(text: string, source: Source | undefined): void {
    for (const spelt of this.#spellingOf(text)) this.all.push({ ...spelt, source });
  }

  #spellingOf(text: string, path?: string): readonly Spelt[] {
    let spelling = this.#parsed.get(text);
    if (!spelling) {
      const parents = new Map<Node, Node | undefined>();
      visit(this.#parse(text, path), undefined, (node, parent) => parents.set(node, parent));
      const locals = new Set([...parents.keys()].flatMap(localsOf));
      for (const name of locals) this.locals.add(name);
      spelling = [...parents.keys()].flatMap((node) =>
        node.typename === 'Symbol' && !locals.has(node.value) ? speltAt(node, parents) : [],
      );
      this.#parsed.set(text, spelling);
    }
    return spelling;
  }

  /** A syntax error is reported by whatever renders the template. */
  #parse(text: string, path: string | undefined): Body {
    try {
      const source = {
        ...readHeader(text, DEFAULT_SETTINGS),
        extensions: this.extensions,
        path,
        literalBackslashes: !path,
      };
      return new TemplateParser(source, false).parseNodes();
    } catch (error) {
      if (error instanceof VarforgeError && error.code !== 'limit') return [];
      throw error;
    }
  }
}
