import { type Source, splitSource } from '../../diagnostics/diagnostic.js';
import { indentOf, type SourceLines } from './source-lines.js';

/** It fits Jinja's `{# ... #}` too. */
const IGNORE = /#[-+]?\s*varforge:\s*ignore\s*\[([^\]]*)\]/g;
const COMMENT_LINE = /^\s*\{?#/;

function names(line: string, code: string): boolean {
  return [...line.matchAll(IGNORE)].some(([, codes = '']) => codes.split(/[\s,]+/).includes(code));
}

/** The line, the comments straight above it, and the lines that are indented beneath it. */
function passageAt(lines: readonly string[], line: number, reachesDown: boolean): readonly string[] {
  let [start, end] = [line - 1, line];
  while (COMMENT_LINE.test(lines[start - 1] ?? '')) start--;
  const indent = indentOf(lines[line - 1] ?? '');
  const isBeneath = (text: string): boolean => text.trim() === '' || indentOf(text) > indent;
  while (reachesDown && end < lines.length && isBeneath(lines[end] as string)) end++;
  return lines.slice(start, end);
}

/** No comment can stand inside a block scalar, so one on its key counts for all of it. */
function blockScalarKeyOf(lines: readonly string[], line: number): string | undefined {
  let indent = indentOf(lines[line - 1] ?? '');
  for (let at = line - 2; at >= 0 && indent > 0; at--) {
    const text = lines[at] as string;
    if (text.trim() === '' || indentOf(text) >= indent) continue;
    if (/[:-] +[|>][-+\d]* +#/.test(text)) return text;
    indent = indentOf(text);
  }
  return undefined;
}

/** Whether a comment `# varforge: ignore[CODE]` stands on the finding's line, or anywhere in its task. */
export function isIgnored(
  code: string,
  source: Source | undefined,
  task: Source | undefined,
  files: SourceLines,
): boolean {
  const isNamedAt = (place: Source | undefined, isTask: boolean): boolean => {
    if (place === undefined) return false;
    const { path, line } = splitSource(place);
    const lines = files.of(path);
    const passage = passageAt(lines, line, isTask && !/^[- ]*hosts:/.test(lines[line - 1] ?? ''));
    return [...passage, blockScalarKeyOf(lines, line) ?? ''].some((text) => names(text, code));
  };
  return isNamedAt(source, false) || isNamedAt(task, true);
}
