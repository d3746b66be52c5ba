import { isConstant } from '../../eval/cells.js';
import { encodeValue } from '../../eval/encode.js';
import { asSecret } from '../../eval/finalize.js';
import { previewOf } from '../../eval/unknown/previews.js';
import type { PlayScopes } from '../../hosts/play-scopes.js';
import type { Play } from '../../project/playbook/play.js';
import { writtenList } from '../../project/playbook/shapes.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { asWritten } from '../written.js';
import type { Comparison } from './comparison.js';
import { movesOf } from './order.js';
import { onBoth, type Sides } from './sides.js';

const FLOW_KEYWORDS = ['serial', 'strategy', 'order', 'max_fail_percentage', 'force_handlers', 'vars_prompt'];

/** A play that has run on some host. */
interface LoggedPlay {
  readonly play: Play;
  /** Its name, or else its pattern. */
  readonly label: Value;
  readonly settings: Dict;
  /** In running order. */
  readonly hosts: Set<string>;
}

export class PlayLog {
  readonly #plays = new Map<Play, LoggedPlay>();

  get all(): LoggedPlay[] {
    return [...this.#plays.values()];
  }

  add(scopes: PlayScopes, host: string): void {
    const logged = this.#plays.get(scopes.play) ?? this.#begin(scopes);
    logged.hosts.add(host);
  }

  #begin(scopes: PlayScopes): LoggedPlay {
    const { play, fleet } = scopes;
    const { mapping } = play;
    const shown = (value: Value | undefined): Value =>
      play.inherited.isSecret ? asSecret(value ?? null) : (value ?? null);
    const settingOf = (name: string): Value =>
      shown(previewOf(scopes.scope(undefined).bind(mapping.get(name) ?? null, name), fleet.session).value);
    const logged = {
      play,
      label: shown(asWritten(mapping.get('name') ?? mapping.get('hosts') ?? null)),
      settings: new Dict(FLOW_KEYWORDS.filter((name) => mapping.has(name)).map((name) => [name, settingOf(name)])),
      hosts: new Set<string>(),
    };
    // A name that only a run can tell may stand for any file that fits it, so it counts as written.
    const open = writtenList(mapping, 'vars_files').flatMap(({ value }) =>
      isConstant(value) ? [] : [asWritten(value) ?? null],
    );
    if (open.length > 0) logged.settings.set('vars_files', shown(open));
    this.#plays.set(play, logged);
    return logged;
  }
}

/** Plays are told apart by their labels, and those that were renamed by having the same hosts. */
function pairPlays([earlier, later]: Sides<LoggedPlay[]>): (number | undefined)[] {
  const free = new Set(earlier.keys());
  const counterparts: (number | undefined)[] = later.map(() => undefined);
  const label = (each: LoggedPlay): string => encodeValue(each.label, true);
  const hosts = (each: LoggedPlay): string => [...each.hosts].sort().join();
  for (const keyOf of [(each: LoggedPlay): string => label(each) + hosts(each), label, hosts]) {
    const keys = earlier.map((each, at) => (free.has(at) ? keyOf(each) : undefined));
    for (const [to, each] of later.entries()) {
      const from = counterparts[to] === undefined ? keys.indexOf(keyOf(each)) : -1;
      if (from < 0) continue;
      [counterparts[to], keys[from]] = [from, undefined];
      free.delete(from);
    }
  }
  return counterparts;
}

function compareSettings(sides: Sides<LoggedPlay>, { changes, fingerprints }: Comparison): void {
  for (const name of [...FLOW_KEYWORDS, 'vars_files']) {
    const [before, after] = onBoth(sides, ({ settings }) => settings.get(name));
    if (fingerprints.areAlike(before, after)) continue;
    const source = sides[after === undefined ? 0 : 1].play.mapping.sourceOf(name);
    changes.addKeyword(sides[1].hosts, { name, source, before, after }, false);
  }
}

/** Under `serial`, the order of the inventory says which hosts go first. */
function compareBatches(sides: Sides<LoggedPlay>, { changes, causes, fingerprints }: Comparison): void {
  const [earlier, later] = sides;
  if (!later.settings.has('serial') || !fingerprints.areAlike(earlier.settings, later.settings)) return;
  if (later.settings.get('order') === 'shuffle') return;
  const [before, after] = onBoth(sides, ({ hosts }, side) =>
    [...hosts].filter((host) => sides[1 - side]?.hosts.has(host)),
  );
  const moved = after.filter((host, at) => before[at] !== host);
  if (moved.length === 0) return;
  const { source } = later.play;
  changes.add(moved, `batches ${source} ${moved}`, () => ({
    ...{ kind: 'flow', name: 'order of hosts', source, causes: causes.ofInventory() },
    ...{ before: before.filter((host, at) => after[at] !== host), after: moved },
  }));
}

export function comparePlays(logs: Sides<PlayLog>, comparison: Comparison): void {
  const plays = onBoth(logs, (log) => log.all);
  const counterparts = pairPlays(plays);
  for (const [to, from] of counterparts.entries()) {
    const later = plays[1][to] as LoggedPlay;
    const earlier = from === undefined ? { ...later, settings: new Dict() } : (plays[0][from] as LoggedPlay);
    compareSettings([earlier, later], comparison);
    compareBatches([earlier, later], comparison);
  }
  // Where two plays have no host in common, no host's own order shows that they were swapped.
  for (const { from, to } of movesOf(counterparts, () => true)) {
    const moved = to.map((at) => plays[1][at] as LoggedPlay);
    const [before, after] = onBoth([from, to], ([first = 0], side) =>
      Dict.of({ plays: moved.map(({ label }) => label), follows: plays[side][first - 1]?.label ?? null }),
    );
    const { source } = (moved[0] as LoggedPlay).play;
    comparison.changes.add(
      moved.flatMap(({ hosts }) => [...hosts]),
      `order ${source}`,
      () => ({ kind: 'order', name: 'plays', source, before, after, causes: [{ source }] }),
    );
  }
}
