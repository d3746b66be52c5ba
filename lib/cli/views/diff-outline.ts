import type { Cause, Change, DiffSummary, Regrouping, Uncompared } from '../../analysis/responses.js';
import { splitSource } from '../../diagnostics/diagnostic.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { changeLines, fieldsOf } from './change-lines.js';
import type { HostLabels } from './host-labels.js';
import { counted, safe, shortened, someOf } from './text.js';
import { inline } from './values.js';

const VARIANTS_SHOWN = 2;
const LINES_SHOWN = 24;
const LONGEST_ITEM = 60;

const NOUNS = { var: 'variable', payload: 'task', order: 'move', flow: 'setting', host: 'host' } as const;

/** One variable, task, move or setting. All text is `safe`. */
export interface Entry {
  readonly kind: (typeof NOUNS)[keyof typeof NOUNS];
  readonly name: string;
  readonly source: string;
  readonly hosts: string;
  readonly lines: readonly string[];
}

/** What the same lines of the repo caused. */
export interface Section {
  /** Empty where no line was traced. */
  readonly causes: string;
  readonly entries: Entry[];
}

/** A diff arranged for a reader, whatever the markup. */
export interface Outline {
  readonly summary: string;
  /** Hosts that come, go or change groups, as lines of a diff. */
  readonly hostLines: readonly string[];
  readonly sections: readonly Section[];
  readonly uncompared: readonly { readonly path: string; readonly reason: string; readonly hosts: string }[];
}

export interface Diff {
  readonly changes: readonly Change<Value>[];
  readonly uncompared: readonly Uncompared[];
  readonly regrouped: readonly Regrouping[];
  readonly summary: DiffSummary;
}

export interface OutlineOptions {
  readonly labels: HostLabels;
  /** Leave nothing out. */
  readonly verbose?: boolean | undefined;
}

function grouped<T>(all: readonly T[], keyOf: (each: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const each of all) {
    const key = keyOf(each);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(each);
  }
  return groups;
}

function hostsOf(changes: readonly Change<Value>[]): string[] {
  return [...new Set(changes.flatMap(({ hosts }) => hosts))];
}

function causeText({ source, variable, removed }: Cause): string {
  const notes = [variable, removed && 'removed'].filter(Boolean).join(', ');
  return notes ? `${source} (${notes})` : source;
}

function itemText({ kind, before, after }: Change<Value>): string {
  const fields = after ?? before;
  const item = kind === 'payload' && fields instanceof Dict ? fields.get('item') : undefined;
  return item === undefined ? '' : `, item ${shortened(inline(item), LONGEST_ITEM)}`;
}

/** Payloads that differ between hosts often change in the same way. */
function entryLines(changes: readonly Change<Value>[], { labels, verbose }: OutlineOptions): string[] {
  // Unless all is to be shown, the lines around a change may differ.
  const counts = (line: string): boolean => verbose === true || /^[-+]/.test(line);
  const variants = [...grouped(changes, (change) => changeLines(change).filter(counts).join('\n')).values()];
  const shown = verbose || variants.length === VARIANTS_SHOWN + 1 ? variants : variants.slice(0, VARIANTS_SHOWN);
  const lines = shown.flatMap((alike) => {
    const own = changeLines(alike[0] as Change<Value>);
    const heading = `# ${safe(labels.of(hostsOf(alike)))}${itemText(alike[0] as Change<Value>)}`;
    const cut =
      verbose || own.length <= LINES_SHOWN
        ? own
        : [...own.slice(0, LINES_SHOWN), `# ${counted(own.length - LINES_SHOWN, 'more line')}`];
    return variants.length > 1 ? [heading, ...cut] : cut;
  });
  return shown.length < variants.length
    ? [...lines, `# ${counted(variants.length - shown.length, 'more variant')}`]
    : lines;
}

