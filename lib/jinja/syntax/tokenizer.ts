import { locating } from '../../diagnostics/errors.js';
import { rstrip } from '../../python/strings.js';
import { type Delimiters, delimitersOf, SPACE, type TagKind } from './delimiters.js';
import { NunjucksTokenizer, type Token, type TokenType } from './nunjucks.js';
import { sourceOfLine, syntaxError, type TemplateSource } from './settings.js';
import { decodeStringLiteral } from './string-literal.js';

const SPACES = new RegExp(`${SPACE}+`, 'y');
const DIGITS = '\\d+(?:_\\d+)*';
const WORDS: readonly (readonly [TokenType, RegExp])[] = [
  ['symbol', /[\p{XID_Start}_]\p{XID_Continue}*/uy],
  // The `0.1` of `rows.0.1` is two indexes.
  ['float', new RegExp(`(?<!\\.)${DIGITS}(?:(?:\\.${DIGITS})?e[+-]?${DIGITS}|\\.${DIGITS})`, 'iy')],
  ['int', /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9]\d*(?:_\d+)*|0+(?:_0+)*/iy],
];
const PUNCTUATION = '()[]{}%*-+~/,:|.<>=!';
/** The ends of tags are found here, since nunjucks would take the `}}` of a nested dictionary for one. */
const NO_TAG_ENDS = { tags: { blockEnd: '\0', variableEnd: '\0' } };

type CodeKind = Extract<TagKind, 'block' | 'variable' | 'lineStatement'>;

function normalizedText({ text, settings }: TemplateSource): string {
  const unified = text.replace(/\r\n?/g, '\n');
  return unified.endsWith('\n') && !settings.keep_trailing_newline ? unified.slice(0, -1) : unified;
}

/** nunjucks' tokenizer with Jinja's literals, raw blocks and whitespace control. */
export class JinjaTokenizer extends NunjucksTokenizer {
  readonly #delimiters: Delimiters;
  /** The token of a tag whose leading text was handed out first. */
  #waiting: Token | undefined;
  /** Absent in a bare expression, which ends with the text. */
  #tag: { readonly kind: CodeKind; readonly lineno: number; readonly start: number } | undefined;
  #openBrackets = 0;

  constructor(
    private readonly source: TemplateSource,
    bareExpression: boolean,
  ) {
    super(normalizedText(source), NO_TAG_ENDS);
    this.#delimiters = delimitersOf(source.settings);
    this.lineno = source.firstLine ?? 1;
    this.in_code = bareExpression;
  }

  override nextToken(): Token | null {
    const waiting = this.#waiting;
    this.#waiting = undefined;
    if (waiting) return waiting;
    if (this.in_code) return this.#codeToken();
    while (!this.isFinished()) {
      const token = this.#textToken();
      if (token) return token;
    }
    return null;
  }

