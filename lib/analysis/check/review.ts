import { posix } from 'node:path';
import type { Fleet } from '../../hosts/fleet.js';
import type { ReadonlyDefinitions } from '../../project/definitions.js';
import type { Target } from '../../project/estate/targets.js';
import type { Node, Task } from '../../project/playbook/nodes.js';
import type { Play } from '../../project/playbook/play.js';
import type { Project } from '../../project/project.js';
import type { Listener } from '../../tasks/run.js';
import { ModuleCatalogue } from './modules/catalogue.js';
import { ModuleChecker } from './modules/checker.js';
import { olderPin } from './pinned-version.js';
import { RepoFiles } from './repo-files.js';
import { Report } from './report.js';
import { misspeltKey } from './spelling/keys.js';
import { misspeltOverrides } from './spelling/overrides.js';
import { type Reference, referencesIn } from './spelling/references.js';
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
  readonly #repo: RepoFiles;
  readonly #modules: ModuleChecker;
  readonly #unusedFiles = new UnusedFiles();
  readonly #pathsRead = new Set<string>();
  readonly #variables = new Set<ReadonlyDefinitions>();

  constructor(private readonly project: Project) {
    this.report = new Report(project);
    this.#repo = new RepoFiles(project);
    this.vocabulary = new Vocabulary(this.#repo);
    this.#modules = new ModuleChecker(this.report, new ModuleCatalogue(project, this.#repo));
  }

  /** Before a target is checked. */
  begin({ inventory }: Fleet): void {
    for (const { inventoryFile, variables } of inventory.hosts.values()) {
      this.vocabulary.inventoryFiles.add(inventoryFile);
      this.#variables.add(variables);
    }
    for (const { variables } of inventory.groups.values()) this.#variables.add(variables);
  }

  listener(): Listener {
    const tasks = new TaskChecker(this.report, this.vocabulary);
    return {
      play: (play) => this.#meetPlay(play),
      payload: (payload, step) => {
        const { status, host, source } = payload;
        tasks.payload(payload, step);
        this.#meet(step.task);
        if (status === 'skipped') return;
        this.#modules.check(step.task, payload, { host, task: source, isConditional: status === 'deferred' });
      },
    };
  }

  /** After a target is checked, so that the groups and hosts that its tasks add count too. */
  end({ playbook }: Target, fleet: Fleet): void {
    const { project } = fleet.session;
    this.#unusedFiles.add(
      fleet,
      playbook === undefined ? project.files.root : posix.dirname(project.resolve(playbook)),
    );
    for (const path of project.pathsRead) this.#pathsRead.add(project.files.realPath(path));
    for (const table of project.variablesRead) this.#variables.add(table);
  }

  finish(): Report {
    const { report, vocabulary } = this;
    this.#modules.finish();
    const references = [...this.#pathsRead].flatMap((path) => this.#referencesIn(path));
    for (const reference of references) {
      const slip = misspeltKey(reference, this.#modules.results);
      if (!slip || vocabulary.defines(slip.subject as string)) continue;
      // Behind a guard nothing fails, but the value is never used.
      (reference.isGuarded ? report.warnings : report.findings).add({
        code: 'misspelt',
        ...slip,
        source: reference.source,
      });
    }
    const warnings = [
      misspeltOverrides(this.#variables, references, vocabulary),
      this.#unusedFiles.list(Array.from(this.#pathsRead, (path) => this.project.relative(path))),
      olderPin(this.project) ?? [],
    ];
    for (const warning of warnings.flat()) report.warnings.add(warning);
    return report;
  }

  #meetPlay({ variables, roles, sections, handlers }: Play): void {
    for (const table of [...variables, ...roles.flatMap(({ role }) => [role.params, role.entryVariables])])
      this.#variables.add(table);
    for (const task of [...tasksIn(sections.flat()), ...handlers.flat()]) this.#meet(task);
  }

  #meet(task: Task): void {
    if (this.#modules.has(task)) return;
    this.#modules.meet(task);
    if (!task.inherited.isSecret)
      for (const { definitions } of task.inherited.variables) this.#variables.add(definitions);
  }

  #referencesIn(path: string): Reference[] {
    const { project } = this;
    return project.files.kind(path) === 'file' && !project.isSecretFile(path)
      ? referencesIn(project.relative(path), this.#repo.text(path))
      : [];
  }
}
