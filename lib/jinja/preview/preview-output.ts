import { checkLimit, currentLimits } from '../../diagnostics/budget.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { Output } from '../runtime/output.js';
import type { Render } from '../runtime/render.js';
import { Hole, HoledText } from './hole.js';
import type { Previewing } from './previewing.js';

interface Part {
  readonly value: Value;
  readonly text: string | HoledText;
}

/** An output that takes holes. Each part becomes text at once, since a later statement may put a secret into it. */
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

  /** A hole comes here with its text, as a macro's or a block's result has it. */
  override write(value: Value): void {
    if (value === null) return;
    if (value instanceof Hole) this.writeHole(value, '');
    else this.#add({ value, text: this.render.environment.outputText(value) });
  }

  /** @param written The Jinja that gave the hole. */
  writeHole(hole: Hole, written: string): void {
    const { preview, isSecret } = hole;
    const text =
      preview instanceof HoledText ? preview : new HoledText(isSecret ? this.previewing.previewer.mask : written);
    this.#add({ value: new Hole(isSecret, preview ?? text), text });
  }

  #add(part: Part): void {
    this.#length += toText(part.text).length;
    if (this.#length > this.#longest) checkLimit('textLength', this.#length);
    this.#parts.push(part);
  }

  get text(): string {
    return this.#parts.map(({ text }) => toText(text)).join('');
  }

  moveTo(other: PreviewOutput): void {
    for (const part of this.#parts) other.#add(part);
  }

  override result(): Value {
    const [first, second] = this.#parts;
    if (!second) return first ? (this.previewing.spoiled.holeFor(first.value, true) ?? first.value) : null;
    const holes = this.#parts.flatMap(({ value }) => (value instanceof Hole ? value : []));
    if (holes.length === 0) return this.text;
    const isSecret = holes.every((hole) => hole.isSecret);
    return new Hole(isSecret, HoledText.join(this.#parts.map(({ text }) => text)));
  }
}
