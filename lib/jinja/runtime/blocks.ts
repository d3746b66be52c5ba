import { nested, spend } from '../../diagnostics/budget.js';
import { typeError } from '../../python/errors.js';
import { type Keywords, Undefined, type Value } from '../../python/values.js';
import { RenderObject } from './objects.js';
import type { Output } from './output.js';
import type { Page } from './render.js';

/** One definition of a block, as `super` and `self.name` give it. */
export class BlockReference extends RenderObject {
  readonly typeName = 'BlockReference';

  private constructor(
    private readonly page: Page,
    private readonly name: string,
    private readonly level: number,
  ) {
    super();
  }

  static find(page: Page, name: string, level: number): BlockReference | undefined {
    return page.blocks?.get(name)?.[level] && new BlockReference(page, name, level);
  }

  static parent(page: Page, name: string, level: number): Value {
    return BlockReference.find(page, name, level + 1) ?? Undefined.because(`no parent template has a block '${name}'`);
  }

  write(output: Output): void {
    spend(1);
    nested(() => this.page.blocks?.get(this.name)?.[this.level]?.write(this.page, this.level, output));
  }

  override call(args: readonly Value[], keywords: Keywords | undefined): Value {
    if (args.length > 0 || keywords?.size) throw typeError(`the block '${this.name}' takes no arguments`);
    return this.page.render.captureCall('block', (output) => this.write(output));
  }

  override attribute(name: string): Value | undefined {
    return name === 'super' ? BlockReference.parent(this.page, this.name, this.level) : undefined;
  }
}

/** The value of `self`. */
export class TemplateReference extends RenderObject {
  readonly typeName = 'TemplateReference';

  constructor(private readonly page: Page) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return BlockReference.find(this.page, name, 0);
  }
}
