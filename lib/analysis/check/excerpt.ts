import { type Diagnostic, sourceAt, splitSource } from '../../diagnostics/diagnostic.js';
import { readText } from '../../formats/project-files.js';
import type { Project } from '../../project/project.js';
import { setsPassword } from '../../project/secret-names.js';
import type { Excerpt } from '../responses.js';

/** A fault in a long scalar is placed at the scalar's first line, and its subject may be some way below. */
const LINES_SEARCHED = 30;
const LONGEST_LINE = 400;

function indentOf(line: string): number {
  return line.search(/\S|$/);
}

function columnOf(word: string, line: string): number {
  const escaped = word.replace(/[^\p{L}\p{N}_]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}_])${escaped}(?![\\p{L}\\p{N}_])`, 'gu');
  const offsets = Array.from(line.matchAll(pattern), ({ index }) => index);
  // In `port: "{{ port }}"` the second is meant.
  return offsets.find((offset) => offset > line.search(/\{[{%]/)) ?? offsets[0] ?? -1;
}

/** Quotes the lines of a project's files. A secret file is never quoted, nor a line that sets a password. */
export class Excerpts {
  readonly #lines = new Map<string, readonly string[]>();

  constructor(private readonly project: Project) {}

  /** The line at fault, and its source, which is moved to where the subject is written. */
  locate({ source, subject }: Diagnostic): { source: string; excerpt: Excerpt } | undefined {
    if (source === undefined) return undefined;
    const { path, line } = splitSource(source);
    const [first, ...below] = this.#linesOf(path).slice(line - 1, line + LINES_SEARCHED);
    if (first === undefined || first.trim() === '' || first.length > LONGEST_LINE) return undefined;
    for (const [offset, text] of [first, ...below].entries()) {
      if (!subject || text.length > LONGEST_LINE || (text.trim() && indentOf(text) < indentOf(first))) break;
      const at = columnOf(subject, text);
      if (at >= 0)
        return { source: sourceAt(path, line + offset), excerpt: { text, column: at + 1, length: subject.length } };
    }
    return { source, excerpt: { text: first, column: indentOf(first) + 1, length: first.trim().length } };
  }

  #linesOf(path: string): readonly string[] {
    const { files } = this.project;
    let lines = this.#lines.get(path);
    if (!lines) {
      const absolute = this.project.resolve(path);
      const isQuoted = files.kind(absolute) === 'file' && !this.project.isSecretFile(absolute);
      lines = isQuoted
        ? readText(files, absolute)
            .split(/\r?\n/)
            .map((line) => (setsPassword(line) ? '' : line))
        : [];
      this.#lines.set(path, lines);
    }
    return lines;
  }
}
