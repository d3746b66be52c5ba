import { spend } from '../../diagnostics/budget.js';
import { implicitType } from '../yaml/scalars.js';
import type { CollectionNode, ScalarNode, YamlNode } from './nodes.js';
import { Page } from './page.js';
import { keepsFinalBreaks, LINE_BREAK, settleStyle, writeBlockScalar, writeFlowScalar } from './scalar-styles.js';

export interface Layout {
  /** Anything but 2 to 9 means 2. */
  readonly indent?: number | undefined;
  /** Negative for no limit. Anything up to twice the indent means 80. */
  readonly width?: number | undefined;
  readonly lineBreak?: string | undefined;
  readonly canonical?: boolean | undefined;
  readonly explicitStart?: boolean | undefined;
  readonly explicitEnd?: boolean | undefined;
  /** Such as `1.1`, for a `%YAML` directive. */
  readonly version?: string | undefined;
}

type Role = 'member' | 'simple key' | 'key or value';

/** The indentation around the root node. */
const OUTSIDE = -1;
const LONGEST_SIMPLE_KEY_BYTES = 128;

/** Lays out one document as libyaml does. */
export class Emitter {
  readonly #page: Page;
  readonly #step: number;
  readonly #written = new Set<CollectionNode>();
  #flowDepth = 0;
  #needsEndMarker = false;

  constructor(private readonly layout: Layout) {
    const { indent = 0, width = 0, lineBreak = '\n' } = layout;
    this.#step = indent >= 2 && indent <= 9 ? indent : 2;
    this.#page = new Page(width < 0 ? Number.POSITIVE_INFINITY : width > 2 * this.#step ? width : 80, lineBreak);
  }

  document(root: YamlNode): string {
    const page = this.#page;
    const { canonical, explicitStart, explicitEnd, version } = this.layout;
    if (version) page.token(`%YAML ${version}`);
    if (version || canonical || explicitStart) this.#marker('---');
    if (canonical) page.indentTo(0);
    this.#node(root, OUTSIDE, 'member');
    if (explicitEnd || this.#needsEndMarker) this.#marker('...');
    page.indentTo(0);
    return page.text;
  }

  #marker(text: string): void {
    this.#page.indentTo(0);
    this.#page.token(text);
  }

  /** @param outer The indentation of the collection that holds the node. */
  #node(node: YamlNode, outer: number, role: Role): void {
    spend(1);
    const indent = Math.max(outer, 0) + this.#step;
    if (node.kind === 'scalar') this.#scalar(node, indent, role === 'simple key');
    else if (this.#written.has(node)) this.#page.token(`*${node.anchor}${role === 'simple key' ? ' ' : ''}`);
    else {
      if (node.anchor) {
        this.#written.add(node);
        this.#page.token(`&${node.anchor}`);
      }
      if (this.layout.canonical) this.#page.token(`!!${node.kind}`);
      if (this.#flowDepth > 0 || this.layout.canonical || node.flow || node.children.length === 0) {
        this.#flow(node, indent);
      } else if (outer === OUTSIDE) this.#block(node, 0);
      else this.#block(node, node.kind === 'seq' && role !== 'member' && !this.#page.inIndentation ? outer : indent);
    }
  }

  #scalar({ tag, text, style: wish }: ScalarNode, indent: number, isSimpleKey: boolean): void {
    const place = { inFlow: this.#flowDepth > 0, isSimpleKey, indent };
    const needsQuotes = wish === '' && tag === 'str' && implicitType(text) !== 'str';
    const style = this.layout.canonical ? '"' : settleStyle(text, needsQuotes ? "'" : wish, place);
    if (tag === 'vault') this.#page.token('!vault');
    else if (this.layout.canonical || tag === 'binary') this.#page.token(`!!${tag}`);
    else if (tag !== 'str' && style !== '') this.#page.token('!');
    if (style === '|' || style === '>') {
      writeBlockScalar(this.#page, text, style, indent, this.#step);
      this.#needsEndMarker = keepsFinalBreaks(text);
    } else writeFlowScalar(this.#page, text, style, place);
  }

  #flow({ kind, children }: CollectionNode, indent: number): void {
    const page = this.#page;
    const { canonical } = this.layout;
    const wrap = (): void => {
      if (canonical || page.isPastWidth) page.indentTo(indent);
    };
    page.token(kind === 'seq' ? '[' : '{');
    page.afterSpace = true;
    this.#flowDepth++;
    for (let index = 0; index < children.length; index++) {
      if (index > 0) page.write(',');
      wrap();
      if (kind === 'map') {
        const key = children[index++] as YamlNode;
        if (canonical || !this.#simpleKey(key, indent)) {
          page.token('?');
          this.#node(key, indent, 'key or value');
          wrap();
          page.token(':');
        }
      }
      this.#node(children[index] as YamlNode, indent, 'member');
    }
    this.#flowDepth--;
    if (canonical && children.length > 0) {
      page.write(',');
      page.indentTo(indent - this.#step);
    }
    page.write(kind === 'seq' ? ']' : '}');
  }

  #block({ kind, children }: CollectionNode, indent: number): void {
    const page = this.#page;
    for (let index = 0; index < children.length; index++) {
      page.indentTo(indent);
      if (kind === 'seq') page.blockIndicator('-');
      else {
        const key = children[index++] as YamlNode;
        if (!this.#simpleKey(key, indent)) {
          page.blockIndicator('?');
          this.#node(key, indent, 'key or value');
          page.indentTo(indent);
          page.blockIndicator(':');
        }
      }
      this.#node(children[index] as YamlNode, indent, kind === 'seq' ? 'member' : 'key or value');
    }
  }

  /** Writes the key and its colon, if it is short enough to need no `?`. */
  #simpleKey(key: YamlNode, indent: number): boolean {
    const isSimple =
      key.kind === 'scalar'
        ? !LINE_BREAK.test(key.text) && Buffer.byteLength(key.text) <= LONGEST_SIMPLE_KEY_BYTES
        : key.children.length === 0 || this.#written.has(key);
    if (isSimple) {
      this.#node(key, indent, 'simple key');
      this.#page.write(':');
    }
    return isSimple;
  }
}
