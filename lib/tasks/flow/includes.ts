import { checkLimit } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { encodeValue } from '../../eval/encode.js';
import { holdsSecret, withoutSecrets } from '../../eval/finalize.js';
import { concealedError } from '../../eval/secrets/conceal.js';
import { Unknown } from '../../eval/unknown/doubts.js';
import { type Definitions, NO_DEFINITIONS } from '../../project/definitions.js';
import { includedFileName, roleOptions, staticArguments } from '../../project/playbook/include-options.js';
import { type Inherited, inheritBlock, withVariables } from '../../project/playbook/inheritance.js';
import { BLOCK_KEYWORDS, checkKeywords } from '../../project/playbook/keywords.js';
import type { Node, Task } from '../../project/playbook/nodes.js';
import { writtenDict } from '../../project/playbook/shapes.js';
import { TaskLoader } from '../../project/playbook/task-loader.js';
import { Dict } from '../../python/dict.js';
import { likelyTaskFiles } from '../candidates.js';
import type { Invocation } from '../invocation.js';
import type { Step, Walk } from '../run.js';
import type { LoopedOutcome } from '../task.js';
import { type Batch, type Position, within } from './batch.js';
import { failHost } from './failures.js';
import { type Runner, underDoubt } from './runner.js';

/** One file or role with one set of loop variables, and the hosts that include it. */
interface Inclusion {
  readonly content: readonly Node[] | VarforgeError;
  readonly handlers: readonly Task[];
  readonly members: Map<Runner, readonly Need[]>;
}

/** The doubt of a host whose tasks are no longer known lasts to the end. */
const FOREVER = {};

const UNKNOWN_TASKS = {
  code: 'unsupported',
  message: 'only a real run can tell what this includes, so its tasks are left out and later ones are in doubt',
  hint: 'Supply the results that its name depends on.',
} as const;

/** Gathers what one `include_tasks` or `include_role` brings for each host, and then walks it. */
export class Includes {
  /** In the order of their first appearance, as in Ansible, which may differ from a later host's own loop. */
  readonly #inclusions = new Map<string, Inclusion>();
  readonly #lost: [Runner, readonly Need[]][] = [];
  readonly #broken = new Set<Runner>();

  constructor(
    private readonly batch: Batch,
    private readonly step: Step,
    private readonly position: Position,
  ) {}

  /** @returns Whether the invocation has a payload: it does only if it fails or is deferred. */
  add(runner: Runner, { invocation, loopVariables }: LoopedOutcome): boolean {
    const { payload, draft } = invocation;
    if (payload.status === 'skipped' || payload.status === 'failed') return payload.status === 'failed';
    const args = payload.args as Dict;
    const isKnown =
      draft.faults.length === 0 &&
      draft.task.action.inline.keys().every((key) => key === 'apply' || args.has(key) || draft.isClean);
    if (isKnown && args.size > 0) this.#join(runner, invocation, withoutSecrets(args) as Dict, loopVariables);
    else if (draft.faults.length === 0) this.#addUnknown(runner, invocation, loopVariables);
    return payload.status !== 'ready';
  }

