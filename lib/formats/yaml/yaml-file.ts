import { Composer, CST, type Document, LineCounter, type ParsedNode, Parser, type Scalar, type YAMLError } from 'yaml';
import { checkDeadline, checkLimit, checkMemory } from '../../diagnostics/budget.js';
import { type Source, sourceAt } from '../../diagnostics/diagnostic.js';
import { locating, VarforgeError } from '../../diagnostics/errors.js';
import { lineAt, refuseBinary } from '../text-file.js';
import { readBlockScalar } from './block-scalar.js';
import { LenientLexer } from './lexer.js';

/** Every scalar stays text, since its type follows PyYAML's rules and not the library's. */
const COMPOSING = {
  schema: 'failsafe',
  merge: false,
  resolveKnownTags: false,
  uniqueKeys: false,
  keepSourceTokens: true,
} as const;

const LEXEMES_BETWEEN_CHECKS = 10_000;
/** The library composes a whole document at once, and cannot be stopped while it does. */
const COMPOSED_BYTES_OF_A_LEXEME = 100;

const UNPRINTABLE = /[^\t\n -~\xa0-\ufffd]/;
const USUAL_CAUSES: readonly (readonly [line: RegExp, cause: string, hint: string])[] = [
  [/^ *\t/, 'a tab is used as indentation', 'Use spaces.'],
  [/(?:^\s*|[:-]\s+)\{[{%]/, 'a value that starts with a template needs quotes', 'Write it as `name: "{{ value }}"`.'],
  [/(?:^ *|[:-])\xa0/, 'a no-break space stands for a space', 'Type it again; it comes from pasted text.'],
  [/^```/, "the line is Markdown's code fence", 'Remove it.'],
];

/** The syntax trees of one file, and the positions in it. */
export class YamlFile {
  readonly #lines = new LineCounter();
  readonly #text: string;

  constructor(
    text: string,
    private readonly path: string,
  ) {
    this.#text = text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  }

  #refuseUnprintable(): void {
    refuseBinary(this.#text, this.path);
    const offset = this.#text.search(UNPRINTABLE);
    if (offset < 0) return;
    const code = this.#text.charCodeAt(offset).toString(16).toUpperCase().padStart(4, '0');
    throw new VarforgeError('syntax', `invalid YAML: the control character U+${code} is not allowed`, {
      source: sourceAt(this.path, lineAt(this.#text, offset)),
    });
  }

  parse(): Document.Parsed<ParsedNode>[] {
    this.#refuseUnprintable();
    const documents = [...new Composer<ParsedNode>(COMPOSING).compose(this.#tokens())];
    const fault = documents.flatMap(({ errors }) => errors).find((error) => !isTolerated(error));
    if (fault)
      throw this.fault(
        fault.message.replace(/^[A-Z](?=[a-z ])/, (first) => first.toLowerCase()),
        fault.pos[0],
      );
    return documents;
  }

  sourceAt(offset: number): Source {
    return sourceAt(this.path, this.#lines.linePos(offset).line);
  }

  textOf({ source, srcToken }: Scalar.Parsed): string {
    // The library takes the second half of a doubled quote, at the end of the file, for the closing one.
    if (srcToken?.type === 'single-quoted-scalar' && !srcToken.source.slice(1).replaceAll("''", '').endsWith("'")) {
      throw this.fault("missing closing 'quote", srcToken.offset);
    }
    if (srcToken?.type !== 'block-scalar') return source;
    const { offset, indent } = srcToken;
    return locating(this.sourceAt(offset), () => readBlockScalar(this.#text, offset, indent));
  }

  /** Names the commonest causes, which the parser's own words hide. */
  fault(problem: string, offset: number): VarforgeError {
    const line = this.#text.slice(this.#text.lastIndexOf('\n', offset - 1) + 1).split('\n', 1)[0] ?? '';
    const source = this.sourceAt(offset);
    const [, cause = problem, hint] = USUAL_CAUSES.find(([pattern]) => pattern.test(line)) ?? [];
    return new VarforgeError('syntax', `invalid YAML: ${cause}`, { source, hint });
  }

  #startsLine(offset: number): boolean {
    return offset === 0 || this.#text[offset - 1] === '\n';
  }

  *#tokens(): ReturnType<Parser['parse']> {
    const parser = new Parser(this.#lines.addNewLine);
    this.#lines.addNewLine(0);
    const lexer = new LenientLexer();
    let isPlain = false;
    let lexemes = 0;
    for (const lexeme of lexer.lex(this.#text)) {
      if (lexeme.startsWith('\t') && lexer.flowLevel === 0 && this.#startsLine(parser.offset)) {
        throw this.fault('a line starts with a tab', parser.offset);
      }
      if (lexeme.startsWith('%') && parser.stack.length === 0 && !/^%(?:YAML|TAG)\s/.test(lexeme)) {
        throw this.fault('% starts a directive, and this is none', parser.offset);
      }
      const isLoneMark = lexeme === '?' && this.#text[parser.offset + 1] === ']';
      if (lexer.flowLevel > 0 && (isPlain ? /(?:^|:)\?/.test(lexeme) : isLoneMark)) {
        throw this.fault('inside [ ] or { }, a value with ? at its start or after a colon needs quotes', parser.offset);
      }
      isPlain = lexeme === CST.SCALAR;
      yield* parser.next(lexeme);
      checkLimit('nesting', parser.stack.length);
      if (++lexemes % LEXEMES_BETWEEN_CHECKS > 0) continue;
      checkDeadline();
      checkMemory(lexemes * COMPOSED_BYTES_OF_A_LEXEME);
    }
    yield* parser.end();
  }
}

/** libyaml takes a comment straight after a quote or a bracket, and punctuation straight after an anchor. */
function isTolerated(error: YAMLError): boolean {
  return /^(?:Comments|Tags and anchors) must be separated/.test(error.message);
}
