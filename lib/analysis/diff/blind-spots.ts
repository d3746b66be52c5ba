import type { Need } from '../../diagnostics/unknown.js';
import { encodeValue, MASK } from '../../eval/encode.js';
import { withoutSecrets } from '../../eval/finalize.js';
import { lastPart } from '../../formats/plugin-names.js';
import type { Fleet } from '../../hosts/fleet.js';
import type { Task } from '../../project/playbook/nodes.js';
import type { Play } from '../../project/playbook/play.js';
import type { Dict } from '../../python/dict.js';
import { toText } from '../../python/text.js';
import type { TaskPayload } from '../../tasks/payload.js';
import type { Body } from './compared-fields.js';

const JINJA = /\{\{.*?\}\}|\{%.*?%\}/gs;
const CONTROLLER = /^(?:localhost|127\.0\.0\.1|::1)$/;

/** What a walk could not see of one task. */
export class BlindSpot {
  readonly hosts = new Set<string>();
  /** Why the task was not evaluated for some host, although it may run there. */
  unevaluated: 'provisional' | 'tags' | undefined;
  /** Whether some part of it had no value. */
  isOpen = false;
  /** Whether it was evaluated as if a source that cannot be opened overrode nothing. */
  isProvisional = false;
  /** Set where the file that it renders could not be shown in full. */
  hasHiddenContent = false;
  /** The Jinja that stayed in its previews. */
  readonly holes = new Set<string>();
  /** Its arguments, as far as they are known, where it is deferred. */
  readonly previews: Dict[] = [];
  /** Its arguments, where it may read files on the controller in a way that is not known. */
  readonly controllerTexts = new Set<string>();
  readonly needs = new Map<string, Need>();

  /** @param searchPath Where its files are looked for. */
  constructor(
    readonly task: Task,
    public searchPath: readonly string[],
  ) {}
}

/** Gathers where one walk may have missed the effect of a change. */
export class BlindSpots {
  readonly plays: Play[] = [];
  /** Every task that runs or may run. */
  readonly byTask = new Map<Task, BlindSpot>();
  /** The last parts of the names of their modules. */
  readonly actions = new Map<string, Set<BlindSpot>>();
  readonly #seen = new Map<Body, BlindSpot>();

  constructor(readonly fleet: Fleet) {}

  payload(payload: TaskPayload, task: Task, body: Body): void {
    if (payload.status === 'skipped') return;
    const spot = this.#spotOf(task);
    spot.hosts.add(payload.host);
    if (this.#seen.get(body) === spot) return;
    this.#seen.set(body, spot);
    const { action, status, preview, needs, scope } = payload;
    spot.searchPath = scope.place.searchPath;
    this.#noteAction(action, spot);
    if (preview?.skipped) spot.unevaluated = 'provisional';
    else if (status !== 'ready') this.#noteHoles(spot, payload);
    for (const need of needs) if ('name' in need) spot.needs.set(`${need.kind} ${need.name}`, need);
    const isOnController =
      payload.target?.connection.type === 'local' || CONTROLLER.test(toText(payload.delegateTo ?? ''));
    if (!payload.local && (isOnController || action.includes('.')))
      spot.controllerTexts.add(encodeValue(preview?.args ?? payload.args ?? null, true));
  }

  /** Tags that the request chose leave a task out on purpose. Otherwise it is tagged `never`, and may be asked for. */
  leftOut(task: Task, hosts: readonly string[]): void {
    const { tags, skipTags } = this.fleet.options;
    if (tags.join() !== 'all' || skipTags.length > 0) return;
    const spot = this.unjudged(task, hosts);
    spot.unevaluated = 'tags';
    this.#noteAction(toText(task.action.name), spot);
  }

  unjudged(task: Task, hosts: readonly string[]): BlindSpot {
    const spot = this.#spotOf(task);
    spot.isOpen = true;
    for (const host of hosts) spot.hosts.add(host);
    return spot;
  }

  #noteAction(action: string, spot: BlindSpot): void {
    this.actions.set(lastPart(action), (this.actions.get(lastPart(action)) ?? new Set<BlindSpot>()).add(spot));
  }

  #noteHoles(spot: BlindSpot, { preview, needs }: TaskPayload): void {
    spot.isProvisional ||= needs.some(({ kind }) => kind === 'vault' || kind === 'role');
    spot.isOpen = true;
    if (preview?.args) spot.previews.push(withoutSecrets(preview.args) as Dict);
    const content = preview?.content === undefined ? MASK : toText(withoutSecrets(preview.content));
    spot.hasHiddenContent ||= content.includes(MASK);
    const rest = encodeValue([preview?.args ?? null, preview?.loop ?? null, preview?.environment ?? null], true);
    for (const text of [content, rest]) for (const [hole] of text.matchAll(JINJA)) spot.holes.add(hole);
  }

  #spotOf(task: Task): BlindSpot {
    let spot = this.byTask.get(task);
    if (!spot) {
      const { roleUse, folders } = task.inherited;
      const roles = [roleUse?.role ?? [], roleUse?.chain ?? []].flat().map(({ path }) => path);
      spot = new BlindSpot(task, [...roles, ...folders]);
      this.byTask.set(task, spot);
    }
    return spot;
  }
}
