import { splitSource } from '../../../diagnostics/diagnostic.js';
import { encodeValue } from '../../../eval/encode.js';
import { asSecret, holdsSecret } from '../../../eval/finalize.js';
import type { Definition, ReadonlyDefinitions } from '../../../project/definitions.js';
import { searchableText } from '../../../project/estate/walk.js';
import type { Value } from '../../../python/values.js';
import { asWritten } from '../../written.js';
import type { BlindSpot } from '../blind-spots.js';
import type { Comparison } from '../comparison.js';
import { onBoth, type Sides } from '../sides.js';
import { mayHaveNoLog } from '../written-task.js';
import type { Coverage } from './coverage.js';
import { bringsUnseenTasks, namedFilesOf } from './file-reach.js';
import { jinjaIn, openJinjaOf, wordsIn } from './words.js';

/** The variables of these are compared for each host. */
const OF_INVENTORY = /(?:^|\/)(?:group|host)_vars\//;
const COMPUTED_NAME = /\bvars\s*\[|\(\s*\\?['"](?:ansible\.builtin\.)?var(?:s|names)\\?['"]/;

/** The definitions of one name in one file. */
interface Entry {
  readonly name: string;
  readonly path: string;
  readonly definitions: Definition[];
  isHidden: boolean;
}

function entriesOf({ fleet, blindSpots, spots, roles }: Coverage): Map<string, Entry> {
  const { project } = fleet.session;
  const ofTask = ({ task }: BlindSpot): ReadonlyDefinitions[] =>
    task.inherited.variables.map(({ definitions }) => definitions);
  const tables = new Set([
    ...project.variablesRead,
    ...blindSpots.plays.flatMap(({ variables }) => variables),
    ...roles.flatMap(({ params, entryVariables }) => [params, entryVariables]),
    ...spots.flatMap(ofTask),
  ]);
  const hidden = new Set(spots.filter(({ task }) => mayHaveNoLog(task, project)).flatMap(ofTask));
  const entries = new Map<string, Entry>();
  for (const table of tables) {
    for (const [name, definition] of table) {
      if (definition.source === undefined) continue;
      const { path } = splitSource(definition.source);
      const entry = entries.get(`${path} ${name}`) ?? { name, path, definitions: [], isHidden: false };
      entries.set(`${path} ${name}`, entry);
      entry.isHidden ||= hidden.has(table);
      if (!entry.definitions.some(({ source }) => source === definition.source)) entry.definitions.push(definition);
    }
  }
  return entries;
}

/** Tells which hosts may read a variable in a place that the walk could not evaluate. */
class BlindReaders {
  readonly #spots: { readonly hosts: ReadonlySet<string>; readonly words: Set<string> | undefined }[];
  /** For each word, the variables whose definitions hold it. */
  readonly #users = new Map<string, string[]>();

  constructor(sides: Sides<Coverage>, entries: readonly Entry[]) {
    this.#spots = sides.flatMap((coverage) =>
      coverage.spots.map((spot) => {
        const { files } = coverage.fleet.session.project;
        const unrendered = namedFilesOf(spot, files).filter((path) => /\.j2$|\/templates\//.test(path));
        const texts = [...openJinjaOf(spot), ...unrendered.map((path) => searchableText(files, path))];
        const readsAny = bringsUnseenTasks(spot) || texts.some((text) => COMPUTED_NAME.test(text));
        return { hosts: spot.hosts, words: readsAny ? undefined : wordsIn(texts) };
      }),
    );
    for (const { name, definitions } of entries)
      for (const word of wordsIn(definitions.flatMap(({ raw }) => jinjaIn(raw))))
        if (!this.#users.get(word)?.push(name)) this.#users.set(word, [name]);
  }

  of(name: string): Set<string> {
    const names = new Set([name]);
    for (const each of names) for (const user of this.#users.get(each) ?? []) names.add(user);
    const spots = this.#spots.filter(({ words }) => !words || [...names].some((each) => words.has(each)));
    return new Set(spots.flatMap(({ hosts }) => [...hosts]));
  }
}

/**
 * Reports, as written, each edited variable of a role, a play or a vars file that no change is traced to, but that an
 * unknown part of a task may read. A deferred `set_fact` or an absent role can hide such an edit from every preview.
 */
export function compareDefinitions(sides: Sides<Coverage>, { changes, fingerprints, fleets }: Comparison): void {
  const { project } = fleets[1].session;
  const entries = onBoth(sides, entriesOf);
  const traced = new Set(
    changes
      .list()
      .flatMap(({ causes }) => causes.map(({ source, variable }) => `${splitSource(source).path} ${variable}`)),
  );
  const textOf = (entry: Entry | undefined): string | undefined =>
    entry?.definitions
      .map(({ raw }) => fingerprints.ofWritten(raw))
      .sort()
      .join();
  let readers: BlindReaders | undefined;
  for (const key of new Set([...entries[1].keys(), ...entries[0].keys()])) {
    const pair = onBoth(entries, (side) => side.get(key));
    const { name, path } = (pair[1] ?? pair[0]) as Entry;
    if (OF_INVENTORY.test(path) || traced.has(key) || textOf(pair[0]) === textOf(pair[1])) continue;
    const absolute = project.resolve(path);
    // A role or a playbook that comes or goes shows in its tasks.
    const isOneSided = sides.some(({ paths }) => !paths.has(absolute));
    if (
      isOneSided &&
      (sides.some((side) => side.usesRoleOf(absolute)) || sides.some(({ spots }) => spots.length === 0))
    )
      continue;
    readers ??= new BlindReaders(
      sides,
      entries.flatMap((side) => [...side.values()]),
    );
    const hosts = readers.of(name);
    if (hosts.size === 0) continue;
    const edited = onBoth(pair, (entry, side) =>
      entry?.definitions.find(
        ({ raw }) =>
          !pair[1 - side]?.definitions.some(
            (other) => fingerprints.ofWritten(other.raw) === fingerprints.ofWritten(raw),
          ),
      ),
    );
    const source = (edited[1] ?? edited[0])?.source;
    if (source === undefined) continue;
    const [beforePreview, afterPreview] = onBoth(edited, (definition, side): Value | undefined => {
      const written = definition && (asWritten(definition.raw) ?? null);
      const isHidden =
        written !== undefined && (pair[side]?.isHidden || fleets[side].session.project.isSecretFile(absolute));
      return isHidden ? asSecret(written) : written;
    });
    const shown = [beforePreview ?? null, afterPreview ?? null];
    changes.add(hosts, `definition ${source} ${name} ${encodeValue(shown, false)}`, () => ({
      ...{ kind: 'var', name, source, beforePreview, afterPreview, uncertain: true },
      secret: holdsSecret(shown) || undefined,
      causes: [{ source, variable: name, removed: !edited[1] || undefined }],
    }));
  }
}
