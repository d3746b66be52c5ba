import { nested } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { ExpressionParser } from './expression-parser.js';
import type { Token, TokenType } from './nunjucks.js';
import { sourceOfLine } from './settings.js';
import type { Body, Expression, MacroDefinition, Statement, StatementOf, Target } from './tree.js';

/** The tags that exist only with one of Jinja's bundled extensions. */
const EXTENSION_TAGS = new Map([
  ['do', 'jinja2.ext.do'],
  ['break', 'jinja2.ext.loopcontrols'],
  ['continue', 'jinja2.ext.loopcontrols'],
  ['trans', 'jinja2.ext.i18n'],
  ['debug', 'jinja2.ext.debug'],
]);

/** Parsed by nunjucks as it is. */
const INHERITED_TAGS = ['extends', 'import'];

type TagParser = (parser: TemplateParser, tag: Token) => Statement;

/** nunjucks' parser with Jinja's statements. */
export class TemplateParser extends ExpressionParser {
  static readonly #tags = new Map<string, TagParser>([
    ['if', (parser, tag) => parser.#parseIf(tag)],
    ['for', (parser, tag) => parser.#parseFor(tag)],
    ['set', (parser, tag) => parser.#parseSet(tag)],
    ['with', (parser, tag) => parser.#parseWith(tag)],
    ['filter', (parser, tag) => parser.#parseFilterBlock(tag)],
    ['macro', (parser, tag) => parser.#parseMacro(tag)],
    ['call', (parser, tag) => parser.#parseCallBlock(tag)],
    ['block', (parser, tag) => parser.#parseBlock(tag)],
    ['include', (parser, tag) => parser.#parseInclude(tag)],
    ['from', (parser, tag) => parser.#parseFrom(tag)],
    ['autoescape', (parser, tag) => parser.#parseAutoescape(tag)],
    [
      'print',
      (parser, { lineno }) => ({
        typename: 'Output',
        lineno,
        children: parser.#parseList(() => parser.parseInlineIf()),
      }),
    ],
    ['do', (parser, { lineno }) => ({ typename: 'Do', lineno, value: parser.parseExpression() })],
    ['break', (_parser, { lineno }) => ({ typename: 'Break', lineno })],
    ['continue', (_parser, { lineno }) => ({ typename: 'Continue', lineno })],
  ]);

  /** Those of the statement that is being read. */
  #writtenTags: string[] = [];

  override parseNodes(): Statement[] {
    const body: Statement[] = [];
    for (let token = this.nextToken(); token; token = this.nextToken()) {
      const { type, value, lineno } = token;
      const statement: Statement | null =
        type === 'data'
          ? { typename: 'Output', lineno, children: [{ typename: 'TemplateData', lineno, value }] }
          : this.#withTags(() => (type === 'block-start' ? this.parseStatement() : this.#parseOutput(lineno)));
      if (!statement) break;
      body.push(statement);
    }
    return body;
  }

  #withTags(parse: () => Statement | null): Statement | null {
    const outer = this.#writtenTags;
    this.#writtenTags = [];
    const statement = parse();
    const tags = this.#writtenTags;
    this.#writtenTags = outer;
    return statement && Object.assign(statement, { tags });
  }

  #parseOutput(lineno: number): Statement {
    const children = [this.parseExpression()];
    this.advanceAfterVariableEnd();
    return { typename: 'Output', lineno, children };
  }

  protected override expect(type: TokenType): Token {
    const token = super.expect(type);
    if (token.tag !== undefined) this.#writtenTags.push(token.tag);
    return token;
  }

  /** `null` at a tag that ends the body being read. */
  protected override parseStatement(): Statement | null {
    const tag = this.next;
    if (tag.type !== 'symbol') this.unexpected('the name of a tag');
    if (this.breakOnBlocks?.includes(tag.value) || INHERITED_TAGS.includes(tag.value)) return super.parseStatement();
    const parse = TemplateParser.#tags.get(tag.value);
    const extension = EXTENSION_TAGS.get(tag.value);
    const enabled = extension === undefined || this.source.extensions.includes(extension);
    if (!parse || !enabled) throw this.#unknownTag(tag, extension);
    this.nextToken();
    const statement = nested(() => parse(this, tag));
    this.expect('block-end');
    return statement;
  }

  protected override advanceAfterBlockEnd(): Token {
    return this.expect('block-end');
  }

  #unknownTag({ value: name, lineno }: Token, extension: string | undefined): VarforgeError {
    const details = { source: sourceOfLine(this.source, lineno), subject: name };
    const { extensions } = this.source;
    const mayBeExtension = extension
      ? extensions.includes(extension)
      : extensions.some((other) => !other.startsWith('jinja2.'));
    if (mayBeExtension)
      return new VarforgeError('unsupported', `no supported Jinja extension has the tag '${name}'`, details);
    const awaited = this.breakOnBlocks ?? [];
    const instead = awaited.length > 0 ? `; the open block ends with '${awaited.at(-1)}'` : '';
    const hint = extension
      ? `Add ${extension} to jinja2_extensions in ansible.cfg.`
      : didYouMean(name, [...awaited, ...TemplateParser.#tags.keys(), ...INHERITED_TAGS]);
    return new VarforgeError('syntax', `unexpected tag '${name}'${instead}`, { ...details, hint });
  }

  /** Reads from the end of the current tag to the name of one of `ends`, which is left to read. */
  #parseBody(opening: Token, ...ends: string[]): Body {
    this.skip('colon');
    this.expect('block-end');
    const { children } = this.parseUntilBlocks(...ends);
    if (!this.peekToken()) this.fail(`'${opening.value}' has no '${ends.at(-1)}'`, opening.lineno);
    return children;
  }

  #parseLastBody(opening: Token): Body {
    const body = this.#parseBody(opening, `end${opening.value}`);
    this.nextToken();
    return body;
  }

  #parseOtherwise(opening: Token): Body {
    return this.expect('symbol').value === 'else' ? this.#parseLastBody(opening) : [];
  }

  /** Members separated by commas, up to the end of the tag. */
  #parseList<Member>(parseMember: () => Member): Member[] {
    if (this.next.type === 'block-end') return [];
    const members = [parseMember()];
    while (this.skip('comma')) members.push(parseMember());
    return members;
  }

  #expectWord(type: 'symbol' | 'operator', word: string): void {
    if (!this.skipValue(type, word)) this.unexpected(`'${word}'`);
  }

  #parseName(): string {
    const name = this.parsePrimary(true);
    return name.typename === 'Symbol' ? name.value : this.fail('expected a name', name.lineno);
  }

  #parseTarget(withNamespace = false): Target {
    return this.#asTarget(this.parseTuple(() => this.parsePrimary(!withNamespace)));
  }

  #asTarget(node: Expression): Target {
    const { lineno } = node;
    if (node.typename === 'Symbol') return node;
    if (node.typename === 'Tuple')
      return { typename: 'Unpack', lineno, children: node.children.map((child) => this.#asTarget(child)) };
    if (node.typename === 'Attribute' && node.target.typename === 'Symbol') {
      return { typename: 'NamespaceField', lineno, namespace: node.target, name: node.name };
    }
    return this.fail('only a name, or a field of a namespace, can be assigned to', lineno);
  }

  #parseIf(tag: Token): Statement {
    const branches: { test: Expression; body: Body }[] = [];
    do
      branches.push({
        test: this.parseTuple(() => this.parseOr()),
        body: this.#parseBody(tag, 'elif', 'else', 'endif'),
      });
    while (this.skipSymbol('elif'));
    return { typename: 'If', lineno: tag.lineno, branches, otherwise: this.#parseOtherwise(tag) };
  }

  #parseFor(tag: Token): Statement {
    const target = this.#parseTarget();
    this.#expectWord('symbol', 'in');
    return {
      typename: 'For',
      lineno: tag.lineno,
      target,
      source: this.parseTuple(() => this.parseOr()),
      test: this.skipSymbol('if') ? this.parseInlineIf() : undefined,
      recursive: this.skipSymbol('recursive'),
      body: this.#parseBody(tag, 'else', 'endfor'),
      otherwise: this.#parseOtherwise(tag),
    };
  }

  #parseSet(tag: Token): Statement {
    const target = this.#parseTarget(true);
    const value = this.skipValue('operator', '=') ? this.parseExpression() : this.#parseCapture(tag, this.skip('pipe'));
    return { typename: 'Set', lineno: tag.lineno, target, value };
  }

