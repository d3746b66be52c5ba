import { checkLimit } from '../../diagnostics/budget.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Need } from '../../diagnostics/unknown.js';
import { mergeNeeds, NO_NEEDS, UnknownValue } from '../../diagnostics/unknown.js';
import { encodeValue, MASK } from '../../eval/encode.js';
import { holdsSecret, withoutSecrets } from '../../eval/finalize.js';
import { concealedError, seekSecretName } from '../../eval/secrets/conceal.js';
import { needsIn } from '../../eval/unknown/partly-known.js';
import { type Definitions, NO_DEFINITIONS } from '../../project/definitions.js';
import { includedFileName, roleOptions } from '../../project/playbook/include-options.js';
import { type Inherited, withVariables } from '../../project/playbook/inheritance.js';
import type { Node, Task } from '../../project/playbook/nodes.js';
import { MissingRolePart } from '../../project/playbook/role.js';
import type { RoleSearch } from '../../project/playbook/role-search.js';
import { unopenedTask } from '../../project/playbook/task.js';
import { TaskLoader } from '../../project/playbook/task-loader.js';
import { Dict } from '../../python/dict.js';
import { candidateRoles, candidateTaskFiles } from '../candidates.js';
import { applyEffect } from '../effects.js';
import type { Arguments } from '../fields/arguments.js';
import type { Invocation } from '../invocation.js';
import type { Outcome } from '../outcome.js';
import { anythingMayBeSet } from '../outcome.js';
import type { Step, Walk } from '../run.js';
import { Applied } from './apply.js';
import { type Batch, type Position, within } from './batch.js';
import { faultInRoleInclusion } from './early-keywords.js';
import { checkFailPercentage, countOut, failHost } from './failures.js';
import { leavingBehind, type Runner, underDoubt } from './runner.js';

/** One file or role with one set of loop variables, and the hosts that include it. */
interface Inclusion {
  readonly content: readonly Node[] | VarforgeError;
  readonly handlers: readonly Task[];
  /** Tells its tasks from those of any other file or item that the same include could bring. */
  readonly label: string | undefined;
  readonly members: Map<Runner, readonly Need[]>;
}

/** Gathers what one `include_tasks` or `include_role` brings for each host, and then walks it. */
export class Includes {
  /** In the order of their first appearance, as in Ansible, which may differ from a later host's own loop. */
  readonly #inclusions = new Map<string, Inclusion>();
  /** The hosts that may have been given other tasks than those that are walked. */
  readonly #unsure: [Runner, readonly Need[]][] = [];
  /** The hosts whose include is provisional, and with it the tasks that it brings and all that they set. */
  readonly #presumed: [Runner, readonly Need[]][] = [];
  readonly #broken = new Set<Runner>();

  constructor(
    private readonly batch: Batch,
    private readonly step: Step,
    private readonly position: Position,
  ) {}

  /** @returns Whether the invocation has a payload: it does only if it fails or is deferred. */
  add(runner: Runner, { invocation, loopVariables, args }: Outcome): boolean {
    const { payload, draft } = invocation;
    if (payload.status === 'skipped' || payload.status === 'failed') return payload.faults.length > 0;
    if (!args || draft.faults.length > 0) return true;
    const proviso = mergeNeeds(invocation.proviso, [...args.provisional.values()].reduce(mergeNeeds, NO_NEEDS));
    const fatal = payload.status === 'ready' ? faultInRoleInclusion(draft) : undefined;
    if (fatal) this.step.run.policy.onFatal(fatal);
    const { values, slots } = args;
    if (values.size > 0 && (draft.isClean || slots?.keys().every((key) => values.has(key)))) {
      this.#join(runner, invocation, values, loopVariables, invocation.doubt);
      if (proviso.length > 0) this.#presumed.push([runner, proviso]);
    } else this.#addUnknown(runner, invocation, args, loopVariables);
    return payload.status !== 'ready';
  }

