import type { Source } from '../diagnostics/diagnostic.js';
import type { Need } from '../diagnostics/unknown.js';
import { Dict } from '../python/dict.js';
import { PyObject, type Value } from '../python/values.js';

/** A leaf of a loaded file that stands for a value. Scopes resolve these, so templates never meet one. */
export abstract class Placeholder extends PyObject {}

/** Text that the project wrote and that may hold a template. No other text is ever evaluated. */
export class TemplateText extends Placeholder {
  readonly typeName = 'str';

  /** @param source The line on which the text starts. */
  constructor(
    readonly text: string,
    readonly source?: Source,
  ) {
    super();
  }

  override str(): string {
    return this.text;
  }
}

/** An inline `!vault` value, decrypted when it is read. */
export class VaultText extends Placeholder {
  readonly typeName = 'str';

  constructor(
    readonly envelope: string,
    readonly source?: Source,
  ) {
    super();
  }
}

/** A value that came from a vault or was computed from one. Reading it makes the reader's result secret too. */
export class Secret extends Placeholder {
  readonly typeName = 'secret';

  constructor(readonly value: Value) {
    super();
  }
}

/** An inline vault value that a task has stored as it was. */
export class InlineSecret extends Secret {
  constructor(
    text: string,
    readonly envelope: string,
  ) {
    super(text);
  }
}

/** Stands for a value that cannot be known yet. */
export class Unknown extends Placeholder {
  readonly typeName = 'unknown';

  /** @param preview What shows where it is only written out. */
  constructor(
    readonly needs: readonly Need[],
    readonly preview?: Value,
  ) {
    super();
  }
}

/** `$` is here for the legacy dialect, so that one parse serves both. */
const TEMPLATE_START = /\{[{%#]|^#jinja2:|\$[A-Za-z_{]/;

/** Marks the project's own text as a template if it could be one. */
export function trustText(text: string, source?: Source): string | TemplateText {
  return TEMPLATE_START.test(text) ? new TemplateText(text, source) : text;
}

/** The text as written, if the value is text. */
export function writtenText(value: Value | undefined): string | undefined {
  if (typeof value === 'string') return value;
  return value instanceof TemplateText ? value.text : undefined;
}

/** A mapping that remembers where it and its keys were written. */
export class LocatedDict extends Dict {
  /** The texts in it, at any depth, that are marked `!unsafe`. As values they are like any without a template. */
  unsafeTexts: readonly string[] | undefined;
  /** The same for each of its values. */
  unsafeTextsByKey: Map<string, readonly string[]> | undefined;
  readonly #keySources = new Map<Value, Source>();

  constructor(readonly source: Source) {
    super();
  }

  setAt(key: Value, value: Value, source: Source): this {
    this.#keySources.set(key, source);
    return this.set(key, value);
  }

  sourceOf(key: Value): Source {
    return this.#keySources.get(key) ?? this.source;
  }
}

export function sourceOfKey(dict: Dict, key: Value): Source | undefined {
  return dict instanceof LocatedDict ? dict.sourceOf(key) : undefined;
}