  #parseFilterBlock(tag: Token): Statement {
    return { typename: 'Output', lineno: tag.lineno, children: [this.#parseCapture(tag, true)] };
  }

  /** The filters are written before the body that is their input. */
  #parseCapture(tag: Token, filtered: boolean): Expression {
    const capture = { typename: 'Capture' as const, lineno: tag.lineno, body: [] as Body };
    let value: Expression = capture;
    for (let more = filtered; more; more = this.skip('pipe')) value = this.parseOneFilter(value);
    capture.body = this.#parseLastBody(tag);
    return value;
  }

  #parseWith(tag: Token): Statement {
    const bindings = this.#parseList((): [Target, Expression] => {
      const target = this.#parseTarget();
      this.#expectWord('operator', '=');
      return [target, this.parseInlineIf()];
    });
    return { typename: 'With', lineno: tag.lineno, bindings, body: this.#parseLastBody(tag) };
  }

  /** Native output is never escaped, so the block only opens a scope. */
  #parseAutoescape(tag: Token): Statement {
    this.parseInlineIf();
    return { typename: 'With', lineno: tag.lineno, bindings: [], body: this.#parseLastBody(tag) };
  }

  #parseParameters(): MacroDefinition['parameters'] {
    this.expect('left-paren');
    if (this.skip('right-paren')) return [];
    const parameters = this.#parseList(() => ({
      name: this.#parseName(),
      fallback: this.skipValue('operator', '=') ? this.parseInlineIf() : undefined,
    }));
    this.expect('right-paren');
    if (new Set(parameters.map(({ name }) => name)).size < parameters.length) this.fail('a parameter is named twice');
    if (parameters.some(({ fallback }, index) => !fallback && parameters[index - 1]?.fallback)) {
      this.fail('a parameter without a default follows one with a default');
    }
    return parameters;
  }

  #parseMacro(tag: Token): Statement {
    const name = this.#parseName();
    const parameters = this.#parseParameters();
    return { typename: 'Macro', lineno: tag.lineno, name, parameters, body: this.#parseLastBody(tag) };
  }

  #parseCallBlock(tag: Token): Statement {
    const parameters = this.next.type === 'left-paren' ? this.#parseParameters() : [];
    const call = this.parseInlineIf();
    if (call.typename !== 'Call') return this.fail("'call' needs a call, such as name()", tag.lineno);
    return {
      typename: 'CallBlock',
      lineno: tag.lineno,
      call,
      caller: { name: 'caller', parameters, body: this.#parseLastBody(tag) },
    };
  }

  #parseBlock(tag: Token): Statement {
    const name = this.expect('symbol').value;
    const scoped = this.skipSymbol('scoped');
    const required = this.skipSymbol('required');
    const body = this.#parseLastBody(tag);
    this.skipSymbol(name);
    if (required && !body.every(isBlank)) this.fail('a required block may hold only comments and space', tag.lineno);
    return { typename: 'Block', lineno: tag.lineno, name, scoped, required, body };
  }

  #parseInclude({ lineno }: Token): Statement {
    const template = this.parseInlineIf();
    const ignoreMissing = this.skipSymbol('ignore');
    if (ignoreMissing) this.#expectWord('symbol', 'missing');
    return { typename: 'Include', lineno, template, ignoreMissing, withContext: this.parseWithContext() ?? true };
  }

  #parseFrom({ lineno }: Token): Statement {
    const template = this.parseInlineIf();
    this.#expectWord('symbol', 'import');
    const names: StatementOf<'FromImport'>['names'][number][] = [];
    let withContext = this.parseWithContext();
    while (withContext === null) {
      const name = this.#parseName();
      if (name.startsWith('_')) this.fail(`'${name}' cannot be imported, since it starts with an underscore`, lineno);
      names.push({ name, alias: this.skipSymbol('as') ? this.#parseName() : name });
      const more = this.skip('comma');
      withContext = this.parseWithContext();
      if (!more) break;
    }
    return { typename: 'FromImport', lineno, template, names, withContext };
  }
}

function isBlank(statement: Statement): boolean {
  return (
    statement.typename === 'Output' &&
    statement.children.every((child) => child.typename === 'TemplateData' && !child.value.trim())
  );
}
