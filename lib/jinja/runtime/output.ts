import { checkLimit, currentLimits } from '../../diagnostics/budget.js';
import { Undefined, type Value } from '../../python/values.js';
import type { Environment } from '../environment.js';
import { asUndefined } from './failures.js';

/** What a template, macro or block writes. A lone value keeps its type, and several are joined as text. */
export class Output {
  readonly #parts: Value[] = [];
  readonly #longest = currentLimits().textLength;
  #length = 0;

  /** @param stopsAtUndefined True for a whole template. A macro or a `set` block runs on, and is undefined in the end. */
  constructor(private readonly stopsAtUndefined = false) {}

  write(value: Value): void {
    if (value === null) return;
    if (this.stopsAtUndefined && value instanceof Undefined) throw value.error;
    this.#length += typeof value === 'string' ? value.length : 1;
    if (this.#length > this.#longest) checkLimit('textLength', this.#length);
    this.#parts.push(value);
  }

  result(environment: Environment): Value {
    const parts = this.#parts;
    if (parts.length <= 1) return parts[0] ?? null;
    let text = '';
    try {
      for (const part of parts) {
        if (part instanceof Undefined) return part;
        text += typeof part === 'string' ? part : environment.outputText(part);
        if (text.length > this.#longest) checkLimit('textLength', text.length);
      }
    } catch (error) {
      return asUndefined(error);
    }
    return text;
  }
}
