import { CST, Lexer } from 'yaml';

type Lexemes = Generator<string, string | null>;

/** The part of the library's lexer that its types keep private. */
const OpenLexer = Lexer as unknown as new () => Pick<Lexer, 'lex'> & {
  /** The least indentation with which a line continues the current value. */
  indentNext: number;
  flowLevel: number;
  /** Whether a colon would end a key here, even without a space after it. */
  flowKey: boolean;
  parseQuotedScalar(): Lexemes;
  parseFlowCollection(): Lexemes;
  charAt(offset: number): string | undefined;
  pushCount(count: number): Generator<string, number>;
  pushIndicators(): Generator<string, number>;
  pushUntil(ends: (character: string | undefined) => boolean): Generator<string, number>;
};

/** Lets quoted text and flow collections continue at any indentation, as libyaml does (yaml-under-indented). */
export class LenientLexer extends OpenLexer {
  override parseQuotedScalar(): Lexemes {
    return this.#atAnyIndentation(super.parseQuotedScalar());
  }

  override parseFlowCollection(): Lexemes {
    return this.#atAnyIndentation(super.parseFlowCollection());
  }

  /** In a flow collection, libyaml takes a lone `-` for text (generated-yaml). */
  override pushCount(count: number): Generator<string, number> {
    const isLoneDash = this.flowLevel > 0 && this.charAt(0) === '-' && /[,\]}]/.test(this.charAt(1) ?? '');
    return isLoneDash ? this.#loneDash() : super.pushCount(count);
  }

  /** In a flow collection, `?` starts a key even without a space after it (yaml-odd-keys-and-anchors). */
  override pushIndicators(): Generator<string, number> {
    return this.flowLevel > 0 && this.charAt(0) === '?' ? this.#tightKey() : super.pushIndicators();
  }

  /** The name of an anchor ends at most punctuation, so `*name: value` has an alias as its key. */
  override pushUntil(ends: (character: string | undefined) => boolean): Generator<string, number> {
    if (this.flowLevel > 0 && this.charAt(0) === '*') this.flowKey = true;
    const isName = this.charAt(0) === '&' || this.charAt(0) === '*';
    return super.pushUntil(isName ? (character) => ends(character) || '?:%@`'.includes(character as string) : ends);
  }

  *#tightKey(): Generator<string, number> {
    const indicators = yield* super.pushIndicators();
    return indicators || (yield* super.pushCount(1)) + (yield* super.pushIndicators());
  }

  /** The library expects a value next, so a comma is taken here. */
  *#loneDash(): Generator<string, number> {
    yield CST.SCALAR;
    const dash = yield* super.pushCount(1);
    return dash + (yield* super.pushCount(this.charAt(0) === ',' ? 1 : 0));
  }

  *#atAnyIndentation(lexemes: Lexemes): Lexemes {
    const { indentNext } = this;
    this.indentNext = 0;
    const nextState = yield* lexemes;
    this.indentNext = indentNext;
    return nextState;
  }
}
