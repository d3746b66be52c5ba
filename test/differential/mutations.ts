// Edits one line of a project at random, and asks whether a `diff` that knows nothing notices what a full plan does.
import type { Random } from 'random-js';
import { ask } from '../support/ask.js';

type Files = Record<string, string | Uint8Array>;

/** A project, and the request of a plan that is given everything. */
export interface Subject {
  readonly files: Files;
  readonly request: Record<string, unknown>;
}

const FLIPS = { true: 'false', false: 'true', '==': '!=', '!=': '==', present: 'absent', and: 'or', or: 'and' };
const ADDED_LINE = 'a line that was added';
const SLIP = 'nothing_defines_this';

function editedLine(line: string, random: Random): string {
  // Keys mostly make a file invalid when they are edited, which is the easy case.
  const start = random.bool(0.9) ? line.indexOf(': ') + 1 : 0;
  const words = [...line.slice(start).matchAll(/\w+|[=!]=/g)];
  if (words.length === 0) return `${line}x`;
  const { 0: word, index } = random.pick(words);
  const other = Object.hasOwn(FLIPS, word) ? FLIPS[word] : /^\d+$/.test(word) ? String(Number(word) + 1) : `${word}x`;
  return line.slice(0, start + index) + other + line.slice(start + index + word.length);
}

export function mutate({ files }: Subject, paths: readonly string[], random: Random) {
  const path = random.pick(paths);
  const lines = Buffer.from(files[path]).toString().split('\n');
  const candidates = [...lines.keys()].filter((at) => /^\s*(?:[^\s#-]|- )/.test(lines[at]));
  const at = random.pick(candidates.length > 0 ? candidates : [0]);
  const kind = random.pick(['edit', 'edit', 'edit', 'delete', 'swap']);
  if (kind === 'edit') lines[at] = editedLine(lines[at], random);
  else if (kind === 'delete') lines.splice(at, 1);
  else lines.splice(at, 2, lines[at + 1] ?? '', lines[at]);
  return { edits: { [path]: lines.join('\n') }, label: `${kind} ${path}:${at + 1}` };
}

/** The payloads of a plan, which is made with all inputs. */
export async function fullPlan({ files, request }: Subject, edits: Files = {}) {
  return ask({ ...files, ...edits }, { now: 0, seed: 1, ...request, op: 'plan', reveal: true });
}

/** What the hosts would get. Places, skipped tasks and the order of keys in a task are no part of that. */
export function effectOf({ payloads, error }): string {
  if (error) return error.code;
  const sent = payloads
    .filter(({ status }) => status !== 'skipped')
    .map(({ id, step, source, needs, error, args = {}, ...rest }) => [rest, Object.entries(args).sort(), error?.code]);
  return JSON.stringify(sent);
}

function withoutInputs({ request: { facts, results, vaultPasswords, answers, reveal, ...request } }: Subject) {
  return request;
}

export function blindDiff(subject: Subject, edits: Files) {
  return ask({ ...subject.files, ...edits }, { ...withoutInputs(subject), op: 'diff', base: subject.files });
}

/** A request that is refused hides nothing either, unless it crashed. */
export function isNoticed({ error, changes, uncompared, regrouped }): boolean {
  return error ? error.code !== 'internal' : changes.length + uncompared.length + regrouped.length > 0;
}

/** Adds a line at a random place of a template. Nothing if the full plan does not render it. */
export async function addLine(subject: Subject, path: string, random: Random) {
  const lines = Buffer.from(subject.files[path]).toString().split('\n');
  const at = random.integer(0, lines.length - 1);
  const withLine = (line: string) => ({ [path]: lines.toSpliced(at, 0, line).join('\n') });
  const { payloads = [] } = await fullPlan(subject, withLine(ADDED_LINE));
  if (!payloads.some(({ content }) => content?.includes(ADDED_LINE))) return undefined;
  const { changes = [] } = await blindDiff(subject, withLine(ADDED_LINE));
  const checked = await ask(
    { ...subject.files, ...withLine(`{{ ${SLIP} }}`) },
    { ...withoutInputs(subject), op: 'check' },
  );
  return {
    label: `${path}:${at + 1}`,
    isShown: changes.some(({ diff }) =>
      diff?.split('\n').some((line) => /^\+/.test(line) && line.includes(ADDED_LINE)),
    ),
    isFound: JSON.stringify([checked.findings, checked.warnings]).includes(SLIP),
  };
}