  #addUnknown(runner: Runner, invocation: Invocation, loopVariables: Definitions | undefined): void {
    const isGuessed =
      this.step.run.policy.onUnknownInclude === 'explore' && invocation.payload.action === 'include_tasks';
    const files = isGuessed ? likelyTaskFiles(invocation.draft) : undefined;
    for (const file of files ?? []) {
      if (!this.step.task.inherited.files.includes(file))
        this.#join(runner, invocation, Dict.of({ file }), loopVariables);
    }
    if (!files) this.#lost.push([runner, invocation.payload.needs]);
  }

  #join(runner: Runner, invocation: Invocation, args: Dict, loopVariables: Definitions | undefined): void {
    const values = [...(loopVariables?.values() ?? [])].map(({ raw }) => (raw instanceof Unknown ? null : raw));
    let key = encodeValue([args, ...values], true);
    while (this.#inclusions.get(key)?.members.has(runner)) key += '+';
    const { handlers } = this.batch.scopes.play;
    const handlersBefore = handlers.length;
    const inclusion = this.#inclusions.get(key) ?? {
      content: this.#load(args, loopVariables, invocation),
      handlers: handlers.slice(handlersBefore).flat(),
      members: new Map(),
    };
    this.#inclusions.set(key, inclusion);
    inclusion.members.set(runner, invocation.payload.needs);
    const fault = inclusion.content instanceof VarforgeError ? inclusion.content : undefined;
    if (invocation.payload.status !== 'deferred') this.step.run.recap?.countInclusion(runner.name, fault);
    if (!fault) return;
    invocation.payload.faults = [fault];
    if (invocation.payload.status === 'deferred') return;
    invocation.payload.status = 'failed';
    this.#broken.add(runner);
  }

  #inherited(loopVariables: Definitions | undefined): Inherited {
    const { task } = this.step;
    const { variables, collections } = task.inherited;
    const outer = withVariables(
      { ...task.surroundings, variables, collections },
      'include-params',
      loopVariables ?? NO_DEFINITIONS,
    );
    const applied = writtenDict(staticArguments(task, task.action.name as 'include_tasks'), 'apply');
    if (applied) checkKeywords(applied, BLOCK_KEYWORDS, 'apply');
    return applied ? inheritBlock(outer, applied) : outer;
  }

  /** A file that is missing fails the host. One that does not parse stops the whole run, if it is surely read. */
  #load(args: Dict, loopVariables: Definitions | undefined, { payload }: Invocation): readonly Node[] | VarforgeError {
    const { task, run } = this.step;
    const { project, reveal } = run.fleet.session;
    const plain = new TaskLoader({ ...this.batch.loading, loaded: { count: 0 } }, this.batch.scopes.play);
    const loader = this.position.inHandler ? plain.forHandlers() : plain;
    try {
      const inherited = this.#inherited(loopVariables);
      checkLimit('includeDepth', inherited.folders.length);
      if (task.action.name === 'include_tasks') return loader.includedFile(includedFileName(args), inherited, task);
      const needs = payload.status === 'deferred' ? payload.needs : undefined;
      return loader.includedRole(task, roleOptions(args, false), inherited, { needs, loopVariables });
    } catch (error) {
      if (!(error instanceof VarforgeError)) throw error;
      const located = error.locatedAt(task.source);
      const fault = holdsSecret(payload.args ?? null) && !reveal ? concealedError(located, project) : located;
      if (error.code === 'limit' && payload.status !== 'deferred') throw fault;
      if (error.code !== 'not-found' && payload.status !== 'deferred') run.policy.onFatal(fault);
      return fault;
    }
  }

  *follow(): Walk {
    const { batch, position } = this;
    const { fleet, policy } = this.step.run;
    const [goesOn, explores] = [policy.onFailure === 'go-on', policy.onUnknownInclude === 'explore'];
    for (const runner of goesOn ? [] : this.#broken) {
      // It runs a `rescue`, but counts as failed all the same.
      runner.isOut = true;
      failHost(batch, runner, position);
    }
    if (this.#broken.size > 0) batch.rosterChanged();
    for (const [key, { content, handlers, members }] of this.#inclusions) {
      if (content instanceof VarforgeError) continue;
      const doubts = [...members.values()];
      if (doubts.every(({ length }) => length > 0)) batch.notifications.doubt(handlers, doubts[0] as readonly Need[]);
      const isAlone = !this.step.task.loop && !explores;
      const inner = isAlone
        ? position
        : within(
            position,
            fleet.session.project.fingerprint(key.replaceAll(fleet.session.project.files.root, '')).slice(0, 8),
          );
      yield* underDoubt(members, (runners) => batch.walk(content, runners, inner));
    }
    for (const [runner, needs] of this.#lost) {
      runner.beginDoubt(FOREVER, needs);
      if (explores) fleet.session.project.warn({ ...UNKNOWN_TASKS, source: this.step.task.source });
      if (!goesOn)
        fleet.layerToChange(runner.name, 'set-fact').doubt({ covers: () => true, needs }, this.step.task.source);
    }
  }
}
