import { mergeNeeds, type Need, NO_NEEDS, UnknownValue } from '../diagnostics/unknown.js';
import { attempt, isSetback, presumed } from '../eval/attempt.js';
import { asSecret, holdsSecret, withoutSecrets } from '../eval/finalize.js';
import type { Tier } from '../eval/layers.js';
import { refuseSecretName } from '../eval/secrets/conceal.js';
import type { Field } from '../eval/sharing/shared-fields.js';
import { needsOf } from '../eval/unknown/doubts.js';
import { needsIn } from '../eval/unknown/partly-known.js';
import { OMIT } from '../formats/omit.js';
import { writtenText } from '../formats/source-values.js';
import { delegateHost, delegateName, originalNameTier } from '../hosts/delegation.js';
import type { Preview } from '../jinja/preview/preview.js';
import type { Host } from '../project/inventory/index.js';
import { shortName } from '../project/playbook/action.js';
import type { Written } from '../project/playbook/shapes.js';
import { toText } from '../python/text.js';
import type { Value } from '../python/values.js';
import { Draft } from './draft.js';
import type { Verdict } from './fields/conditions.js';
import { judgeConditions } from './fields/conditions.js';
import { type TaskView, taskVariables } from './fields/task-variables.js';
import type { TaskPayload } from './payload.js';
import type { Step } from './run.js';

export interface InvocationOptions {
  readonly host: Host;
  /** The loop's variables, and what earlier items have set. */
  readonly tiers: readonly Tier[];
  /** What decides whether the host gets here at all. */
  readonly doubt: readonly Need[];
  /** Set where the loop, and not only the way to the task, decides whether it runs. */
  readonly isLoopInDoubt?: boolean | undefined;
  /** What the loop's list rests on. */
  readonly proviso?: readonly Need[] | undefined;
  /** Set where that list is then empty. */
  readonly isPresumedEmpty?: boolean | undefined;
  /** Makes the preview of a loop's list that is not wholly known. */
  readonly previewLoop?: (() => Preview) | undefined;
  /** Absent without a loop, and for an unknown one. */
  readonly item?: { readonly value: Value; readonly index: number } | undefined;
  /** From 1. Set in a live run, where each attempt under `until` has a result of its own. */
  readonly attempt?: number | undefined;
}

const WHEN: Field<Verdict> = {
  name: 'when',
  isReusable: ({ needs, fault, proviso }) => needs.length === 0 && !fault && !proviso?.length,
};

export function invocationId({ path }: Step, { host, item, attempt = 1 }: InvocationOptions): string {
  return `${host.name}/${path}${item ? `#${item.index}` : ''}${attempt > 1 ? `~${attempt}` : ''}`;
}

/** One task for one host and loop item, up to the point where it is known whether it runs. */
export class Invocation implements TaskView {
  readonly draft: Draft;
  readonly payload: TaskPayload;
  readonly host: Host;
  readonly attempt: number | undefined;
  delegate: TaskView['delegate'];
  hasUnknownDelegate = false;
  /** Whether it fails before Ansible has evaluated `ignore_errors`. */
  failsEarly = false;
  /** What decides whether it runs. Empty where it surely does. */
  doubt: readonly Need[];
  /** Whether any of that is its own, and not only of the way to it. */
  hasOwnDoubt: boolean;
  /** The unopened sources that could change whether it runs. */
  proviso: readonly Need[];
  /** The condition that skips it. */
  refutedBy: Value | undefined;

