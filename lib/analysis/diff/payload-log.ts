import { type Source, splitSource } from '../../diagnostics/diagnostic.js';
import { Encoder } from '../../eval/encode.js';
import type { Task } from '../../project/playbook/nodes.js';
import type { TaskPayload } from '../../tasks/payload.js';
import type { Listener, Step } from '../../tasks/run.js';
import { ComparedFields, taskText } from './compared-fields.js';
import { digest, type Fingerprints } from './fingerprint.js';

/** All that the first pass keeps of one payload. */
export interface LoggedPayload {
  readonly id: string;
  readonly host: string;
  readonly source: Source;
  readonly isSkipped: boolean;
  readonly signature: string;
  /** What may show that a payload of the other side is the same task, the surest first. */
  readonly likenesses: readonly string[];
}

/** Hears one side's run, and keeps enough to tell which payloads differ. */
export class PayloadLog implements Listener {
  readonly byHost = new Map<string, LoggedPayload[]>();
  readonly #fields = new ComparedFields();
  readonly #encoder = new Encoder(true);
  /** Most hosts have the same, and one copy will do. */
  readonly #likenesses = new Map<string, readonly string[]>();

  constructor(private readonly fingerprints: Fingerprints) {}

  payload(payload: TaskPayload, { task }: Step): void {
    const { id, host, source, status } = payload;
    const signature = digest(
      this.#encoder.encode(this.#fields.of(payload, task, payload.scope)) + this.#unknownPart(payload, task),
    );
    const logged = this.byHost.get(host) ?? [];
    this.byHost.set(host, logged);
    logged.push({
      id,
      host,
      source,
      isSkipped: status === 'skipped',
      signature,
      likenesses: this.#likenessesOf(payload),
    });
  }

  #unknownPart({ preview, status, scope }: TaskPayload, task: Task): string {
    if (!preview || status === 'ready') return '';
    const { args, content, environment, item, loop, gaps } = preview;
    const shown = this.#encoder.encode([args, content, environment, item, loop].map((each) => each ?? null));
    return taskText(task) + shown + this.fingerprints.ofGaps(gaps, scope.place.session);
  }

  #likenessesOf({ name, action, item = null, source }: TaskPayload): readonly string[] {
    const [task, turn] = [this.#encoder.encode([name, action]), digest(this.#encoder.encode(item))];
    const { path } = splitSource(source);
    const all = [source + task + turn, path + task + turn, task + turn, path + task, source + action];
    const likenesses = this.#likenesses.get(all[0] as string) ?? all;
    this.#likenesses.set(all[0] as string, likenesses);
    return likenesses;
  }
}
