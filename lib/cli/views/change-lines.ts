import { diffArrays } from 'diff';
import { unifiedLines } from '../../analysis/diff/unified.js';
import type { Change } from '../../analysis/responses.js';
import { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { indented, safe, shortened, someOf } from './text.js';
import { inline, isMultiline, keyText } from './values.js';

const LONGEST_LINE = 240;
const CONTEXT_CHARACTERS = 40;
const MAX_EDITS = 2000;

/** Beside its arguments, what says most of a payload that only one side runs. */
const MAIN_FIELDS = ['loop', 'when', 'delegateTo', 'error'];

type Side = Value | undefined;

function line(sign: '-' | '+', path: string, text: string | undefined): string[] {
  return text === undefined ? [] : [`${sign} ${path && `${path}: `}${text}`];
}

/** Long texts start shortly before they part, or a shortened line would hide the difference. */
function replacement(path: string, sides: readonly Side[]): string[] {
  const [before, after] = sides.map((side) => (side === undefined ? undefined : inline(side)));
  let same = 0;
  while (before && same < before.length && before[same] === after?.[same]) same++;
  const tail = (text?: string): string | undefined =>
    same > LONGEST_LINE / 2 ? `…${text?.slice(same - CONTEXT_CHARACTERS)}` : text;
  return [...line('-', path, tail(before)), ...line('+', path, tail(after))];
}

/** Members that took the place of as many others are compared with those, and the rest come or go whole. */
function memberDifferences(path: string, before: Value[], after: Value[]): string[] | undefined {
  const parts = diffArrays(before.map(inline), after.map(inline), { maxEditLength: MAX_EDITS });
  let [from, to] = [0, 0];
  return parts?.flatMap(({ added, removed, count, value }, index) => {
    const [start, next, previous] = [from, parts[index + 1], parts[index - 1]];
    if (!added) from += count;
    if (!removed) to += count;
    if (!added && !removed) return [];
    if (added && previous?.removed && previous.count === count) return [];
    if (removed && next?.added && next.count === count)
      return value.flatMap((_, at) => differences(`${path}[${to + at}]`, before[start + at], after[to + at]));
    return value.flatMap((member) => line(added ? '+' : '-', `${path}[]`, member));
  });
}

/** What a long value that comes or goes is compared with, so that it is shown part by part and not cut. */
function emptyLike(value: Side): Side {
  if (value === undefined || (!isMultiline(value) && inline(value).length < LONGEST_LINE / 2)) return undefined;
  return value instanceof Dict ? new Dict() : Array.isArray(value) ? [] : isMultiline(value) ? '' : undefined;
}

function differences(path: string, earlier: Side, later: Side): string[] {
  const [before = emptyLike(later), after = emptyLike(earlier)] = [earlier, later];
  if (before instanceof Dict && after instanceof Dict) {
    const keys = [...new Set([...before.keys(), ...after.keys()])];
    return keys.flatMap((key) =>
      differences(`${path && `${path}.`}${keyText(String(key))}`, before.get(key), after.get(key)),
    );
  }
  if (before !== undefined && after !== undefined && inline(before) === inline(after)) return [];
  if (Array.isArray(before) && Array.isArray(after))
    return memberDifferences(path, before, after) ?? replacement(path, [before, after]);
  const areTexts = typeof before === 'string' && typeof after === 'string';
  const patch = areTexts && [before, after].some(isMultiline) ? unifiedLines(before, after) : undefined;
  return patch ? [...(path ? [`  ${path}:`] : []), ...patch.map(safe)] : replacement(path, [before, after]);
}

/** A payload with its preview laid over it. Nothing for one that is skipped. */
export function fieldsOf(side: Side): Dict | undefined {
  if (!(side instanceof Dict)) return undefined;
  const preview = side.get('preview');
  const fields = preview instanceof Dict ? side.copy().update(preview) : side.copy();
  for (const name of ['preview', 'status']) fields.delete(name);
  return side.get('status') === 'skipped' || fields.has('skipped') ? undefined : fields;
}

/** A task that comes or goes, in a line or two. */
function wholeTask(sign: '-' | '+', fields: Dict, isSkippedElsewhere: boolean): string[] {
  const [action, args] = [String(fields.get('action')), fields.get('args')];
  const own = args instanceof Dict ? args.entries() : [];
  const text = own.map(([key, value]) =>
    key === '_raw_params' ? inline(value) : `${keyText(String(key))}=${inline(value)}`,
  );
  const oneLine = [`${safe(action)}:`, ...text].join(' ');
  const call = oneLine.length < LONGEST_LINE ? [oneLine] : [`${safe(action)}:`, ...indented(text)];
  const rest = fields.entries().filter(([key]) => MAIN_FIELDS.includes(String(key)));
  return [
    ...(isSkippedElsewhere && sign === '+' ? ['- skipped'] : []),
    ...[...call, ...indented(rest.map(([key, value]) => `${key}: ${inline(value)}`))].map((each) => `${sign} ${each}`),
    ...(isSkippedElsewhere && sign === '-' ? ['+ skipped'] : []),
  ];
}

function payloadDifferences({ before, after, diff }: Change<Value>): string[] {
  const [earlier, later] = [fieldsOf(before), fieldsOf(after)];
  const patch = diff?.split('\n').map(safe) ?? [];
  if (!earlier || !later) {
    const isSkipped = before !== undefined && after !== undefined;
    return later ? [...wholeTask('+', later, isSkipped), ...patch] : wholeTask('-', earlier ?? new Dict(), isSkipped);
  }
  const hasFiles = earlier.has('files') || later.has('files');
  for (const fields of diff ? [earlier, later] : []) fields.delete('content');
  // The list of a folder's digests says less than the files themselves.
  return [...differences('', earlier, later), ...(hasFiles ? [] : patch)];
}

function orderLines({ before, after }: Change<Value>): string[] {
  const place = (side: Side): string => {
    const previous = (side as Dict).get('follows') ?? null;
    return previous === null ? 'runs first' : `runs after ${safe(toText(previous))}`;
  };
  const [, ...others] = ((after as Dict).get('tasks') ?? [
    null,
    ...((after as Dict).get('plays') as Value[]),
  ]) as Value[];
  const names = others.map((name) => safe(toText(name)));
  return [`- ${place(before)}`, `+ ${place(after)}`, ...(names.length > 0 ? [`  moved: ${someOf(names, 4)}`] : [])];
}

function errorLine(sign: '-' | '+', error: Change<Value>['afterError'], other: Change<Value>['afterError']): string[] {
  return line(sign, '', error && error.message !== other?.message ? safe(`fails: ${error.message}`) : undefined);
}

function ownLines(change: Change<Value>): string[] {
  const { kind, before, after, beforePreview, afterPreview } = change;
  if (kind === 'order') return orderLines(change);
  const isTask = kind === 'payload' || (kind === 'flow' && change.name.startsWith('meta:'));
  if (isTask) return payloadDifferences(change);
  return differences('', before === undefined ? beforePreview : before, after === undefined ? afterPreview : after);
}

/** One change as lines of a diff, each `safe` and led by `-`, `+`, `@` or a space. */
export function changeLines(change: Change<Value>): string[] {
  const { beforeError, afterError, operands, uncertain, secret } = change;
  const own = [
    ...errorLine('-', beforeError, afterError),
    ...ownLines(change),
    ...errorLine('+', afterError, beforeError),
  ];
  const behind = operands && own.length === 0 ? differences('', operands.before, operands.after) : [];
  const lines = [
    ...own,
    ...(behind.length > 0 ? ['  goes into a part that only a run can work out:', ...behind] : []),
    ...(uncertain && own.length > 0 ? ['  as written; a part that only a run can work out may read it'] : []),
  ];
  if (lines.length > 0) return lines.map((text) => shortened(text, LONGEST_LINE));
  if (secret) return ['  a secret, or something that a secret hides, changed'];
  return [
    uncertain
      ? '  may change: it cannot be computed, and something that goes into it has changed'
      : '  only the order of keys or a type changed',
  ];
}
