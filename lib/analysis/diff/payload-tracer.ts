import type { Source } from '../../diagnostics/diagnostic.js';
import { Signal } from '../../diagnostics/errors.js';
import type { Observer } from '../../eval/session.js';
import type { Task } from '../../project/playbook/nodes.js';
import type { TaskPayload } from '../../tasks/payload.js';
import type { Listener } from '../../tasks/run.js';
import { Recorder } from '../recorder.js';
import { sentPathOf } from './compared-fields.js';
import type { Fingerprints } from './fingerprint.js';
import { type Ingredients, Lineages } from './lineage.js';

/** Ends a walk that has nothing more to tell. */
export class AllTraced extends Signal {}

/** Hears one side's walk a second time, and keeps what some of its payloads were made from. */
export class PayloadTracer implements Listener {
  /** By the payload's id. */
  readonly ingredients = new Map<string, Ingredients>();
  readonly #tracedHosts = new Map<Source, Set<string>>();
  #trace: { recorder: Recorder; ingredients?: Ingredients } | undefined;

  /** @param wanted The payloads to trace, by id. */
  constructor(
    private readonly wanted: ReadonlyMap<string, { readonly host: string; readonly source: Source }>,
    private readonly fingerprints: Fingerprints,
  ) {
    for (const { host, source } of wanted.values())
      this.#tracedHosts.set(source, (this.#tracedHosts.get(source) ?? new Set<string>()).add(host));
  }

  /** The items of a loop are all evaluated before any payload is heard, so they share one record. */
  observerFor({ source }: Task, host: string): Observer | undefined {
    this.#trace = this.#tracedHosts.get(source)?.has(host) ? { recorder: new Recorder() } : undefined;
    return this.#trace?.recorder;
  }

  payload(payload: TaskPayload): void {
    const trace = this.#trace;
    if (!trace || !this.wanted.has(payload.id)) return;
    if (!trace.ingredients) {
      const lineages = new Lineages(this.fingerprints);
      trace.ingredients = lineages.ingredientsOf(trace.recorder, payload.scope);
      lineages.complete();
    }
    const { variables, files } = trace.ingredients;
    const sent = sentPathOf(payload);
    this.ingredients.set(payload.id, { variables, files: sent === undefined ? files : new Set([...files, sent]) });
    if (this.ingredients.size === this.wanted.size) throw new AllTraced('every wanted payload is traced');
  }
}
