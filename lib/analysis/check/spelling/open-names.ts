import { Unknown } from '../../../formats/source-values.js';
import { HoledText } from '../../../jinja/preview/hole.js';
import { Dict } from '../../../python/dict.js';
import type { Value } from '../../../python/values.js';
import type { TaskPayload } from '../../../tasks/payload.js';
import type { Sighting } from '../report.js';

/** No file can define this, so a scope has it only where any name at all may have been set. */
const ANY_NAME = 'a name that nobody has';

/** Whether the payload waits for a source that may bring names which the repo's own text does not have. */
export function mayGainNames({ needs }: TaskPayload): boolean {
  return needs.some(({ kind }) => /^(?:vault|role|file|plugin)$/.test(kind));
}

function holedTextsIn(value: Value | undefined): string[] {
  if (value instanceof HoledText) return [value.text];
  return (value instanceof Dict ? value.values() : Array.isArray(value) ? value : []).flatMap(holedTextsIn);
}

/**
 * The words in the holes of tasks for which any name may be defined, as after a `set_fact` over the file that a fact
 * picks. No name is undefined there. But unless a source could not be opened, the names still come from the repo.
 */
export class OpenNames {
  readonly #sightings = new Map<string, Sighting[]>();

  add(payload: TaskPayload): void {
    const { preview, scope, host, source } = payload;
    if (!preview || mayGainNames(payload)) return;
    if (!(scope.definition(ANY_NAME)?.raw instanceof Unknown)) return;
    const { args, content, environment, loop, when = [] } = preview;
    for (const text of [...when, ...[args, content, environment, loop].flatMap(holedTextsIn)]) {
      const sightings = this.#sightings.get(text) ?? [];
      this.#sightings.set(text, sightings);
      sightings.push({ host, task: source, isConditional: true });
    }
  }

  sightingsOf(name: string): Sighting[] {
    const word = new RegExp(`(?<![\\w.])${name}(?!\\w)`);
    return [...this.#sightings].flatMap(([text, sightings]) =>
      text.includes(name) && word.test(text) ? sightings : [],
    );
  }
}
