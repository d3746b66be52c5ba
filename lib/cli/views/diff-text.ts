import { type Style, styled } from '../terminal.js';
import type { Outline } from './diff-outline.js';
import { indented } from './text.js';

const STYLES: Readonly<Record<string, Style>> = { '-': 'red', '+': 'green', '@': 'cyan', '#': 'dim' };

function coloured(lines: readonly string[]): string[] {
  return lines.map((line) => {
    const style = STYLES[line.charAt(0)];
    return style ? styled(style, line) : line;
  });
}

export function* diffText({ summary, hostLines, sections, uncompared }: Outline): Generator<string> {
  if (hostLines.length > 0) yield* [styled('bold', 'Hosts'), ...indented(coloured(hostLines)), ''];
  for (const { causes, entries } of sections) {
    yield styled('bold', causes ? `Because of ${causes}` : 'Other changes');
    for (const { kind, name, source, hosts, lines } of entries) {
      yield `  ${kind} ${styled('cyan', name)} on ${hosts}  ${styled('dim', source)}`;
      yield* indented(coloured(lines), '    ');
    }
    yield '';
  }
  if (uncompared.length > 0) yield styled('bold', 'Not compared');
  for (const { path, reason, hosts } of uncompared)
    yield `  ${styled('yellow', path)}${hosts && ` on ${hosts}`}: ${reason}`;
  if (uncompared.length > 0) yield '';
  yield summary;
}
