import type { Source } from '../../diagnostics/diagnostic.js';
import type { VarforgeError } from '../../diagnostics/errors.js';
import { encodeValue } from '../../eval/encode.js';
import { asSecret } from '../../eval/finalize.js';
import type { Fleet } from '../../hosts/fleet.js';
import type { Task } from '../../project/playbook/nodes.js';
import type { Play } from '../../project/playbook/play.js';
import type { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { TaskPayload } from '../../tasks/payload.js';
import type { Listener, Step } from '../../tasks/run.js';
import { asWritten } from '../written.js';
import { BlindSpots } from './blind-spots.js';
import { type Body, ComparedFields, definedMembers, type Fields } from './compared-fields.js';
import type { Comparison } from './comparison.js';
import { Operands } from './operands.js';
import { PlayLog } from './plays.js';
import { SentContents } from './sent-content.js';
import { type FlowKeyword, flowKeywordsOf } from './written-task.js';

/** One task in one place of a walk. */
export interface Station {
  readonly task: Task;
  readonly keywords: readonly FlowKeyword[];
  /** Equal where the keywords are. */
  readonly flow: number;
}

/** All that is kept of one payload, or of one `meta` task. */
export interface LoggedPayload {
  readonly id: string;
  readonly station: Station;
  readonly body: Body;
  readonly target: Fields | undefined;
}

export function sourceOf({ station }: LoggedPayload): Source {
  return station.task.source;
}

function sectionOf({ path, isRescued }: Step): string | undefined {
  const own = /^(?:\w+\.)*(rescue|always)\b/.exec(path)?.[1];
  return own ? `in ${own}` : isRescued ? 'has a rescue' : undefined;
}

/** Hears one side's walk, and keeps enough to tell what differs. */
export class PayloadLog implements Listener {
  readonly byHost = new Map<string, LoggedPayload[]>();
  /** The faults that would stop the whole run. */
  readonly fatal: VarforgeError[] = [];
  readonly plays: PlayLog;
  readonly sent: SentContents;
  readonly blindSpots: BlindSpots;
  readonly #fields: ComparedFields;
  #latest: { readonly step: Step; readonly station: Station } | undefined;

  constructor(
    readonly fleet: Fleet,
    private readonly comparison: Pick<Comparison, 'fingerprints' | 'changedFiles'>,
  ) {
    const { project, reveal } = fleet.session;
    this.plays = new PlayLog();
    this.sent = new SentContents(project, comparison.changedFiles);
    this.blindSpots = new BlindSpots(fleet);
    this.#fields = new ComparedFields(comparison.fingerprints, this.sent, reveal);
  }

  play(play: Play): void {
    this.blindSpots.plays.push(play);
  }

  reach(task: Task, hosts: readonly { readonly name: string }[], isWanted: boolean): void {
    const isMeta = task.action.name === 'meta';
    if (isWanted && !isMeta) return;
    const names = hosts.map(({ name }) => name);
    if (!isWanted) this.blindSpots.leftOut(task, names);
    else this.#meta(task, names);
  }

  payload(payload: TaskPayload, step: Step): void {
    const { id, host } = payload;
    this.plays.add(step.scopes, host);
    if (payload.action === 'meta') return;
    if (this.#latest?.step !== step) this.#latest = { step, station: this.#stationOf(step.task, sectionOf(step)) };
    const body = this.#fields.bodyOf(payload, step.task);
    this.#add(host, { id, station: this.#latest.station, body, target: this.#fields.targetOf(payload) });
    this.blindSpots.payload(payload, step.task, body);
  }

  /** It has a payload only where it is deferred, so it is compared as written. */
  #meta(task: Task, hosts: readonly string[]): void {
    const { action, inherited } = task;
    const conditions = inherited.conditions.map(({ value }) => asWritten(value) ?? null);
    const when = inherited.isSecret ? asSecret(conditions) : conditions;
    const name = `meta: ${toText(action.inline.values()[0] ?? '')}`;
    const shown = definedMembers({
      name,
      action: 'meta',
      args: asWritten(action.inline) as Dict,
      when: conditions.length > 0 ? when : undefined,
    });
    const [signature, look] = [true, false].map((reveal) =>
      this.comparison.fingerprints.numberOf(encodeValue(shown, reveal)),
    ) as [number, number];
    const body = {
      shown,
      signature,
      look,
      surface: signature,
      isSkipped: false,
      operands: Operands.NONE,
      holdsSecret: inherited.isSecret,
    };
    const logged = { id: '', station: this.#stationOf(task, undefined), body, target: undefined };
    for (const host of hosts) this.#add(host, logged);
    this.blindSpots.unjudged(task, hosts);
  }

  #stationOf(task: Task, section: string | undefined): Station {
    const keywords = flowKeywordsOf(task, section);
    const texts = keywords.map(({ name, value }) => name + encodeValue(value, true));
    return { task, keywords, flow: this.comparison.fingerprints.numberOf([...new Set(texts)].sort().join()) };
  }

  #add(host: string, logged: LoggedPayload): void {
    const known = this.byHost.get(host);
    if (known) known.push(logged);
    else this.byHost.set(host, [logged]);
  }
}
