import { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import type { Fleet } from '../../hosts/fleet.js';
import type { Node } from '../../project/playbook/nodes.js';
import type { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { walkPlaybook } from '../flow/playbook.js';
import { AS_ANSIBLE } from '../policy.js';
import { Recap } from '../recap.js';
import type { Listener, Run, Walk } from '../run.js';
import { abortIfOfTheCall, LiveRun } from './live-run.js';
import { Blocked, Questions } from './questions.js';

/** Why a walk goes no further. One that is `blocked` was between tasks, so only a new walk can use the answer. */
export type Ending =
  | { readonly state: 'succeeded' }
  | { readonly state: 'failed'; readonly fault?: VarforgeError }
  | { readonly state: 'blocked'; readonly needs: readonly Need[] };

export interface LiveWalkOptions {
  readonly playbook: string;
  readonly answers: ReadonlyMap<string, Value>;
  readonly onFacts: ((host: string, facts: Dict) => void) | undefined;
}

/** A run has every result and fact that there is, so a need for one stands for a doubt about Ansible itself. */
function canBeMet({ kind }: Need): boolean {
  return kind !== 'result' && kind !== 'facts';
}

function unopenedIn(nodes: readonly Node[]): Need[] {
  return nodes.flatMap((node) => {
    if (node.kind === 'task') return node.unopened ?? [];
    return unopenedIn(node.kind === 'block' ? [...node.tasks, ...node.rescue, ...node.always] : node.tasks);
  });
}

/** A walk through a playbook that stops wherever it needs the executor, and is resumed where it stood. */
export class LiveWalk {
  readonly recap = new Recap();
  readonly live: LiveRun;
  ending: Ending | undefined;
  readonly #steps: Walk<boolean>;

  constructor(fleet: Fleet, { playbook, answers, onFacts }: LiveWalkOptions) {
    const questions = new Questions(
      answers,
      () => run.steps,
      () => fleet.forgetEvaluations(),
    );
    fleet.session.asker = questions;
    const listener: Listener = {
      // Ansible runs nothing where a role or an import of any play is missing.
      play({ sections, handlers }) {
        const needs = unopenedIn([...sections.flat(), ...handlers.flat()]);
        if (needs.length > 0) throw new Blocked(needs);
      },
      // No task may be passed over because it is in doubt.
      payload({ status, needs }) {
        if (status === 'deferred') throw new Blocked(needs);
      },
      ...(onFacts && { facts: onFacts }),
    };
    this.live = new LiveRun(fleet.session.project, questions);
    const { live, recap } = this;
    const run: Run = { fleet, listener, recap, live, results: live, policy: AS_ANSIBLE, steps: 0 };
    this.#steps = walkPlaybook(run, playbook);
  }

  /** Everything that some host is waiting for, and that a caller could bring. */
  get needs(): Need[] {
    const open = this.#lacking().filter(canBeMet);
    return [...new Map(open.map((need) => ['key' in need ? need.key : JSON.stringify(need), need])).values()];
  }

  /** What keeps the walk from going on, whatever a caller brings. */
  get fault(): VarforgeError | undefined {
    const { ending, live } = this;
    const known =
      ending?.state === 'failed' ? ending.fault : [...live.waits.values()].find(({ fault }) => fault)?.fault;
    const doubt = this.#lacking().find((need) => !canBeMet(need));
    if (known || !doubt) return known;
    const source = doubt.kind === 'result' ? doubt.source : undefined;
    return new VarforgeError('unsupported', 'Varforge cannot tell which tasks Ansible would run after this', {
      source,
    });
  }

  #lacking(): readonly Need[] {
    const { ending, live } = this;
    if (ending) return ending.state === 'blocked' ? ending.needs : [];
    return [...live.waits.values()].flatMap(({ needs }) => needs);
  }

  /** Whether it waits for something that is never stored, and that another call may have brought. */
  get lacksSecrets(): boolean {
    return this.needs.some((need) => need.kind === 'vault' || ('key' in need && need.key.startsWith('env:')));
  }

  /** Goes as far as the results and answers allow. If this throws, the walk is of no more use. */
  advance(): void {
    if (this.ending) return;
    try {
      const { done, value: hasSucceeded } = this.#steps.next();
      if (done) this.ending = { state: hasSucceeded ? 'succeeded' : 'failed' };
    } catch (error) {
      if (error instanceof Blocked) this.ending = { state: 'blocked', needs: error.needs };
      else if (error instanceof VarforgeError) this.#stopAt(error);
      else throw error;
    }
  }

  #stopAt(fault: VarforgeError): void {
    abortIfOfTheCall(fault);
    this.ending = { state: 'failed', fault };
  }
}
