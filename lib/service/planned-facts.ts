import type { Fleet } from '../hosts/fleet.js';
import type { Dict } from '../python/dict.js';
import type { TaskPayload } from '../tasks/payload.js';
import type { Step } from '../tasks/run.js';
import type { FactUpdate } from './save-facts.js';

/**
 * Collects what a plan may save. A cacheable `set_fact` often records that the tasks ahead of it have run, so it is
 * saved only where they have results.
 */
export class PlannedFacts {
  readonly updates: FactUpdate[] = [];
  /** The hosts that need wait for no earlier step. `undefined` while every payload has had its result. */
  #clear: Set<string> | undefined;
  #step: { readonly number: number; readonly hosts: Set<string>; readonly waiting: Set<string> } | undefined;

  constructor(private readonly fleet: Fleet) {}

  payload({ id, host, source, action, status, local }: TaskPayload, { run, task, number }: Step): void {
    if (this.#step?.number !== number) this.#closeStep();
    this.#step ??= { number, hosts: new Set(), waiting: new Set() };
    this.#step.hosts.add(host);
    const changesHost = status === 'ready' && !local && action !== 'gather_facts';
    if (changesHost && !run.results.find({ id, host, source, action, register: task.register })) {
      this.#step.waiting.add(host);
    }
  }

  facts(host: string, facts: Dict, setBy: string | undefined): void {
    if (setBy !== undefined) this.#closeStep();
    if (setBy === undefined || (this.#clear?.has(setBy) ?? true)) {
      this.updates.push({ host, machine: this.fleet.machineOf(host), facts });
      return;
    }
    this.fleet.session.project.warn({
      code: 'not-found',
      message: `the fact '${facts.keys().join("', '")}' is not saved, since a task ahead of it has no result`,
      hint: 'Plan again with `results` once the payloads have run.',
    });
  }

  /** A host that had no payload in a step, as under `run_once` or in another play, waits for all of that step. */
  #closeStep(): void {
    const step = this.#step;
    this.#step = undefined;
    if (!step || step.waiting.size === 0) return;
    this.#clear = new Set(
      [...(this.#clear ?? step.hosts)].filter((host) => step.hosts.has(host) && !step.waiting.has(host)),
    );
  }
}
