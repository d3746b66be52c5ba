import { diffArrays } from 'diff';
import { unifiedLines } from '../../analysis/diff/unified.js';
import type { Change } from '../../analysis/responses.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { safe, shortened } from './text.js';
import { inline, isMultiline, keyText } from './values.js';

const LONGEST_LINE = 240;
const CONTEXT_CHARACTERS = 40;
const MAX_EDITS = 2000;

/** What says most of a payload that only one side runs. */
const MAIN_FIELDS = ['status', 'action', 'args', 'delegateTo', 'error'];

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

function memberDifferences(path: string, before: Value[], after: Value[]): string[] | undefined {
  const parts = diffArrays(before.map(inline), after.map(inline), { maxEditLength: MAX_EDITS });
  return parts?.flatMap(({ added, removed, value }) =>
    added || removed ? value.flatMap((member) => line(added ? '+' : '-', `${path}[]`, member)) : [],
  );
}

function differences(path: string, before: Side, after: Side): string[] {
  if (before instanceof Dict && after instanceof Dict) {
    const keys = [...new Set([...before.keys(), ...after.keys()])];
    return keys.flatMap((key) =>
      differences(`${path && `${path}.`}${keyText(String(key))}`, before.get(key), after.get(key)),
    );
  }
  if (before !== undefined && after !== undefined && inline(before) === inline(after)) return [];
  if (Array.isArray(before) && Array.isArray(after)) {
    if (before.length === after.length)
      return before.flatMap((member, at) => differences(`${path}[${at}]`, member, after[at]));
    return memberDifferences(path, before, after) ?? replacement(path, [before, after]);
  }
  const patch = isMultiline(before) && isMultiline(after) ? unifiedLines(before, after) : undefined;
  return patch ? [...(path ? [`  ${path}:`] : []), ...patch.map(safe)] : replacement(path, [before, after]);
}

function payloadDifferences({ before, after, diff }: Change<Value>): string[] {
  const sides = [before, after].map((side) => (side instanceof Dict ? side : new Dict()));
  const isOneSided = sides.some((side) => side.size === 0 || side.get('status') === 'skipped');
  const isShown = (key: Value): boolean =>
    isOneSided ? MAIN_FIELDS.includes(String(key)) : key !== 'content' || !diff;
  const [earlier, later] = sides.map((side) => new Dict(side.entries().filter(([key]) => isShown(key))));
  return [...differences('', earlier, later), ...(diff?.split('\n').map(safe) ?? [])];
}

function setbackText(error: Change<Value>['afterError'], deferred: readonly string[] | undefined): string | undefined {
  return error ? safe(`fails: ${error.message}`) : deferred && `deferred, needs ${deferred.join(', ')}`;
}

/** One change as lines of a diff, each `safe` and led by `-`, `+`, `@` or a space. */
export function changeLines(change: Change<Value>): string[] {
  if (change.uncertain)
    return ['  may change: it cannot be computed, and its text or something that it reads has changed'];
  const lines = [
    ...line('-', '', setbackText(change.beforeError, change.beforeDeferred)),
    ...(change.kind === 'payload' ? payloadDifferences(change) : differences('', change.before, change.after)),
    ...line('+', '', setbackText(change.afterError, change.afterDeferred)),
  ];
  if (lines.length > 0) return lines.map((text) => shortened(text, LONGEST_LINE));
  return [change.secret ? '  a secret changed' : '  only the order of keys or a type changed'];
}
