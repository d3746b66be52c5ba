import { encodeValue } from '../../eval/encode.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { indented, quotedLines, safe } from './text.js';

const LONGEST_INLINE = 72;

export function keyText(key: string): string {
  return /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(key) ? key : safe(JSON.stringify(key));
}

/** One line. Text is always quoted, so that `"80"` and `80` differ. */
export function inline(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (!(value instanceof Dict)) return safe(encodeValue(value, false));
  return `{${value
    .entries()
    .map(([key, member]) => `${keyText(String(key))}: ${inline(member)}`)
    .join(', ')}}`;
}

export function isMultiline(value: Value | undefined): value is string {
  return typeof value === 'string' && value.trimEnd().includes('\n');
}

/** The lines of a value that is too long for one. */
function blockOf(value: Value): string[] | undefined {
  if (isMultiline(value)) return quotedLines(value);
  if (value === null || typeof value !== 'object' || inline(value).length <= LONGEST_INLINE) return undefined;
  if (value instanceof Dict)
    return value.entries().flatMap(([key, member]) => labelled(`${keyText(String(key))}:`, member));
  return (value as Value[]).flatMap((member) => {
    const [first, ...rest] = blockOf(member) ?? [inline(member)];
    return [`- ${first}`, ...indented(rest)];
  });
}

/** A value after its label, or beneath it. */
export function labelled(label: string, value: Value): string[] {
  const block = blockOf(value);
  return block ? [label, ...indented(block)] : [`${label} ${inline(value)}`];
}

export function recordLines(record: Readonly<Record<string, Value>>): string[] {
  return Object.entries(record).flatMap(([name, value]) => labelled(`${keyText(name)}:`, value));
}
