import type { Outline } from './diff-outline.js';
import { counted, shortened } from './text.js';

/** Lets a job find its earlier comment and replace it. */
const MARKER = '<!-- varforge diff -->';
/** GitHub takes 65,536 characters in a comment. */
const LONGEST_COMMENT = 60_000;
const LONGEST_SPAN = 500;

/** Backticks that nothing in `text` can close. */
function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));
}

/** Users' text stands only in code, where it makes no markup, link or mention. */
function code(text: string): string {
  const shown = shortened(text, LONGEST_SPAN) || ' ';
  const fence = fenceFor(shown, 1);
  return fence.length > 1 ? `${fence} ${shown} ${fence}` : `\`${shown}\``;
}

function diffBlock(lines: readonly string[]): string {
  const text = lines.join('\n');
  const fence = fenceFor(text, 3);
  return `${fence}diff\n${text}\n${fence}`;
}

export function diffMarkdown({ summary, hostLines, sections, uncompared }: Outline): string[] {
  const blocks = [
    // First, so that the cut never takes what a reviewer must look at elsewhere.
    ...uncompared.map(
      ({ path, reason, hosts }, index) =>
        `${index === 0 ? '#### Not compared\n\n' : ''}- ${code(path)}${hosts && ` on ${code(hosts)}`}: ${code(reason)}`,
    ),
    ...(hostLines.length > 0 ? [`#### Hosts\n\n${diffBlock(hostLines)}`] : []),
    ...sections.flatMap(({ causes, entries }) =>
      entries.map(({ kind, name, source, hosts, lines }, index) => {
        const heading = index === 0 ? `#### ${causes ? `Because of ${code(causes)}` : 'Other changes'}\n\n` : '';
        const place = source && ` at ${code(source)}`;
        return `${heading}The ${kind} ${code(name)}${place}, on ${code(hosts)}:\n\n${diffBlock(lines)}`;
      }),
    ),
  ];
  let length = 0;
  const fitting = blocks.filter((block) => {
    length += block.length + 2;
    return length <= LONGEST_COMMENT;
  });
  const left = blocks.length - fitting.length;
  const ending = left > 0 ? [`${counted(left, 'more change')} did not fit. Run \`varforge diff\` to see all.`] : [];
  return [[`${MARKER}\n### Varforge diff`, summary, ...fitting, ...ending].join('\n\n')];
}
