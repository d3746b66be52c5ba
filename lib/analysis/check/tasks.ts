import type { VarforgeError } from '../../diagnostics/errors.js';
import { attempt, isSetback } from '../../eval/attempt.js';
import { Layer } from '../../eval/layers.js';
import type { Scope } from '../../eval/scope.js';
import { doubtTable } from '../../eval/unknown/doubts.js';
import { isFactName } from '../../hosts/setup-facts.js';
import type { PreviewFault } from '../../jinja/preview/preview.js';
import { Gaps } from '../../jinja/preview/preview.js';
import { fileNotFound } from '../../plugins/search-path.js';
import type { Task } from '../../project/playbook/nodes.js';
import { writtenList } from '../../project/playbook/shapes.js';
import { Draft } from '../../tasks/draft.js';
import { previewConditions } from '../../tasks/fields/conditions.js';
import { flagOf } from '../../tasks/fields/keywords.js';
import type { TaskPayload } from '../../tasks/payload.js';
import type { Listener, Step } from '../../tasks/run.js';
import { sentSourceOf } from '../../tasks/sent-files.js';
import type { Report, Sighting } from './report.js';
import type { Vocabulary } from './vocabulary.js';

/** Hears a run that goes on after failures, and sorts what stood in each payload's way. */
export class TaskChecker implements Listener {
  constructor(
    private readonly report: Report,
    private readonly vocabulary: Vocabulary,
  ) {}

  payload(payload: TaskPayload, step: Step): void {
    const { status, host, source, faults, scope } = payload;
    this.report.hosts.add(host);
    this.report.count(payload.needs);
    if (status === 'skipped' || payload.preview?.skipped) return;
    const { task } = step;

    const sighting = { host, task: source, isConditional: !payload.surelyRuns };
    for (const fault of faults) if (!isIntended(fault, step, new Draft(task, scope))) this.#sort(fault, sighting);
    if (task.inherited.isSecret) return;
    this.#lookForSentFile(payload, sighting);
    const behind = [...(payload.preview?.gaps.faults ?? []), ...faultsOfResultConditions(task, scope)];
    for (const each of behind) {
      const isReported = faults.some(({ code, subject }) => code === each.fault.code && subject === each.fault.subject);
      if (!isReported && !isIntended(each.fault, step, new Draft(task, scope))) this.#sortHidden(each, sighting);
    }
  }

  /** A name that the project knows may be meant for the very hosts on which the condition will hold. */
  #sort(fault: VarforgeError, sighting: Sighting): void {
    const isExcused =
      fault.code === 'unsupported' ||
      (fault.code === 'undefined' && sighting.isConditional && this.vocabulary.knows(fault.subject ?? 'item'));
    (isExcused ? this.report.warnings : this.report.findings).add(fault, sighting);
  }

  /** One under a condition may be the user's to add. */
  #lookForSentFile(payload: TaskPayload, sighting: Sighting): void {
    const { place } = payload.scope;
    const sent = attempt(place.session, () => sentSourceOf(payload, payload.scope));
    const { files, unopened } = place.session.project;
    if (!sent || isSetback(sent) || sent.path !== undefined || unopened.mayMakeAny) return;
    if (payload.needs.some(({ kind }) => kind === 'role')) return;
    const fault = fileNotFound({ files, unopened, searchPath: () => place.searchPath }, 'files', sent.name).locatedAt(
      payload.source,
    );
    (sighting.isConditional ? this.report.warnings : this.report.findings).add(fault, sighting);
  }

  /** A fault that a preview met behind something unknown, or behind the first fault. */
  #sortHidden({ fault, certainty }: PreviewFault, sighting: Sighting): void {
    const isUndefined = fault.code === 'undefined';
    const isDoubtful = certainty !== 'sure' || sighting.isConditional;
    if (isUndefined && isDoubtful && this.vocabulary.knows(fault.subject ?? 'item')) return;
    const maybe = { ...sighting, isConditional: true };
    // An unopened source may define the name, or give another value, so only a likely slip is worth a word.
    if (certainty === 'provisional') {
      if (isUndefined ? fault.hint : fault.code !== 'failed') this.report.warnings.add(fault, maybe);
    } else if (certainty === 'sure' || fault.code === 'template' || fault.code === 'syntax')
      this.#sort(fault, certainty === 'sure' ? sighting : maybe);
    else if (!isUndefined || fault.hint) this.report.warnings.add(fault, maybe);
  }
}

/** The conditions that judge a task's result, which is seldom known. */
function faultsOfResultConditions(task: Task, scope: Scope): PreviewFault[] {
  const keywords = ['changed_when', 'failed_when', 'until'].filter((keyword) => task.mapping.has(keyword));
  if (keywords.length === 0) return [];
  const [draft, gaps] = [new Draft(task, withResult(scope, task)), new Gaps()];
  for (const keyword of keywords) previewConditions(writtenList(task.mapping, keyword), draft, gaps);
  return gaps.faults;
}

/** The task's own result, facts and variables are not in its scope. */
function withResult(scope: Scope, { register, action }: Task): Scope {
  const setsVariables = action.name === 'set_fact' || action.name === 'include_vars';
  const covers = (name: string): boolean =>
    name === register || name === 'ansible_facts' || isFactName(name) || (setsVariables && !scope.definition(name));
  return scope.with(new Layer('local', doubtTable([{ covers, needs: [{ kind: 'facts', host: '' }] }])));
}

/** A `fail` or an `assert` that is rescued or ignored is the playbook's own way of branching. */
function isIntended({ code }: VarforgeError, { isRescued }: Step, draft: Draft): boolean {
  return code === 'failed' && (isRescued || flagOf(draft, 'ignore_errors') === true);
}
