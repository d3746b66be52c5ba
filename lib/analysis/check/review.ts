import { posix } from 'node:path';
import type { Fleet } from '../../hosts/fleet.js';
import type { Target } from '../../project/estate/targets.js';
import type { Node, Task } from '../../project/playbook/nodes.js';
import type { Play } from '../../project/playbook/play.js';
import type { Project } from '../../project/project.js';
import type { WalkPolicy } from '../../tasks/policy.js';
import type { Listener } from '../../tasks/run.js';
import { MissingInputs } from './inputs.js';
import { ModuleCatalogue } from './modules/catalogue.js';
import { ModuleChecker } from './modules/checker.js';
import { olderPin } from './pinned-version.js';
import { RepoFiles } from './repo-files.js';
import { Report } from './report.js';
import { Speller } from './spelling/speller.js';
import { TaskChecker } from './tasks.js';
import { UnusedFiles } from './unused-files.js';
import { Vocabulary } from './vocabulary.js';

function tasksIn(nodes: readonly Node[]): Task[] {
  return nodes.flatMap((node) => {
    if (node.kind === 'task') return node;
    return tasksIn(node.kind === 'role' ? node.tasks : [...node.tasks, ...node.rescue, ...node.always]);
  });
}

/** One check of a project. It hears each target's run, and then looks at what only all of them together show. */
export class Review {
  readonly report: Report;
  readonly vocabulary: Vocabulary;
  readonly #modules: ModuleChecker;
  readonly #unusedFiles = new UnusedFiles();
  readonly #pathsRead = new Set<string>();
  readonly #speller: Speller;

  constructor(private readonly project: Project) {
    this.report = new Report(project);
    const repo = new RepoFiles(project);
    this.vocabulary = new Vocabulary(repo);
    this.#speller = new Speller(repo, this.vocabulary);
    this.#modules = new ModuleChecker(this.report, new ModuleCatalogue(project, repo));
  }

  /** Before a target is checked. */
  begin({ inventory }: Fleet): void {
    for (const { inventoryFile, variables } of inventory.hosts.values()) {
      this.vocabulary.inventoryFiles.add(inventoryFile);
      this.#speller.addVariables(variables);
    }
    for (const { variables } of inventory.groups.values()) this.#speller.addVariables(variables);
  }

  /** What hears one target's run. */
  hear({ isDiscovered }: Target): { listener: Listener; policy: WalkPolicy } {
    const inputs = isDiscovered ? new MissingInputs(this.vocabulary) : undefined;
    const tasks = new TaskChecker(this.report, this.vocabulary, inputs);
    const listener: Listener = {
      play: (play) => {
        inputs?.meetPlay(play);
        this.#meetPlay(play);
      },
      payload: (payload, step) => {
        const { status, host, source } = payload;
        tasks.payload(payload, step);
        this.#meet(step.task);
        if (status === 'skipped' || payload.preview?.skipped) return;
        this.#speller.addPayload(payload);
        this.#modules.check(step.task, payload, { host, task: source, isConditional: !payload.surelyRuns });
      },
    };
    return { listener, policy: { onFailure: 'go-on', onFatal: (fault) => tasks.sort(fault) } };
  }

  /** After a target is checked, so that the groups and hosts that its tasks add count too. */
  end({ playbook }: Target, fleet: Fleet): void {
    const { project } = fleet.session;
    this.#unusedFiles.add(
      fleet,
      playbook === undefined ? project.files.root : posix.dirname(project.resolve(playbook)),
    );
    for (const path of project.pathsRead) this.#pathsRead.add(project.files.realPath(path));
    for (const table of project.variablesRead) this.#speller.addVariables(table);
  }

  finish(): Report {
    const { project, report } = this;
    this.#modules.finish();
    for (const path of this.#pathsRead) this.#speller.addFile(path);
    this.#speller.finish(report, this.#modules.results);
    const unused = this.#unusedFiles.list(Array.from(this.#pathsRead, (path) => project.relative(path)));
    for (const warning of [unused, olderPin(project) ?? []].flat()) report.warnings.add(warning);
    return report;
  }

  #meetPlay({ variables, roles, sections, handlers }: Play): void {
    for (const table of [...variables, ...roles.flatMap(({ role }) => [role.params, role.entryVariables])])
      this.#speller.addVariables(table);
    for (const task of [...tasksIn(sections.flat()), ...handlers.flat()]) this.#meet(task);
  }

  #meet(task: Task): void {
    if (this.#modules.has(task)) return;
    this.#modules.meet(task);
    this.#speller.addTask(task);
  }
}
