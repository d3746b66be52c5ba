import { UnknownValue } from '../../diagnostics/unknown.js';
import type { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import { addMarks, SECRET } from '../marks.js';

/** The request's `env` as templates see it. Reading one of its secret names makes the reader's result secret. */
export class TemplateEnvironment extends Map<string, string> {
  readonly #secretNames: ReadonlySet<string>;

  /** @param secretNames One that `env` lacks is set, and its value withheld. */
  constructor(
    env: ReadonlyMap<string, string>,
    secretNames: readonly string[],
    private readonly answers: Dict,
  ) {
    super(env);
    this.#secretNames = new Set(secretNames);
  }

  override get(name: string): string | undefined {
    if (!this.#secretNames.has(name)) return super.get(name);
    const key = `env:${name}`;
    const value = super.get(name) ?? this.answers.get(key);
    if (value === undefined) throw new UnknownValue([{ kind: 'lookup', name: 'env', key }]);
    addMarks(SECRET);
    return toText(value);
  }
}