  #search(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.index;
    return pattern.exec(this.str);
  }

  #take(pattern: RegExp): string | undefined {
    const match = this.#search(pattern);
    if (match) this.forwardN(pattern.lastIndex - this.index);
    return match?.[0];
  }

  #withNewlines(text: string): string {
    return text.replaceAll('\n', this.source.settings.newline_sequence);
  }

  /** Reads up to and over the next tag's opening. Nothing comes of a comment that has no text before it. */
  #textToken(): Token | undefined {
    const lineno = this.lineno;
    const opening = this.#search(this.#delimiters.opening);
    const [kind, sign] = Object.entries(opening?.groups ?? {}).find(([, group]) => group !== undefined) ?? [];
    const text = this.#textBefore(opening, kind === 'variable' && sign === '' ? '+' : sign);
    let tag: Token | undefined;
    if (kind === 'block' || kind === 'variable' || kind === 'lineStatement')
      tag = this.#enterCode(kind, opening?.index ?? 0);
    else if (kind === 'raw') tag = this.#rawText();
    else if (kind === 'comment' || kind === 'lineComment') this.#skipComment(kind);
    if (text === '') return tag;
    this.#waiting = tag;
    return { type: 'data', value: this.#withNewlines(text), lineno };
  }

  /** Moves past `tag`, or to the end if there is none. */
  #textBefore(tag: RegExpExecArray | null, sign: string | undefined): string {
    const start = this.index;
    const text = this.str.slice(start, tag?.index);
    this.forwardN(text.length + (tag?.[0].length ?? 0));
    if (sign === '-') return rstrip(text);
    if (sign !== '' || !this.source.settings.lstrip_blocks) return text;
    const lineStart = text.lastIndexOf('\n') + 1;
    const startsLine = lineStart > 0 || start === 0 || this.str.charAt(start - 1) === '\n';
    return startsLine && rstrip(text).length <= lineStart ? text.slice(0, lineStart) : text;
  }

  #enterCode(kind: CodeKind, start: number): Token {
    this.in_code = true;
    this.#tag = { kind, lineno: this.lineno, start };
    return { type: kind === 'variable' ? 'variable-start' : 'block-start', value: '', lineno: this.lineno };
  }

  #rawText(): Token | undefined {
    const lineno = this.lineno;
    const end = this.#search(this.#delimiters.rawEnd);
    if (!end && !this.isFinished()) throw syntaxError(this.source, lineno, "'raw' has no 'endraw'");
    const text = this.#textBefore(end, end?.[1]);
    return text === '' ? undefined : { type: 'data', value: this.#withNewlines(text), lineno };
  }

  #skipComment(kind: 'comment' | 'lineComment'): void {
    if (this.isFinished() || this.#take(this.#delimiters[`${kind}End`]) !== undefined) return;
    const { comment_start_string: start, comment_end_string: end } = this.source.settings;
    throw syntaxError(this.source, this.lineno, `the comment that '${start}' opens has no '${end}'`);
  }

  #codeToken(): Token {
    const end = this.#tagEnd() ?? (this.#take(SPACES) === undefined ? undefined : this.#tagEnd());
    if (end) return end;
    const lineno = this.lineno;
    if (this.isFinished()) throw this.#unclosed();
    const character = this.current();
    if (character === '"' || character === "'") return { type: 'string', value: this.#string(character), lineno };
    if (PUNCTUATION.includes(character)) {
      if ('([{'.includes(character)) this.#openBrackets++;
      if (')]}'.includes(character) && this.#openBrackets-- === 0) throw this.#unexpected(character);
      return super.nextToken() as Token;
    }
    for (const [type, pattern] of WORDS) {
      const value = this.#take(pattern);
      if (value !== undefined) return { type, value, lineno };
    }
    throw this.#unexpected(String.fromCodePoint(this.str.codePointAt(this.index) as number));
  }

  #tagEnd(): Token | undefined {
    if (this.#openBrackets > 0) return undefined;
    const { lineno } = this;
    const kind = this.#tag?.kind;
    if (kind ? this.#take(this.#delimiters[kind]) === undefined : !this.isFinished()) return undefined;
    this.in_code = false;
    const tag = this.#withNewlines(this.str.slice(this.#tag?.start, this.index));
    return {
      type: kind === 'block' || kind === 'lineStatement' ? 'block-end' : 'variable-end',
      value: '',
      lineno,
      tag,
    };
  }

  #unexpected(character: string): Error {
    return syntaxError(this.source, this.lineno, `unexpected character '${character}'`);
  }

  #unclosed(): Error {
    const { block_end_string, variable_end_string } = this.source.settings;
    const tagEnd = this.#tag?.kind === 'block' ? block_end_string : variable_end_string;
    const missing = this.#openBrackets > 0 ? 'a closing bracket' : `'${tagEnd}'`;
    return syntaxError(this.source, this.#tag?.lineno ?? this.lineno, `${missing} is missing`);
  }

  #string(quote: string): string {
    const { str, index, lineno } = this;
    let end = index + 1;
    while (end < str.length && str[end] !== quote) end += str[end] === '\\' ? 2 : 1;
    if (end >= str.length) throw syntaxError(this.source, lineno, `a string has no closing ${quote}`);
    this.forwardN(end + 1 - index);
    const written = this.#withNewlines(str.slice(index + 1, end));
    if (this.source.literalBackslashes && this.#tag?.kind === 'variable') return written;
    return locating(sourceOfLine(this.source, lineno), () => decodeStringLiteral(written));
  }
}
