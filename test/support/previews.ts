import { JinjaTokenizer } from '../../lib/jinja/syntax/tokenizer.js';
import { DEFAULT_SETTINGS } from '../../lib/templar/settings.js';

/** The tags of some templates as written, the longest first. A preview's holes are among them. */
export function tagsIn(texts: string[]): string[] {
  const tags = new Set<string>();
  for (const text of texts) {
    const tokens = new JinjaTokenizer({ text, settings: DEFAULT_SETTINGS, extensions: [] }, false);
    try {
      for (let token = tokens.nextToken(); token; token = tokens.nextToken())
        if (token.tag) tags.add(token.tag).add(token.tag.replace('elif', 'if'));
    } catch {
      // What follows a syntax error is in no preview.
    }
  }
  return [...tags].sort((one, other) => other.length - one.length);
}

/** The runs of a preview's text that are outside every hole and unknown block. */
export function knownRuns(preview: string, tags: string[]): string[] {
  const escaped = tags.map((tag) => tag.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const holes = new RegExp(`(${[...escaped, '<secret>\\s*', '\\{\\{[^]*?\\}\\}', '\\{%[^]*?%\\}\\n?'].join('|')})`);
  let depth = 0;
  return preview.split(holes).filter((part, at) => {
    if (at % 2 === 0) return depth === 0;
    if (/^\{%[-+]?\s*(?:if|for|filter|call|block)\b/.test(part)) depth++;
    if (/^\{%[-+]?\s*end(?:if|for|filter|call|block)\b/.test(part)) depth = Math.max(0, depth - 1);
    return false;
  });
}

/** Whether all that a preview shows as known is in the value, in order. */
export function foretells(preview, value, tags: string[]): boolean {
  if (typeof preview === 'string' && /\{[{%]|<secret>/.test(preview)) {
    // Where the holes write nothing, a lone value keeps its type.
    if (typeof value !== 'string') return true;
    let from = 0;
    return knownRuns(preview.trimEnd(), tags).every((run) => {
      from = value.includes(run, from) ? value.indexOf(run, from) + run.length : -1;
      return from >= 0;
    });
  }
  if (Array.isArray(preview)) {
    // A member that is a hole may turn out to be `omit`.
    return (
      Array.isArray(value) &&
      (value.length < preview.length || preview.every((member, at) => foretells(member, value[at], tags)))
    );
  }
  if (typeof preview !== 'object' || preview === null) return preview === value;
  return Object.entries(preview).every(([key, member]) => foretells(member, value?.[key], tags));
}