  /** Every file or role that the name could stand for is walked as something that may run. */
  #addUnknown(runner: Runner, invocation: Invocation, args: Arguments, loopVariables: Definitions | undefined): void {
    const { payload, draft } = invocation;
    const isOpen = (file: string): boolean => draft.task.inherited.files.includes(file);
    if (payload.action === 'include_tasks') {
      const files = candidateTaskFiles(args, draft).filter((file) => !isOpen(file));
      for (const file of files) this.#join(runner, invocation, Dict.of({ file }), loopVariables, payload.needs, files);
    } else if (!isOpen(payload.source)) {
      // A candidate may be the very role that holds this include, so the include itself counts as open.
      for (const role of candidateRoles(args, draft, this.#roleSearch()))
        this.#join(runner, invocation, role, loopVariables, payload.needs, [payload.source]);
    }
    this.#unsure.push([
      runner,
      mergeNeeds(draft.needs, invocation.options.isLoopInDoubt ? invocation.doubt : NO_NEEDS),
    ]);
  }

  /** @param candidates The files that are walked side by side, of which none need bring another again. */
  #join(
    runner: Runner,
    invocation: Invocation,
    given: Dict,
    loopVariables: Definitions | undefined,
    doubt: readonly Need[],
    candidates: readonly string[] = [],
  ): void {
    const args = withoutSecrets(given) as Dict;
    const { task, run } = this.step;
    const values = [...(loopVariables?.values() ?? [])].map(({ raw }) => (needsIn(raw).length > 0 ? null : raw));
    const applied = new Applied(invocation.draft);
    let key = encodeValue([args, ...values, ...applied.values], true);
    // An item that is partly unknown differs from host to host in more than its key shows.
    if (invocation.options.item && values.includes(null)) key += invocation.payload.id;
    while (this.#inclusions.get(key)?.members.has(runner)) key += '+';
    const { handlers } = this.batch.scopes.play;
    const handlersBefore = handlers.length;
    const { project } = run.fleet.session;
    const needsLabel = task.loop !== undefined || candidates.length > 0;
    const inclusion = this.#inclusions.get(key) ?? {
      content: this.#load(given, loopVariables, applied, invocation, doubt, candidates),
      handlers: handlers.slice(handlersBefore).flat(),
      label: needsLabel
        ? project
            .fingerprint(
              key.replaceAll(project.files.root, ''),
              holdsSecret([given, invocation.payload.args ?? null, ...values, ...applied.values]),
            )
            .slice(0, 8)
        : undefined,
      members: new Map(),
    };
    this.#inclusions.set(key, inclusion);
    inclusion.members.set(runner, doubt);
    const fault = inclusion.content instanceof VarforgeError ? inclusion.content : undefined;
    const { payload } = invocation;
    if (payload.status !== 'deferred') run.recap?.countInclusion(runner.name, fault);
    // A file that the name only could stand for is not at fault for being no task file.
    if (!fault || candidates.length > 0) return;
    if (invocation.draft.proviso.length > 0) {
      payload.preview?.gaps.addFault(fault, 'provisional');
      return;
    }
    payload.faults = [fault];
    if (payload.status === 'deferred') return;
    payload.status = 'failed';
    this.#broken.add(runner);
  }

  #inherited(loopVariables: Definitions | undefined): Inherited {
    const { task } = this.step;
    const { variables, collections } = task.inherited;
    return withVariables(
      { ...task.surroundings, variables, collections },
      'include-params',
      loopVariables ?? NO_DEFINITIONS,
    );
  }

  /** A file that is missing fails the host. One that does not parse stops the whole run, if it is surely read. */
  #load(
    given: Dict,
    loopVariables: Definitions | undefined,
    applied: Applied,
    { payload }: Invocation,
    doubt: readonly Need[],
    candidates: readonly string[],
  ): readonly Node[] | VarforgeError {
    const { task, run } = this.step;
    const { project, reveal } = run.fleet.session;
    const plain = new TaskLoader({ ...this.batch.loading, loaded: { count: 0 } }, this.batch.scopes.play);
    const loader = this.position.inHandler ? plain.forHandlers() : plain;
    const args = withoutSecrets(given) as Dict;
    const isSecret = !reveal && holdsSecret([given, payload.args ?? null]);
    try {
      const outer = applied.within(this.#inherited(loopVariables));
      const inherited = { ...outer, files: [...outer.files, ...candidates] };
      checkLimit('includeDepth', inherited.folders.length);
      const standIn = isSecret ? this.#secretStandIn(args, inherited, loader) : undefined;
      if (standIn) return [standIn];
      if (task.action.name === 'include_tasks') return loader.includedFile(includedFileName(args), inherited, task);
      const needs = doubt.length > 0 ? doubt : undefined;
      return loader.includedRole(task, roleOptions(args, false), inherited, { needs, loopVariables });
    } catch (error) {
      if (!(error instanceof VarforgeError)) throw error;
      const located = error.locatedAt(task.source);
      const fault = isSecret ? concealedError(located, project) : located;
      if (error.code === 'limit' && payload.status !== 'deferred') throw fault;
      const isFatal = error.code !== 'not-found' || error instanceof MissingRolePart;
      if (isFatal && payload.status !== 'deferred') run.policy.onFatal(fault);
      return fault;
    }
  }

  /** What stands for a file or role that cannot be opened would show its name, and so would its needs. */
  #secretStandIn(args: Dict, inherited: Inherited, loader: TaskLoader): Task | undefined {
    const { task } = this.step;
    const { project } = this.batch.loading;
    const isFile = task.action.name === 'include_tasks';
    try {
      seekSecretName(() => loader.seek(args, task, inherited), project);
      return undefined;
    } catch (error) {
      if (!(error instanceof UnknownValue)) throw error;
      return unopenedTask(isFile ? 'import_tasks' : 'import_role', MASK, error.needs, {
        inherited,
        source: task.source,
      });
    }
  }

  #roleSearch(): RoleSearch {
    const { loading, scopes } = this.batch;
    const { collections } = this.step.task.inherited;
    return { project: loading.project, topFolder: loading.topFolder, playbookFolder: scopes.play.folder, collections };
  }

  *follow(): Walk {
    const { batch, position } = this;
    const { policy } = this.step.run;
    const goesOn = policy.onFailure === 'go-on';
    for (const runner of goesOn ? [] : this.#broken) {
      // It runs a `rescue`, but counts as failed all the same.
      countOut(batch, runner);
      failHost(batch, runner, position);
    }
    if (this.#broken.size > 0) {
      batch.rosterChanged();
      checkFailPercentage(batch, position, this.step.task.source);
    }
    this.#makeProvisional(this.#presumed);
    for (const { content, handlers, members, label } of this.#inclusions.values()) {
      if (content instanceof VarforgeError) continue;
      const doubts = [...members.values()];
      if (doubts.every(({ length }) => length > 0)) batch.notifications.doubt(handlers, doubts[0] as readonly Need[]);
      const inner = label === undefined ? position : within(position, label);
      yield* underDoubt(members, (runners) =>
        leavingBehind(
          batch.runners,
          runners,
          position,
          batch.walk(content, runners, { ...inner, nesting: inner.nesting + 2 }),
        ),
      );
    }
    this.#makeProvisional([...this.#presumed, ...this.#unsure]);
  }

  #makeProvisional(hosts: readonly [Runner, readonly Need[]][]): void {
    for (const [{ name }, needs] of hosts) applyEffect(anythingMayBeSet(needs), [name], this.step.run);
  }
}