  constructor(
    readonly step: Step,
    readonly options: InvocationOptions,
  ) {
    const { host, tiers, doubt, item } = options;
    const { task, scopes } = step;
    this.host = host;
    this.attempt = options.attempt;
    this.doubt = doubt;
    this.hasOwnDoubt = options.isLoopInDoubt ?? false;
    this.proviso = options.proviso ?? NO_NEEDS;
    const itemNeeds = item && options.previewLoop ? needsIn(item.value) : NO_NEEDS;
    // The connection's defaults come only with a task that is about to run (connection-defaults-too-early).
    const own = task.action.name === 'meta' ? tiers : [taskVariables(this), ...tiers];
    this.draft = new Draft(task, scopes.scope(host, task.inherited, own), item?.index);
    this.payload = {
      id: invocationId(step, options),
      step: step.number,
      host: host.name,
      source: task.source,
      scope: this.draft.scope,
      name: null,
      item: itemNeeds.length > 0 ? undefined : item?.value,
      status: 'ready',
      action: toText(task.action.name),
      local: false,
      surelyRuns: false,
      args: undefined,
      content: undefined,
      environment: undefined,
      delegateTo: undefined,
      target: undefined,
      options: undefined,
      preview: undefined,
      needs: NO_NEEDS,
      faults: [],
    };
    this.draft.needs = itemNeeds;
    step.run.listener.visit?.(task, host.name, this.draft.scope);
    if (task.inherited.settings.has('delegate_to')) this.#findDelegate(tiers, item?.index);
    this.#judge();
    if (options.isPresumedEmpty && this.refutedBy === undefined) this.refutedBy = 'the loop has no items';
    if (typeof task.action.name !== 'string' && this.refutedBy === undefined) this.#findAction();
    this.payload.name = this.#name();
    this.payload.surelyRuns = this.doubt.length + this.proviso.length === 0 && this.refutedBy === undefined;
  }

  /** The need of whatever reads this invocation's result. */
  resultNeed(): Need {
    const { id, host, source } = this.payload;
    return { kind: 'result', id, host, source, register: this.step.task.register };
  }

  /** The delegate is worked out before the conditions, so its fault counts even where they are false. */
  #findDelegate(tiers: readonly Tier[], index: number | undefined): void {
    const { draft, step } = this;
    const early = new Draft(step.task, step.scopes.scope(this.host, step.task.inherited, tiers), index);
    const [{ value, source }] = step.task.inherited.settings.get('delegate_to') as [Written];
    const finalized =
      value === '' || value === false || value === 0n
        ? OMIT
        : draft.field(() => early.finalize(value, 'delegate_to'), source);
    if (finalized === OMIT) return;
    const name = finalized === undefined ? undefined : draft.field(() => delegateName(finalized), source);
    this.hasUnknownDelegate = name === undefined;
    if (name === undefined) return;
    const { fleet } = step.run;
    draft.needs = mergeNeeds(draft.needs, needsOf(fleet.hostDoubts, name));
    const scope = step.scopes.scope(delegateHost(fleet, name), step.task.inherited, [
      ...tiers,
      originalNameTier(this.host.name),
    ]);
    this.delegate = { name, scope };
    this.payload.delegateTo = holdsSecret(finalized as Value) ? asSecret(name) : name;
  }

  #judge(): void {
    const { draft } = this;
    const { conditions } = draft.task.inherited;
    if (conditions.length === 0 || draft.faults.length > 0) return;
    const {
      refutedBy,
      needs,
      fault,
      proviso = NO_NEEDS,
    } = draft.shared(WHEN, () => judgeConditions(conditions, draft, true));
    this.refutedBy = refutedBy;
    // A task that is surely skipped is so for whatever items its loop has.
    this.proviso = refutedBy === undefined ? mergeNeeds(this.proviso, proviso) : proviso;
    this.hasOwnDoubt ||= needs.length > 0;
    if (refutedBy === undefined) this.doubt = mergeNeeds(this.doubt, needs);
    if (fault) draft.fail(fault);
  }

  #findAction(): void {
    const { draft, payload } = this;
    const name = draft.field(() =>
      refuseSecretName(draft.finalize(draft.task.action.name, 'action'), 'the action', draft.scope.place.session),
    );
    if (name !== undefined) payload.action = shortName(toText(name));
  }

  /** A name that cannot be templated stays as written. */
  #name(): Value {
    const { draft } = this;
    const raw = draft.task.mapping.get('name') ?? this.payload.action;
    if (typeof raw === 'string') return raw;
    const name = presumed(
      attempt(draft.scope.place.session, () => draft.finalize(raw, 'name')),
      (proviso) => {
        draft.proviso = mergeNeeds(draft.proviso, proviso);
      },
    );
    if (name instanceof UnknownValue) draft.needs = mergeNeeds(draft.needs, name.needs);
    if (isSetback(name) || name === OMIT) return writtenText(raw) ?? this.payload.action;
    return holdsSecret(name) ? asSecret(toText(withoutSecrets(name))) : toText(name);
  }
}
