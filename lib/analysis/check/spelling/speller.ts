import { Secret } from '../../../formats/source-values.js';
import type { ReadonlyDefinitions } from '../../../project/definitions.js';
import type { Task } from '../../../project/playbook/nodes.js';
import { writtenList } from '../../../project/playbook/shapes.js';
import type { TaskPayload } from '../../../tasks/payload.js';
import type { ReturnKeys } from '../modules/description.js';
import type { RepoFiles } from '../repo-files.js';
import type { Report } from '../report.js';
import type { Vocabulary } from '../vocabulary.js';
import { misspeltKey } from './keys.js';
import { meantBy } from './likeness.js';
import { OpenNames } from './open-names.js';
import { misspeltOverrides } from './overrides.js';
import { type Reference, References } from './references.js';

/** What Jinja and the `template` action define. */
const ADDED_NAMES = /^(?:range|dict|lipsum|cycler|joiner|namespace|template_(?:\w*path|run_date|host|uid|mtime))$/;
const TEMPLATE_FILE = /\.(?:j2|jinja2?)$|(?:^|\/)templates\//;

/**
 * Finds slips of the pen that evaluation cannot: in a branch that no host takes, in a name that a locked vault or
 * a fact could have, and in a name that nothing reads. So as a rule, only a name that is very like a real one counts.
 */
export class Speller {
  readonly #references: References;
  readonly #openNames = new OpenNames();
  readonly #tables = new Set<ReadonlyDefinitions>();
  /** Where each variable is defined, unless that is a secret. */
  readonly #sources = new Map<string, Set<string>>();

  constructor(
    private readonly repo: RepoFiles,
    private readonly vocabulary: Vocabulary,
  ) {
    this.#references = new References(repo.project.config.get('DEFAULT_JINJA2_EXTENSIONS'));
  }

  addVariables(table: ReadonlyDefinitions): void {
    if (this.#tables.has(table)) return;
    this.#tables.add(table);
    for (const [name, { raw, source }] of table) {
      const sources = this.#sources.get(name) ?? new Set();
      this.#sources.set(name, source === undefined || raw instanceof Secret ? sources : sources.add(source));
      this.#references.addValue(raw);
    }
  }

  addTask({ mapping, action, inherited }: Task): void {
    if (inherited.isSecret) return;
    for (const { definitions } of inherited.variables) this.addVariables(definitions);
    const conditions = [
      ...inherited.conditions,
      ...['changed_when', 'failed_when', 'until'].flatMap((keyword) => writtenList(mapping, keyword)),
      ...(action.name === 'assert' ? writtenList(action.inline, 'that') : []),
      ...(action.name === 'debug' ? writtenList(action.inline, 'var') : []),
    ];
    for (const condition of conditions) this.#references.addCondition(condition);
    this.#references.addValue(mapping);
  }

  /** @param path Of any file that has been read. */
  addFile(path: string): void {
    const { project } = this.repo;
    const shown = project.relative(path);
    if (TEMPLATE_FILE.test(shown) && project.files.kind(path) === 'file' && !project.isSecretFile(path))
      this.#references.addFile(shown, this.repo.text(path));
  }

  addPayload(payload: TaskPayload): void {
    this.#openNames.add(payload);
  }

  /** @param results The keys of each registered variable. */
  finish(report: Report, results: ReadonlyMap<string, ReturnKeys | undefined>): void {
    const { all, locals } = this.#references;
    const defined = new Set([...this.#sources.keys(), ...results.keys()]);
    const strangers = new Map<string, Reference[]>();
    for (const reference of all) {
      const { name, isGuarded, source } = reference;
      const slip = misspeltKey(reference, results);
      if (slip && !this.vocabulary.defines(slip.subject as string)) {
        // Behind a guard nothing fails, but the value is never used.
        if (isGuarded) report.warnings.add({ code: 'misspelt', ...slip, source });
        else report.findings.add({ code: 'undefined', ...slip, source });
      } else if (!isGuarded && !defined.has(name) && !locals.has(name) && !ADDED_NAMES.test(name)) {
        strangers
          .set(name, strangers.get(name) ?? [])
          .get(name)
          ?.push(reference);
      }
    }
    for (const [name, references] of strangers) this.#reportStranger(name, references, defined, report);
    for (const fault of misspeltOverrides(this.#sources, all, this.vocabulary)) report.warnings.add(fault);
  }

  /** A name that none of the files which were read defines. */
  #reportStranger(name: string, references: readonly Reference[], defined: ReadonlySet<string>, report: Report): void {
    const [meant, sightings] = [meantBy(name, defined), this.#openNames.sightingsOf(name)];
    if ((meant === undefined && sightings.length === 0) || this.vocabulary.knows(name)) return;
    const [message, hint] = [`nothing in the repo defines '${name}'`, meant && `Did you mean '${meant}'?`];
    for (const { source } of references) {
      const fault = { code: 'undefined', message, source, subject: name, hint } as const;
      if (sightings.length === 0) report.warnings.add(fault);
      for (const sighting of sightings) report.findings.add(fault, sighting);
    }
  }
}
