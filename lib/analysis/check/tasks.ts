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
import { toText } from '../../python/text.js';
import { Draft } from '../../tasks/draft.js';
import { isFactModule } from '../../tasks/fact-modules.js';
import { previewConditions } from '../../tasks/fields/conditions.js';
import { flagOf } from '../../tasks/fields/keywords.js';
import type { TaskPayload } from '../../tasks/payload.js';
import type { Listener, Step } from '../../tasks/run.js';
import { sentSourceOf } from '../../tasks/sent-files.js';
import type { MissingInputs } from './inputs.js';
import type { Report, Sighting } from './report.js';
import { meantBy } from './spelling/likeness.js';
import { mayGainNames } from './spelling/open-names.js';
import type { Vocabulary } from './vocabulary.js';

interface Meeting extends Sighting {
  readonly at?: { readonly task: Task; readonly scope: Scope };
}

/** Hears a run that goes on after failures, and sorts what stood in each payload's way. */
export class TaskChecker implements Listener {
  /** @param inputs Given where nobody has said how the playbook is run. */
  constructor(
    private readonly report: Report,
    private readonly vocabulary: Vocabulary,
    private readonly inputs: MissingInputs | undefined,
  ) {}

  payload(payload: TaskPayload, step: Step): void {
    const { status, host, source, faults, scope } = payload;
    this.report.hosts.add(host);
    this.report.count(payload.needs);
    if (payload.preview?.skipped) return;
    const { task } = step;

    const meeting = {
      host,
      task: source,
      isConditional: status !== 'skipped' && !payload.surelyRuns,
      at: { task, scope },
    };
    for (const fault of faults) if (!isIntended(fault, step, scope)) this.sort(fault, meeting);
    // A skipped item has faults too, where its label fails.
    if (status === 'skipped' || task.inherited.isSecret) return;
    this.#lookForSentFile(payload, meeting);
    for (const each of [...(payload.preview?.gaps.faults ?? []), ...faultsOfUnjudgedConditions(task, payload)]) {
      const isReported = faults.some(({ code, subject }) => code === each.fault.code && subject === each.fault.subject);
      const isOfLoop = payload.item === undefined && loopVariablesOf(task).includes(each.fault.subject);
      if (!isReported && !isOfLoop && !isIntended(each.fault, step, scope)) this.#sortHidden(each, meeting, payload);
    }
  }

  /** A name that the project knows may be meant for the very hosts on which the condition will hold. */
  sort(fault: VarforgeError, meeting: Meeting = {}): void {
    const explained = this.inputs?.explain(fault, meeting.at);
    const isExcused =
      explained ||
      fault.code === 'unsupported' ||
      // A file that includes itself until a result is right has no end while the result is unknown.
      (fault.code === 'limit' && meeting.isConditional) ||
      (fault.code === 'undefined' && meeting.isConditional && this.vocabulary.knows(fault.subject ?? 'item'));
    (isExcused ? this.report.warnings : this.report.findings).add(explained ?? fault, meeting);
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
  #sortHidden({ fault, certainty }: PreviewFault, meeting: Meeting, payload: TaskPayload): void {
    const isUndefined = fault.code === 'undefined';
    const isDoubtful = certainty !== 'sure' || meeting.isConditional;
    if (isUndefined && isDoubtful && this.vocabulary.knows(fault.subject ?? 'item')) return;
    const maybe = { ...meeting, isConditional: true };
    // Whichever way the branch goes, a name that nothing defines is a slip, and so is a filter that does not exist.
    const isSlip = fault.reason === 'undefined-name' || fault.code === 'template' || fault.code === 'syntax';
    if (certainty === 'sure') this.sort(fault, meeting);
    else if (isSlip && (certainty === 'possible' || (isUndefined && !mayGainNames(payload)))) this.sort(fault, maybe);
    // An unopened source may define the name, or give another value, so only a likely slip is worth a word.
    else if (isUndefined ? isNearMiss(fault) : certainty === 'possible' || fault.code !== 'failed')
      this.report.warnings.add(fault, maybe);
  }
}

/** They are undefined only because the loop itself has failed. */
function loopVariablesOf({ loop }: Task): unknown[] {
  return loop ? [loop.control.get('loop_var') ?? 'item', loop.control.get('index_var') ?? '', 'ansible_loop'] : [];
}

function isNearMiss({ subject = '', hint = '' }: VarforgeError): boolean {
  return meantBy(subject, hint.match(/\w+/g) ?? []) !== undefined;
}

/** The conditions that judge a task's result, which is seldom known, and those of an `assert` that is deferred. */
function faultsOfUnjudgedConditions(task: Task, { status, scope }: TaskPayload): PreviewFault[] {
  const lists = ['changed_when', 'failed_when', 'until'].map((keyword) => writtenList(task.mapping, keyword));
  if (task.action.name === 'assert' && status === 'deferred') lists.push(writtenList(task.action.inline, 'that'));
  if (lists.flat().length === 0) return [];
  const [draft, gaps] = [new Draft(task, withResult(scope, task)), new Gaps()];
  for (const conditions of lists) previewConditions(conditions, draft, gaps);
  return gaps.faults;
}

/** The task's own result, facts and variables are not in its scope. */
function withResult(scope: Scope, { register, action }: Task): Scope {
  const setsVariables =
    action.name === 'set_fact' || action.name === 'include_vars' || isFactModule(toText(action.name));
  const covers = (name: string): boolean =>
    name === register || name === 'ansible_facts' || isFactName(name) || (setsVariables && !scope.definition(name));
  return scope.with(new Layer('local', doubtTable([{ covers, needs: [{ kind: 'facts', host: '' }] }])));
}

/** A `fail` or an `assert` that is rescued or ignored is the playbook's own way of branching. */
function isIntended({ code }: VarforgeError, { isRescued, task }: Step, scope: Scope): boolean {
  return code === 'failed' && (isRescued || flagOf(new Draft(task, scope), 'ignore_errors') === true);
}
