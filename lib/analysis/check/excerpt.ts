import { type Diagnostic, sourceAt, splitSource } from '../../diagnostics/diagnostic.js';
import type { Excerpt } from '../responses.js';
import { indentOf, type SourceLines } from './source-lines.js';

/** A fault in a long scalar is placed at the scalar's first line, and its subject may be some way below. */
const LINES_SEARCHED = 30;
const LONGEST_LINE = 400;

function columnOf(word: string, line: string): number {
  const escaped = word.replace(/[^\p{L}\p{N}_]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}_])${escaped}(?![\\p{L}\\p{N}_])`, 'gu');
  const offsets = Array.from(line.matchAll(pattern), ({ index }) => index);
  // In `port: "{{ port }}"` the second is meant.
  return offsets.find((offset) => offset > line.search(/\{[{%]/)) ?? offsets[0] ?? -1;
}

/** The line at fault, and its source, which is moved to where the subject is written. */
export function locate(
  { source, subject }: Pick<Diagnostic, 'source' | 'subject'>,
  lines: SourceLines,
): { source: string; excerpt: Excerpt } | undefined {
  if (source === undefined) return undefined;
  const { path, line } = splitSource(source);
  const [first, ...below] = lines.quotable(path).slice(line - 1, line + LINES_SEARCHED);
  if (first === undefined || first.trim() === '' || first.length > LONGEST_LINE) return undefined;
  for (const [offset, text] of [first, ...below].entries()) {
    if (!subject || text.length > LONGEST_LINE || (text.trim() && indentOf(text) < indentOf(first))) break;
    const at = columnOf(subject, text);
    if (at >= 0)
      return { source: sourceAt(path, line + offset), excerpt: { text, column: at + 1, length: subject.length } };
  }
  return { source, excerpt: { text: first, column: indentOf(first) + 1, length: first.trim().length } };
}
