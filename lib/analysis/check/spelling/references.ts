import { type Source, sourceAt } from '../../../diagnostics/diagnostic.js';

/** A word in a file's Jinja that may be a variable, with the keys that follow it. */
export interface Reference {
  readonly name: string;
  readonly keys: readonly string[];
  /** Whether `is defined` or `default` comes next. */
  readonly isGuarded: boolean;
  readonly source: Source;
}

/** A name with the keys that follow it, then whether the last is called, and then whether the whole is guarded. */
const PATH =
  /(?<![\w./-])([A-Za-z_]\w*)(?=((?:\.\w+|\[[^[\]]*\])*)(\(|\s*(?:is +(?:not +)?(?:un)?defined|\|\s*(?:default|d)\b))?)/g;
const KEY = /\.(\w+)|\[\s*['"](\w+)['"]\s*\]|\[[^\]]*\]/g;
const EXPRESSIONS = /\{\{[\s\S]*?\}\}|\{%[\s\S]*?%\}/g;
/** A condition has no braces. It goes on for as long as its lines are indented beneath the keyword. */
const CONDITIONS = /^([ -]*)(?:when|changed_when|failed_when|until|that|var):.*(?:\n(?=[ ]*[ -]).*)*/gm;
const COMMENTS = { yaml: /(?<=^|\s)#.*/gm, jinja: /\{#[\s\S]*?#\}|\{%-?\s*raw\s*-?%\}[\s\S]*?endraw/g };

function blanked(text: string): string {
  return text.replace(/[^\n]/g, ' ');
}

function ownLines(condition: string, indent: number): string {
  const [first, ...below] = condition.split('\n');
  const end = below.findIndex((line) => line.search(/\S/) <= indent && !line.startsWith(`${' '.repeat(indent)}- `));
  return [first, ...(end < 0 ? below : below.slice(0, end))].join('\n');
}

/** The Jinja in a file, each piece with its offset. */
function* jinjaIn(text: string, isYaml: boolean): Generator<[string, number]> {
  const bare = text.replace(COMMENTS[isYaml ? 'yaml' : 'jinja'], blanked);
  for (const { 0: piece, index } of bare.matchAll(EXPRESSIONS)) yield [piece, index];
  const conditions = new RegExp(CONDITIONS);
  for (let found = isYaml && conditions.exec(bare); found; found = conditions.exec(bare)) {
    const piece = ownLines(found[0], found[1]?.length ?? 0);
    conditions.lastIndex = found.index + piece.length;
    yield [piece, found.index];
  }
}

/** It goes by the text alone, and so sees every branch, and files that do not parse. */
export function referencesIn(path: string, text: string): Reference[] {
  const references: Reference[] = [];
  let [line, counted] = [1, 0];
  const pieces = [...jinjaIn(text, /\.ya?ml$/.test(path))].sort(([, one], [, other]) => one - other);
  for (const [piece, offset] of pieces) {
    for (; counted < offset; counted++) if (text[counted] === '\n') line++;
    for (const [below, part] of piece.split('\n').entries()) {
      for (const [, name = '', tail = '', after] of part.matchAll(PATH)) {
        // A key that is computed is left empty.
        const all = Array.from(tail.matchAll(KEY), ([, dotted, quoted]) => dotted ?? quoted ?? '');
        const keys = after === '(' ? all.slice(0, -1) : all;
        references.push({
          name,
          keys,
          isGuarded: after !== undefined && after !== '(',
          source: sourceAt(path, line + below),
        });
      }
    }
  }
  return references;
}
