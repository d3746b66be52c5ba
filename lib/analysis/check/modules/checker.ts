import { Secret, sourceOfKey, writtenText } from '../../../formats/source-values.js';
import type { Task } from '../../../project/playbook/nodes.js';
import { Dict } from '../../../python/dict.js';
import { toText } from '../../../python/text.js';
import type { TaskPayload } from '../../../tasks/payload.js';
import type { Report, Sighting } from '../report.js';
import type { ModuleCatalogue } from './catalogue.js';
import type { ModuleDescription, ReturnKeys } from './description.js';
import { type GivenOption, ModuleOptions, type OptionFault } from './options.js';

/** What any result may hold, whatever its module documents. */
const COMMON_KEYS: ReturnKeys = Object.fromEntries(
  `ansible_facts ansible_job_id attempts backup_file changed deprecations dest diff exception failed finished gid group
  invocation item mode msg name owner path rc results size skip_reason skipped started state stderr stderr_lines stdout
  stdout_lines uid unreachable warnings`
    .split(/\s+/)
    .map((key) => [key, {}]),
);

/** A task as it is written, whichever hosts and playbooks meet it. */
interface KnownTask {
  readonly task: Task;
  readonly options: ModuleOptions;
  /** Those that need no host to be seen. */
  readonly faults: readonly OptionFault[];
  isRun: boolean;
}

/** The options that are written out, or nothing for a set of them that a template gives. */
function writtenOptions({ action, mapping, source }: Task): (GivenOption | undefined)[] {
  const start = sourceOfKey(mapping, action.key ?? 'action') ?? source;
  return [...action.beneath.map(({ value }) => value), action.inline].flatMap((set) => {
    if (!(set instanceof Dict)) return [undefined];
    return set.entries().map(([key, value]) => ({ name: toText(key), value, source: sourceOfKey(set, key) ?? start }));
  });
}

/** Checks each task against what its module takes, and learns the keys of what it registers. */
export class ModuleChecker {
  /** By the registered name. It has no keys where one of its modules has no description. */
  readonly results = new Map<string, ReturnKeys | undefined>();
  readonly #tasks = new Map<Dict, KnownTask | undefined>();

  constructor(
    private readonly report: Report,
    private readonly catalogue: ModuleCatalogue,
  ) {}

  has(task: Task): boolean {
    return this.#tasks.has(task.mapping);
  }

  /** A task that the playbook has, whether or not a host runs it. */
  meet(task: Task): KnownTask | undefined {
    if (!this.has(task)) this.#tasks.set(task.mapping, this.#read(task));
    return this.#tasks.get(task.mapping);
  }

  /** A task that a host runs, or may run, with the arguments that are known. */
  check(task: Task, { args }: TaskPayload, sighting: Sighting): void {
    const known = this.meet(task);
    if (!known) return;
    known.isRun = true;
    const computed = args?.entries().flatMap(([key, value]) => {
      const [name, raw] = [toText(key), task.action.inline.get(key)];
      const isJudged = known.faults.some(({ subject }) => subject === name) || typeof raw === 'string';
      if (isJudged || value instanceof Secret) return [];
      const source = sourceOfKey(task.action.inline, key) ?? task.source;
      return known.options.faultOf({ name, value, source }) ?? [];
    });
    // An option that turns out to be `omit` is never sent.
    const mayBeOmitted = ({ subject = '' }: OptionFault): boolean =>
      !args?.has(subject) && /\bomit\b/.test(writtenText(task.action.inline.get(subject)) ?? '');
    for (const fault of [...known.faults, ...(computed ?? [])])
      (fault.isDoubtful || mayBeOmitted(fault) ? this.report.warnings : this.report.findings).add(fault, sighting);
  }

  /** What is wrong with a task that no host runs fails nothing today. */
  finish(): void {
    for (const known of this.#tasks.values()) {
      if (known && !known.isRun)
        for (const fault of known.faults) this.report.warnings.add(fault, { task: known.task.source });
    }
  }

  #read(task: Task): KnownTask | undefined {
    const { action, mapping, source, inherited } = task;
    const name = action.key ?? action.name;
    const found = typeof name === 'string' && !inherited.isSecret ? this.catalogue.find(name, task) : {};
    const start = sourceOfKey(mapping, action.key ?? 'action') ?? source;
    const description = 'hint' in found ? undefined : found.description;
    this.#learnResult(task, description);
    if ('hint' in found) {
      const message = `there is no module '${name}'`;
      this.report.findings.add(
        { code: 'module', message, source: start, subject: String(name), hint: found.hint },
        { task: source },
      );
    }
    if (!description) return undefined;
    const options = new ModuleOptions(String(name), description);
    const written = writtenOptions(task);
    const given = written.filter((option) => option !== undefined);
    const isWhole =
      given.length === written.length && inherited.moduleDefaults.length === 0 && !action.inline.has('_raw_params');
    const missing = isWhole
      ? options.missing(
          given.map(({ name }) => name),
          start,
        )
      : [];
    return {
      task,
      options,
      faults: [...given.flatMap((option) => options.faultOf(option) ?? []), ...missing],
      isRun: false,
    };
  }

  #learnResult({ register }: Task, description: ModuleDescription | undefined): void {
    if (register === undefined) return;
    const earlier = this.results.has(register) ? this.results.get(register) : COMMON_KEYS;
    this.results.set(register, earlier && description && { ...earlier, ...description.returns });
  }
}
