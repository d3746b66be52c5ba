import type { Source } from '../../diagnostics/diagnostic.js';
import type { Observer } from '../../eval/session.js';
import type { Task } from '../../project/playbook/nodes.js';
import type { Dict } from '../../python/dict.js';
import type { TaskPayload } from '../../tasks/payload.js';
import type { Listener, Step } from '../../tasks/run.js';
import { Recorder } from '../recorder.js';
import { ComparedFields } from './compared-fields.js';
import type { Fingerprints } from './fingerprint.js';
import { type Ingredients, Lineages } from './lineage.js';

/** Hosts mostly differ for the same reasons, and tracing costs many times what planning does. */
const TRACED_HOSTS_PER_TASK = 100;

export interface TracedPayload {
  readonly source: Source;
  readonly fields: Dict;
  readonly task: Task;
  /** Absent past the first hosts of a task. */
  readonly ingredients: Ingredients | undefined;
}

/** Hears one side's run a second time, and keeps the payloads that differ with what they were made from. */
export class PayloadTracer implements Listener {
  readonly payloads = new Map<string, TracedPayload>();
  readonly #tracedHosts = new Map<Source, Set<string>>();
  readonly #fields = new ComparedFields();

  #trace: { recorder: Recorder; ingredients?: Ingredients } | undefined;

  /** @param wanted The payloads to keep, by id. */
  constructor(
    private readonly wanted: ReadonlyMap<string, { readonly host: string; readonly source: Source }>,
    private readonly fingerprints: Fingerprints,
  ) {
    for (const { host, source } of wanted.values()) {
      const hosts = this.#tracedHosts.get(source) ?? new Set();
      this.#tracedHosts.set(source, hosts);
      if (hosts.size < TRACED_HOSTS_PER_TASK) hosts.add(host);
    }
  }

  /** The items of a loop are all evaluated before any payload is heard, so they share one record. */
  observerFor({ source }: Task, host: string): Observer | undefined {
    this.#trace = this.#tracedHosts.get(source)?.has(host) ? { recorder: new Recorder() } : undefined;
    return this.#trace?.recorder;
  }

  payload(payload: TaskPayload, { task }: Step): void {
    if (!this.wanted.has(payload.id)) return;
    const ingredients = this.#ingredientsOf(payload);
    this.payloads.set(payload.id, {
      source: payload.source,
      fields: this.#fields.of(payload, task, payload.scope),
      task,
      ingredients,
    });
  }

  #ingredientsOf(payload: TaskPayload): Ingredients | undefined {
    const trace = this.#trace;
    if (!trace || trace.ingredients) return trace?.ingredients;
    const [{ scope }, { recorder }] = [payload, trace];

    const sent = this.#fields.sentPath(payload, scope);
    if (sent !== undefined) recorder.files.add(sent);

    const lineages = new Lineages(this.fingerprints);
    trace.ingredients = lineages.ingredientsOf(recorder, scope);
    lineages.complete();
    return trace.ingredients;
  }
}