function hostLinesOf(
  changes: readonly Change<Value>[],
  regrouped: readonly Regrouping[],
  { labels, verbose }: OutlineOptions,
): string[] {
  const names = (hosts: string[]): string => (verbose ? hosts.join(', ') : someOf(hosts, 8));
  const groupsOf = ({ before, after }: Change<Value>): string =>
    (((after ?? before) as Dict).get('groups') as string[]).join(', ');
  const alike = grouped(changes, (change) => `${change.after === undefined} ${groupsOf(change)}`);
  return [
    ...Array.from(alike.values(), (same) => {
      const first = same[0] as Change<Value>;
      const where = first.causes[0] ? `  ${first.causes[0].source}` : '';
      return `${first.after === undefined ? '-' : '+'} ${names(hostsOf(same))} in ${groupsOf(first)}${where}`;
    }),
    ...regrouped.flatMap(({ group, joined, left }) => [
      ...(joined.length > 0 ? [`+ joined ${group}: ${labels.of(joined)}`] : []),
      ...(left.length > 0 ? [`- left ${group}: ${labels.of(left)}`] : []),
    ]),
  ].map(safe);
}

function summaryOf({ changes, regrouped, uncompared, summary }: Diff, entries: readonly Entry[]): string {
  const ofHosts = changes.filter(({ kind }) => kind === 'host');
  const touched = new Set([...hostsOf(changes), ...regrouped.flatMap(({ joined, left }) => [...joined, ...left])]);
  const added = hostsOf(ofHosts.filter(({ after }) => after !== undefined)).length;
  const comings = ofHosts.length > 0 ? `; ${added} added, ${hostsOf(ofHosts).length - added} removed` : '';
  const counts = Object.values(NOUNS).flatMap((noun) => {
    const { length } = entries.filter(({ kind }) => kind === noun);
    return length > 0 ? counted(length, noun) : [];
  });
  const [reached, all] = [summary.compared.length, summary.compared.length + summary.unreached.length];
  const files = new Set(uncompared.map(({ path }) => path)).size;
  const sentences = [
    counts.length > 0 &&
      `${new Intl.ListFormat('en-GB').format(counts)} ${entries.length === 1 ? 'changes' : 'change'}.`,
    touched.size > 0 && `${counted(touched.size, 'host')} affected${comings}.`,
    files > 0 && `${counted(files, 'changed file')} could not be compared.`,
  ].filter(Boolean);
  if (sentences.length === 0) return 'No changes.';
  return [...sentences, ...(all > 1 ? [`The change can reach ${reached} of ${counted(all, 'playbook')}.`] : [])].join(
    ' ',
  );
}

/** A fault comes first, then how the run goes, then what was edited in place, and last what only comes or goes. */
function weightOf({ kind, before, after, afterError }: Change<Value>): number {
  if (afterError || (kind === 'payload' && fieldsOf(after)?.has('error') && !fieldsOf(before)?.has('error'))) return 0;
  if (kind === 'flow' || kind === 'order') return 1;
  return kind === 'var' || (before !== undefined && after !== undefined) ? 2 : 3;
}

export function outlineOf(diff: Diff, options: OutlineOptions): Outline {
  const { changes, regrouped, uncompared } = diff;
  const others = changes.filter(({ kind }) => kind !== 'host');
  const entries = Array.from(
    grouped(others, ({ kind, name, source }) => [kind, name, source].join('\0')).values(),
    (alike) => {
      const first = alike[0] as Change<Value>;
      const { kind, name, source = '' } = first;
      const causes = [...new Set(alike.flatMap((change) => change.causes.map(causeText)))].sort();
      const entry: Entry = {
        kind: NOUNS[kind],
        name: safe(name),
        source: safe(source),
        hosts: safe(options.labels.of(hostsOf(alike))) || 'no host',
        lines: entryLines(alike, options),
      };
      // Tasks that are their own causes go under their file.
      const heading =
        causes.every((cause) => cause.replace(/ \(removed\)$/, '') === source) && causes.length > 0
          ? [splitSource(source).path]
          : causes;
      return { entry, causes: safe(someOf(heading, 4)), weight: weightOf(first) };
    },
  ).sort((one, other) => one.weight - other.weight);
  return {
    summary: summaryOf(
      diff,
      entries.map(({ entry }) => entry),
    ),
    hostLines: hostLinesOf(
      changes.filter(({ kind }) => kind === 'host'),
      regrouped,
      options,
    ),
    sections: Array.from(
      grouped(entries, ({ causes }) => causes),
      ([causes, alike]) => ({ causes, entries: alike.map(({ entry }) => entry) }),
    ),
    uncompared: uncompared.map(({ path = '', reason, hosts = [] }) => ({
      path: safe(path),
      reason: safe(reason),
      hosts: safe(options.labels.of(hosts)),
    })),
  };
}
