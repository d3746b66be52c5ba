import { Secret } from '../../../formats/source-values.js';
import type { ReadonlyDefinitions } from '../../../project/definitions.js';
import type { Task } from '../../../project/playbook/nodes.js';
import { writtenList } from '../../../project/playbook/shapes.js';
import type { ReturnKeys } from '../modules/description.js';
import type { RepoFiles } from '../repo-files.js';
import type { Report } from '../report.js';
import type { Vocabulary } from '../vocabulary.js';
import { misspeltKey } from './keys.js';
import { meantBy } from './likeness.js';
import { misspeltOverrides } from './overrides.js';
import { type Reference, References } from './references.js';

const TEMPLATE_FILE = /\.(?:j2|jinja2?)$|(?:^|\/)templates\//;

/**
 * Finds slips of the pen that evaluation cannot: in a branch that no host takes, in a name that a locked vault or
 * a fact could have, and in a name that nothing reads. So only a name that is very like a real one counts.
 */
export class Speller {
  readonly #references: References;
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

  /** @param results The keys of each registered variable. */
  finish(report: Report, results: ReadonlyMap<string, ReturnKeys | undefined>): void {
    const { vocabulary } = this;
    const { all, locals } = this.#references;
    const defined = new Set([...this.#sources.keys(), ...results.keys()]);
    const likenesses = new Map<string, string | undefined>();
    const meantFor = ({ name }: Reference): string | undefined => {
      if (!likenesses.has(name))
        likenesses.set(name, defined.has(name) || locals.has(name) ? undefined : meantBy(name, defined));
      return likenesses.get(name);
    };
    for (const reference of all) {
      const { name, isGuarded, source } = reference;
      const slip = misspeltKey(reference, results);
      if (slip && !vocabulary.defines(slip.subject as string)) {
        // Behind a guard nothing fails, but the value is never used.
        if (isGuarded) report.warnings.add({ code: 'misspelt', ...slip, source });
        else report.findings.add({ code: 'undefined', ...slip, source });
      } else if (!isGuarded && meantFor(reference) && !vocabulary.knows(name)) {
        const [message, hint] = [`nothing in the repo defines '${name}'`, `Did you mean '${meantFor(reference)}'?`];
        report.warnings.add({ code: 'undefined', message, source, subject: name, hint });
      }
    }
    for (const fault of misspeltOverrides(this.#sources, all, vocabulary)) report.warnings.add(fault);
  }
}
