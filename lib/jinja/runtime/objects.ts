import type { Dict } from '../../python/dict.js';
import { typeError, unsupported } from '../../python/errors.js';
import { toRepr, toText } from '../../python/text.js';
import { type Keywords, PyObject, type Value } from '../../python/values.js';
import type { Context } from '../context.js';
import type { Plugin } from '../declare.js';

/** Holds state of the render that made it, so it must not become a variable's value, which hosts share. */
export abstract class RenderObject extends PyObject {
  override repr(): string {
    throw unsupported(`the text of a ${this.typeName}, which holds a memory address`);
  }
}

/** A method of Jinja's own objects. */
export class NativeFunction extends RenderObject {
  readonly typeName = 'method';

  constructor(
    readonly name: string,
    private readonly run: (args: readonly Value[]) => Value,
    private readonly maximumArguments = Number.POSITIVE_INFINITY,
  ) {
    super();
  }

  override call(args: readonly Value[], keywords: Keywords | undefined): Value {
    if (keywords?.size || args.length > this.maximumArguments) throw typeError(`${this.name}() takes no such argument`);
    return this.run(args);
  }
}

/** A function that every template sees, such as `range`. */
export class GlobalFunction extends PyObject {
  readonly typeName = 'function';

  constructor(
    private readonly plugin: Plugin,
    private readonly attributes: ReadonlyMap<string, Value> = new Map(),
  ) {
    super();
  }

  invoke(args: readonly Value[], keywords: Keywords | undefined, context: Context): Value {
    return this.plugin.invoke(args, keywords, context);
  }

  /** Templates call `invoke`; only a caller that has no context comes here. */
  override call(): Value {
    throw unsupported(`handing ${this.plugin.name} to another function`);
  }

  override attribute(name: string): Value | undefined {
    return this.attributes.get(name);
  }

  override repr(): string {
    throw unsupported(`the text of the function ${this.plugin.name}`);
  }
}

export class Namespace extends RenderObject {
  readonly typeName = 'Namespace';

  constructor(readonly fields: Dict) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return name.startsWith('_') ? undefined : this.fields.get(name);
  }

  override repr(): string {
    return `<Namespace ${toRepr(this.fields)}>`;
  }
}

/** An imported template. As text it is what the template wrote. */
export class TemplateModule extends RenderObject {
  readonly typeName = 'TemplateModule';

  constructor(
    private readonly exports: ReadonlyMap<string, Value>,
    private readonly written: () => Value,
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return this.exports.get(name);
  }

  override str(): string {
    return toText(this.written() ?? '');
  }
}
