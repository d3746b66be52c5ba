import { VarforgeError } from '../diagnostics/errors.js';
import { parseKeyValues } from '../formats/key-value.js';
import { lastPart } from '../formats/plugin-names.js';
import { Placeholder, writtenText } from '../formats/source-values.js';
import { loadYaml } from '../formats/yaml/index.js';
import { Dict } from '../python/dict.js';
import type { Value } from '../python/values.js';
import { factJson } from './fact-json.js';

const ONE_VARIABLE = /^\{\{\s*(\w+)\s*\}\}$/;

/** What a project's unencrypted YAML files say. A file is parsed only if it holds a name that is asked about. */
export class PlainSources {
  readonly #members = new Map<string, [Value, Value][]>();
  readonly #written = new Map<string, ReadonlySet<string | undefined>>();
  #cacheable: ReadonlySet<string> | undefined;

  /** @param hasVault Whether any file of the project is a vault or holds one. */
  constructor(
    private readonly texts: readonly string[],
    readonly hasVault: boolean,
  ) {}

  /** Whether a file gives the name this very value, or sets it to a variable that has. */
  gives(name: string, value: Value): boolean {
    if (!this.#written.has(name)) {
      const direct = this.#valuesOf(name);
      const variables = direct.flatMap((each) => ONE_VARIABLE.exec(writtenText(each) ?? '')?.[1] ?? []);
      const all = [...direct, ...variables.flatMap((variable) => this.#valuesOf(variable))];
      this.#written.set(name, new Set(all.filter(isLiteral).map(jsonOf)));
    }
    return this.#written.get(name)?.has(jsonOf(value)) === true;
  }

  /** The names that a cacheable `set_fact` sets. */
  cacheableNames(): ReadonlySet<string> {
    this.#cacheable ??= new Set(
      this.#membersWith('cacheable').flatMap(([key, value]) => {
        const given = isSetFact(key) ? argumentsOf(value) : undefined;
        return given?.has('cacheable') ? given.keys().map(String) : [];
      }),
    );
    return this.#cacheable;
  }

  #valuesOf(name: string): Value[] {
    return this.#membersWith(name).flatMap(([key, value]) => {
      const found = key === name ? value : isSetFact(key) ? argumentsOf(value).get(name) : undefined;
      return found === undefined ? [] : [found];
    });
  }

  /** Every key and its value, at any depth, in the files that hold the word. */
  #membersWith(word: string): [Value, Value][] {
    return this.texts
      .filter((text) => text.includes(word))
      .flatMap((text) => {
        if (!this.#members.has(text)) this.#members.set(text, membersOf(parsed(text)));
        return this.#members.get(text) ?? [];
      });
  }
}

function parsed(text: string): Value {
  try {
    return loadYaml(text, { path: '', trusted: true });
  } catch (error) {
    if (error instanceof VarforgeError) return null;
    throw error;
  }
}

function membersOf(value: Value): [Value, Value][] {
  if (Array.isArray(value)) return value.flatMap(membersOf);
  return value instanceof Dict ? [...value.entries(), ...value.values().flatMap(membersOf)] : [];
}

function isSetFact(key: Value): boolean {
  return typeof key === 'string' && lastPart(key) === 'set_fact';
}

function argumentsOf(value: Value): Dict {
  if (value instanceof Dict) return value;
  try {
    return new Dict([...parseKeyValues(writtenText(value) ?? '', { freeForm: false })]);
  } catch (error) {
    if (error instanceof VarforgeError) return new Dict();
    throw error;
  }
}

function isLiteral(value: Value): boolean {
  if (Array.isArray(value)) return value.every(isLiteral);
  return value instanceof Dict ? value.values().every(isLiteral) : !(value instanceof Placeholder);
}

function jsonOf(value: Value): string | undefined {
  return factJson('', value, []);
}
