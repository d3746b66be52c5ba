import { currentLimits, pace } from '../../diagnostics/budget.js';
import { sourceAt } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { limitExceeded } from '../../diagnostics/limits.js';
import { Dict } from '../dict.js';
import { MAX_INTEGER_DIGITS } from '../text.js';
import type { Value } from '../values.js';

/** Lets a loader remember where things were written. Lines count from 1. */
export interface JsonBuilder<D extends Dict> {
  /** Called for each string that is not a key. */
  string(text: string, line: number): Value;
  dict(line: number): D;
  /** @param line The key's. */
  entry(dict: D, key: string, value: Value, line: number): void;
}

export interface ParseJsonOptions<D extends Dict> {
  /** The file that the text came from, for an error's `source`. */
  path?: string | undefined;
  builder?: JsonBuilder<D>;
}

const PLAIN_BUILDER: JsonBuilder<Dict> = {
  string: (text) => text,
  dict: () => new Dict(),
  entry: (dict, key, value) => dict.set(key, value),
};

const WORDS: readonly (readonly [string, Value])[] = [
  ['true', true],
  ['false', false],
  ['null', null],
  ['NaN', Number.NaN],
  ['Infinity', Number.POSITIVE_INFINITY],
  ['-Infinity', Number.NEGATIVE_INFINITY],
];

const NUMBER = /-?(?:0|[1-9]\d*)/y;
const FRACTION = /(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;

const TAB = 0x09;
const NEWLINE = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_LIST = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_LIST = 0x5d;
const OPEN_DICT = 0x7b;
const CLOSE_DICT = 0x7d;

/** `json.loads`. Unlike `JSON.parse`, it keeps `1.0`, big integers and the order of numeric keys. */
export function parseJson<D extends Dict>(text: string, options: ParseJsonOptions<D> = {}): Value {
  return new JsonParser(text, options.builder ?? PLAIN_BUILDER, options.path).document();
}

class JsonParser {
  private at = 0;
  private line = 1;

  constructor(
    private readonly text: string,
    private readonly builder: JsonBuilder<Dict>,
    private readonly path: string | undefined,
  ) {}

  document(): Value {
    const value = this.value(currentLimits().nesting);
    this.peek();
    if (this.at < this.text.length) throw this.fault('there is more text after the value');
    return value;
  }

  private value(levelsLeft: number): Value {
    pace(1);
    const code = this.peek();
    if (code === QUOTE) return this.builder.string(this.string(), this.line);
    if (code !== OPEN_DICT && code !== OPEN_LIST) return this.number() ?? this.word();
    if (levelsLeft === 0) throw this.located(limitExceeded('nesting', currentLimits()));
    this.at++;
    return code === OPEN_DICT ? this.dict(levelsLeft - 1) : this.list(levelsLeft - 1);
  }

  private dict(levelsLeft: number): Dict {
    const dict = this.builder.dict(this.line);
    if (this.accept(CLOSE_DICT)) return dict;
    do {
      if (this.peek() !== QUOTE) throw this.fault('expected a key in double quotes');
      const line = this.line;
      const key = this.string();
      if (!this.accept(COLON)) throw this.fault("expected ':' after the key");
      this.builder.entry(dict, key, this.value(levelsLeft), line);
    } while (this.accept(COMMA));
    if (!this.accept(CLOSE_DICT)) throw this.fault("expected ',' or '}'");
    return dict;
  }

  private list(levelsLeft: number): Value[] {
    const list: Value[] = [];
    if (this.accept(CLOSE_LIST)) return list;
    do list.push(this.value(levelsLeft));
    while (this.accept(COMMA));
    if (!this.accept(CLOSE_LIST)) throw this.fault("expected ',' or ']'");
    return list;
  }

  private string(): string {
    const { text, at: start } = this;
    let escaped = false;
    let at = start + 1;
    for (let code = text.charCodeAt(at); code !== QUOTE; code = text.charCodeAt(at)) {
      if (code >= SPACE && code !== BACKSLASH) {
        at++;
        continue;
      }
      this.at = at;
      if (at >= text.length) throw this.fault('a string is not closed');
      if (code !== BACKSLASH) throw this.fault('a string holds a line break or another control character');
      if (!this.skip(ESCAPE)) throw this.fault('a string holds an invalid escape');
      at = this.at;
      escaped = true;
    }
    this.at = at + 1;
    return escaped ? JSON.parse(text.slice(start, at + 1)) : text.slice(start + 1, at);
  }

  private number(): bigint | number | undefined {
    const start = this.at;
    if (!this.skip(NUMBER)) return undefined;
    const wholeEnd = this.at;
    this.skip(FRACTION);
    const written = this.text.slice(start, this.at);
    if (this.at > wholeEnd) return Number(written);
    if (written.length > MAX_INTEGER_DIGITS) throw this.fault(`an integer has more than ${MAX_INTEGER_DIGITS} digits`);
    return BigInt(written);
  }

  private word(): Value {
    const found = WORDS.find(([word]) => this.text.startsWith(word, this.at));
    if (!found) throw this.fault('expected a value');
    this.at += found[0].length;
    return found[1];
  }

  private skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }

  /** Moves to the next character that is not white space. */
  private peek(): number {
    for (; ; this.at++) {
      const code = this.text.charCodeAt(this.at);
      if (code === NEWLINE) this.line++;
      else if (code !== SPACE && code !== TAB && code !== RETURN) return code;
    }
  }

  private accept(code: number): boolean {
    if (this.peek() !== code) return false;
    this.at++;
    return true;
  }

  private fault(cause: string): VarforgeError {
    const column = this.at - this.text.slice(0, this.at).lastIndexOf('\n');
    return this.located(new VarforgeError('syntax', `invalid JSON at line ${this.line}, column ${column}: ${cause}`));
  }

  private located(error: VarforgeError): VarforgeError {
    return this.path === undefined ? error : error.locatedAt(sourceAt(this.path, this.line));
  }
}
