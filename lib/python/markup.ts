import { compareText, textLength } from './code-points.js';
import { plainText } from './identity.js';
import { reserveCharacters } from './strings.js';
import { toRepr, toText } from './text.js';
import { PyObject, type Value } from './values.js';

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  "'": '&#39;',
  '"': '&#34;',
};

/** MarkupSafe's subclass of `str` for text that is safe in HTML. It escapes any plain text that is added to it. */
export class Markup extends PyObject {
  readonly typeName = 'Markup';

  constructor(readonly text: string) {
    super();
  }

  override str(): string {
    return this.text;
  }

  override repr(): string {
    return `Markup(${toRepr(this.text)})`;
  }

  override length(): number {
    return textLength(this.text);
  }

  override members(): readonly Value[] {
    return [...this.text];
  }

  override equals(other: Value): boolean {
    return unmarked(other) === this.text;
  }

  override compare(other: Value): number | undefined {
    const text = unmarked(other);
    return typeof text === 'string' ? compareText(this.text, text) : undefined;
  }
}

/** For code that takes `Markup` as any other text. */
export function unmarked(value: Value): Value {
  return value instanceof Markup ? value.text : plainText(value);
}

/** The value as text that is safe in HTML. `Markup` is not escaped twice. */
export function escapeHtml(value: Value): string {
  if (value instanceof Markup) return value.text;
  const escaped = toText(value).replace(/[&<>'"]/g, (character) => ENTITIES[character] as string);
  reserveCharacters(escaped.length);
  return escaped;
}
