import lexer from 'nunjucks/src/lexer.js';
import parser from 'nunjucks/src/parser.js';
import type { Expression, Name, Statement } from './tree.js';

export type TokenType =
  | 'data'
  | `${'block' | 'variable'}-${'start' | 'end'}`
  | `${'left' | 'right'}-${'paren' | 'bracket' | 'curly'}`
  | 'symbol'
  | 'string'
  | 'int'
  | 'float'
  | 'operator'
  | 'comma'
  | 'colon'
  | 'tilde'
  | 'pipe';

export interface Token {
  readonly type: TokenType;
  readonly value: string;
  readonly lineno: number;
  /** For the end of a tag: the whole tag as written, with the white space after it that it swallows. */
  readonly tag?: string;
}

/** The part of nunjucks 3.2.4's tokenizer that we build on. */
declare class Tokenizer {
  constructor(source: string, options: { tags: { blockEnd: string; variableEnd: string } });
  protected readonly str: string;
  protected readonly index: number;
  lineno: number;
  protected in_code: boolean;
  nextToken(): Token | null;
  protected current(): string;
  protected isFinished(): boolean;
  protected forwardN(count: number): void;
}

/** The part of nunjucks 3.2.4's parser that we build on. */
declare class Parser {
  constructor(tokens: Tokenizer);
  protected readonly tokens: Tokenizer;
  protected readonly breakOnBlocks: readonly string[] | null;
  protected nextToken(): Token | null;
  protected peekToken(): Token | null;
  protected pushToken(token: Token): void;
  protected error(message: string, lineno?: number): Error;
  protected fail(message: string, lineno?: number): never;
  protected expect(type: TokenType): Token;
  protected skip(type: TokenType): boolean;
  protected skipValue(type: TokenType, value: string): boolean;
  protected skipSymbol(name: string): boolean;
  protected advanceAfterBlockEnd(name?: string): Token;
  protected advanceAfterVariableEnd(): void;
  parseNodes(): Statement[];
  protected parseUntilBlocks(...names: string[]): { children: Statement[] };
  protected parseStatement(): Statement | null;
  protected parseWithContext(): boolean | null;
  protected parseExpression(): Expression;
  protected parseInlineIf(): Expression;
  protected parseOr(): Expression;
  protected parseIn(): Expression;
  protected parseConcat(): Expression;
  protected parseAdd(): Expression;
  protected parseMul(): Expression;
  protected parsePow(): Expression;
  protected parseUnary(noFilters?: boolean): Expression;
  protected parseNot(): Expression;
  protected parseFilter(input: Expression): Expression;
  protected parseFilterName(): Name;
  protected parsePrimary(noPostfix?: boolean): Expression;
  protected parsePostfix(target: Expression): Expression;
  protected parseAggregate(): Expression;
}

// nunjucks exports only a factory for its tokenizer.
export const NunjucksTokenizer = lexer.lex('').constructor as typeof Tokenizer;
export const NunjucksParser = parser.Parser as typeof Parser;
