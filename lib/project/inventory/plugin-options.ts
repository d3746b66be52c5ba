import type { Source } from '../../diagnostics/diagnostic.js';
import { locating, VarforgeError } from '../../diagnostics/errors.js';
import { parseBoolean } from '../../formats/boolean.js';
import { Secret, sourceOfKey } from '../../formats/source-values.js';
import type { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import type { Evaluate } from './constructed.js';
import type { SourceWriter } from './source-writer.js';

export function revealed(value: Value): Value {
  return value instanceof Secret ? value.value : value;
}

/** The file that configures an inventory plugin. */
export class PluginOptions {
  constructor(
    readonly written: Dict,
    private readonly writer: SourceWriter,
    private readonly evaluate: Evaluate,
  ) {}

  get(option: string): Value | undefined {
    return this.written.get(option) ?? undefined;
  }

  templated(option: string): Value | undefined {
    const raw = this.get(option);
    if (raw === undefined) return undefined;
    const target = { inventory: this.writer.inventory, variables: new Map([['option', { raw }]]), useExtraVars: true };
    return locating(this.sourceOf(option), () => revealed(this.evaluate('option', target)));
  }

  flag(option: string, initial = false): boolean {
    const written = this.get(option);
    return written === undefined ? initial : (parseBoolean(written) ?? false);
  }

  get usesExtraVars(): boolean {
    const { config } = this.writer;
    const setting =
      config.env.get('ANSIBLE_INVENTORY_USE_EXTRA_VARS') ?? config.raw('inventory_plugins', 'use_extra_vars');
    return this.flag('use_extra_vars', parseBoolean(setting ?? false));
  }

  sourceOf(option: string): Source {
    return sourceOfKey(this.written, option) ?? this.writer.sourceAt(1);
  }

  refusal(option: string, wanted: string): VarforgeError {
    return new VarforgeError('type', `'${option}' must be ${wanted}`, { source: this.sourceOf(option) });
  }
}
