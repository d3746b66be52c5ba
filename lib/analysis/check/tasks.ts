import type { VarforgeError } from '../../diagnostics/errors.js';
import { Layer } from '../../eval/layers.js';
import type { Scope } from '../../eval/scope.js';
import { doubtTable } from '../../eval/unknown/doubts.js';
import { isFactName } from '../../hosts/setup-facts.js';
import { fileNotFound, findFile, ONLY_OUTSIDE } from '../../plugins/search-path.js';
import type { Task } from '../../project/playbook/nodes.js';
import { Draft } from '../../tasks/draft.js';
import { flagOf } from '../../tasks/fields/keywords.js';
import type { TaskPayload } from '../../tasks/payload.js';
import type { Listener, Step } from '../../tasks/run.js';
import { searchOf, sentFileName } from '../task-files.js';
import type { Report, Sighting } from './report.js';
import { resultConditions, unfinishedTemplates } from './unfinished.js';
import { type Unfinished, UnreachedFaults } from './unreached.js';
import type { Vocabulary } from './vocabulary.js';

/** Hears a run that goes on after failures, and sorts what stood in each payload's way. */
export class TaskChecker implements Listener {
  readonly #unreached = new UnreachedFaults();

  constructor(
    private readonly report: Report,
    private readonly vocabulary: Vocabulary,
  ) {}

  payload(payload: TaskPayload, step: Step): void {
    const { status, host, source, faults, scope } = payload;
    this.report.hosts.add(host);
    this.report.count(payload.needs);
    if (status === 'skipped') return;
    const { task } = step;

    const sighting = { host, task: source, isConditional: status === 'deferred' };
    for (const fault of faults) if (!isIntended(fault, step, new Draft(task, scope))) this.#sort(fault, sighting);
    if (task.inherited.isSecret) return;
    this.#lookForSentFile(payload, scope, sighting);
    if (status !== 'ready') this.#lookBehind(unfinishedTemplates(payload, task, scope), payload, scope, sighting);
    const conditions = resultConditions(task);
    if (conditions.length > 0) this.#lookBehind(conditions, payload, withResult(scope, task), sighting);
  }

  /** A name that the project knows may be meant for the very hosts on which the condition will hold. */
  #sort(fault: VarforgeError, sighting: Sighting): void {
    const isExcused =
      fault.code === 'unsupported' ||
      (fault.code === 'not-found' && fault.hint === ONLY_OUTSIDE) ||
      (fault.code === 'undefined' && sighting.isConditional && this.vocabulary.knows(fault.subject ?? 'item'));
    (isExcused ? this.report.warnings : this.report.findings).add(fault, sighting);
  }

  /** One outside the project may be there when the playbook runs, and one under a condition may be the user's to add. */
  #lookForSentFile(payload: TaskPayload, scope: Scope, sighting: Sighting): void {
    const name = sentFileName(payload);
    if (name === undefined || /^[/~]/.test(name) || findFile(searchOf(scope), 'files', name)) return;
    const fault = fileNotFound(searchOf(scope), 'files', name).locatedAt(payload.source);
    (sighting.isConditional ? this.report.warnings : this.report.findings).add(fault, sighting);
  }

  /** A render stops at its first fault or unknown value, and that must not hide a slip further on. */
  #lookBehind(templates: readonly Unfinished[], { faults }: TaskPayload, scope: Scope, sighting: Sighting): void {
    for (const { fault, isRequired } of templates.flatMap((template) => this.#unreached.in(template, scope))) {
      const isReported = faults.some(({ code, subject }) => code === fault.code && subject === fault.subject);
      const isDoubtful = fault.code === 'undefined' && (!isRequired || sighting.isConditional);
      if (isReported || (isDoubtful && this.vocabulary.knows(fault.subject ?? 'item'))) continue;
      if (isRequired) this.#sort(fault, sighting);
      else if (fault.hint) this.report.warnings.add(fault, { ...sighting, isConditional: true });
    }
  }
}

/** The task's own result and facts are not in its scope. */
function withResult(scope: Scope, { register }: Task): Scope {
  const covers = (name: string): boolean => name === register || name === 'ansible_facts' || isFactName(name);
  return scope.with(new Layer('local', doubtTable([{ covers, needs: [{ kind: 'facts', host: '' }] }])));
}

/** A `fail` or an `assert` that is rescued or ignored is the playbook's own way of branching. */
function isIntended({ code }: VarforgeError, { isRescued }: Step, draft: Draft): boolean {
  return code === 'failed' && (isRescued || flagOf(draft, 'ignore_errors') === true);
}
