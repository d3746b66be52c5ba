import { checkLimit, currentLimits } from '../../diagnostics/budget.js';
import type { Value } from '../../python/values.js';
import { Output } from '../runtime/output.js';
import type { Render } from '../runtime/render.js';
import { Hole, HoledText } from './hole.js';
import type { Previewing } from './previewing.js';

interface Part {
  readonly value: Value;
  /** The Jinja that gave it. */
  readonly written: string;
}

/** An output that takes holes. As in Ansible, a list becomes text only in the end, with all that was added since. */
export class PreviewOutput extends Output {
  readonly #parts: Part[] = [];
  readonly #longest = currentLimits().textLength;
  #length = 0;

  constructor(
    private readonly render: Render,
    private readonly previewing: Previewing,
  ) {
    super();
  }

  override write(value: Value, written = ''): void {
    if (value === null) return;
    const shown = value instanceof Hole ? value.preview : value;
    this.#length += shown instanceof HoledText ? shown.text.length : typeof shown === 'string' ? shown.length : 1;
    if (this.#length > this.#longest) checkLimit('textLength', this.#length);
    this.#parts.push({ value, written });
  }

  moveTo(other: PreviewOutput): void {
    for (const { value, written } of this.#parts) other.write(value, written);
  }

  /** Every hole among them has a preview. */
  #values(): Value[] {
    return this.#parts.map(({ value, written }) => {
      const hole = value instanceof Hole ? value : this.previewing.spoiled.holeFor(value, true);
      if (!hole) return value;
      const isShown = hole.preview instanceof HoledText || (hole.preview !== undefined && this.#parts.length === 1);
      return isShown
        ? hole
        : new Hole(hole.isSecret, new HoledText(hole.isSecret ? this.previewing.previewer.mask : written));
    });
  }

  #joined(values: readonly Value[]): HoledText {
    const { outputText } = this.render.environment;
    const textOf = (value: Value): string | HoledText => (value instanceof HoledText ? value : outputText(value));
    return HoledText.join(values.map((value) => textOf(value instanceof Hole ? (value.preview ?? '') : value)));
  }

  get text(): string {
    return this.#joined(this.#values()).text;
  }

  override result(): Value {
    const values = this.#values();
    if (values.length <= 1) return values[0] ?? null;
    const holes = values.filter((value) => value instanceof Hole);
    const joined = this.#joined(values);
    return holes.length === 0
      ? joined.text
      : new Hole(
          holes.every(({ isSecret }) => isSecret),
          joined,
        );
  }
}
