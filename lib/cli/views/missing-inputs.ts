import { splitSource } from '../../diagnostics/diagnostic.js';
import type { Need } from '../../diagnostics/unknown.js';
import type { Value } from '../../python/values.js';
import { styled } from '../terminal.js';
import { counted, safe, someOf } from './text.js';
import { inline } from './values.js';

const ADVICE = {
  vault: 'give the vault password (--vault-password-file)',
  role: 'install the required roles and collections (--trust finds them in any folder), and check out submodules',
  facts: "give the hosts' facts (--facts, or `varforge facts import`)",
  result: "give the tasks' results (--results)",
  lookup: 'answer the lookups (--answers)',
  plugin: "let the repo's plugins run (--trust)",
  prompt: 'answer the prompts (-e or --answers)',
  file: 'give the files that cannot be read here (--trust or --answers)',
} as const satisfies Record<Need['kind'], string>;

const HOLE = /\{\{.*?\}\}|\{%.*?%\}/g;

type Kind = keyof typeof ADVICE;

/** A source that could not be opened, and may have overridden almost anything. It is named once, at the end. */
function isUnopenedSource(need: Need): boolean {
  return need.kind === 'vault' || need.kind === 'role' || (need.kind === 'plugin' && !('key' in need));
}

/** The needs to name beside a preview. There are none if it is provisional: whole, unless an unopened source overrides it. */
export function needsToName(needs: readonly Need[], preview: Value | undefined): readonly Need[] {
  const awaited = needs.filter((need) => !isUnopenedSource(need));
  if (awaited.length > 0) return awaited;
  return preview === undefined || inline(preview).search(HOLE) >= 0 ? needs : [];
}

/** Counts what the deferred payloads or variables of one answer wait for, to say what would help the most. */
export class MissingInputs {
  readonly #countByKinds = new Map<string, number>();
  readonly #sources = new Set<string>();

  constructor(private readonly unit: 'payload' | 'variable') {}

  add(needs: readonly Need[], preview: Value | undefined): void {
    const key = [...new Set(needs.map(({ kind }) => kind))].sort().join();
    this.#countByKinds.set(key, (this.#countByKinds.get(key) ?? 0) + 1);
    this.addSources(needs, preview);
  }

  /** Keeps the sources for the last lines, unless they are named beside the preview. */
  addSources(needs: readonly Need[], preview: Value | undefined): void {
    const named = needsToName(needs, preview);
    for (const need of needs.filter((each) => !named.includes(each)))
      this.#sources.add('source' in need ? splitSource(need.source).path : `the role ${'name' in need && need.name}`);
  }

  #settledBy(...kinds: Kind[]): number {
    const isSettled = (key: string): boolean => key.split(',').every((kind) => kinds.includes(kind as Kind));
    return [...this.#countByKinds].reduce((total, [key, count]) => total + (isSettled(key) ? count : 0), 0);
  }

  #advice(): string[] {
    const kinds = [...new Set([...this.#countByKinds.keys()].flatMap((key) => key.split(',') as Kind[]))];
    const best = (choices: Kind[][]): Kind[] =>
      choices.toSorted((one, other) => this.#settledBy(...other) - this.#settledBy(...one))[0] ?? [];
    const line = (words: string, count: number, more = ''): string =>
      `  ${words}: ${counted(count, `${more}${this.unit}`)}`;
    const [first] = best(kinds.map((kind) => [kind]));
    if (!first) return [];
    const alone = this.#settledBy(first);
    const pair = best(
      kinds.flatMap((one) =>
        alone > 0 && one !== first ? [] : kinds.filter((other) => other !== one).map((other) => [one, other]),
      ),
    );
    const together = this.#settledBy(...pair);
    if (alone > 0)
      return [
        line(ADVICE[first], alone),
        ...(together > alone ? [line(`then ${ADVICE[pair[1] as Kind]}`, together - alone, 'more ')] : []),
      ];
    const all = together > 0 ? pair : kinds;
    return [line(all.map((kind) => ADVICE[kind]).join(', and '), this.#settledBy(...all))];
  }

  /** @param sign What marks a provisional value. */
  lines(sign = ''): string[] {
    const sources = safe(someOf([...this.#sources], 3));
    const advice = this.#advice();
    return [
      ...(sources
        ? [`${sign}Provisional values hold unless something that could not be opened overrides them: ${sources}.`]
        : []),
      ...(advice.length > 0 ? ['This would settle the most:', ...advice] : []),
    ];
  }
}

/** Colours the Jinja that stands for what is not known. */
export function withHolesMarked(lines: readonly string[]): string[] {
  return lines.map((line) => line.replace(HOLE, (hole) => styled('yellow', hole)));
}
