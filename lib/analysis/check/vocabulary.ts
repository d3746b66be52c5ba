import { isMagicName } from '../../hosts/magic/names.js';
import { isFactName } from '../../hosts/setup-facts.js';
import type { RepoFiles } from './repo-files.js';

const SEARCHED_FILE = /\.(?:ya?ml|json|toml|ini|cfg|j2|jinja2?|md|rst|sh|py)$|\/[^./]+$|\/templates\//;
/** What is sent to hosts as it is may be large, and says nothing of variables. */
const SENT_FOLDER = /(?:^|\/)files\/(?!.*\.(?:j2|ya?ml)$)/;
const DOCUMENT = /\.(?:md|rst)$/;
const SCRIPT = /\.(?:sh|py)$/;
const INVENTORY_FOLDER = /\/(?:group|host)_vars\//;

/** Each kind of mention, as a pattern around the name. */
const MENTIONS = {
  /** A key, even in a comment, since that is how roles list what their users may set. */
  definition: (name: string) =>
    `(?<![\\w.])${name}["']?(?::(?=\\s)|\\s?=(?!=))|\\b(?:register|loop_var|index_var|name): +["']?${name}\\b`,
  setting: (name: string) => `^[ -]*${name}:`,
  guard: (name: string) =>
    `\\b${name}['"\\]]*\\s*(?:is +(?:not +)?(?:un)?defined|\\|\\s*(?:default|d)\\b)|\\b${name}\\b.{0,200}(?:select|reject)\\(['"](?:un)?defined`,
  use: (name: string) => `\\b${name}\\b(?!["']?(?::\\s|:$|\\s?=(?!=)))`,
  /** In a README, a script or a CI job. */
  extraVariable: (name: string) => `(?<=\\s)(?:-e|--extra-vars)\\b.{0,200}?\\b${name}\\\\?["']?\\s?[=:]`,
};

type Mention = keyof typeof MENTIONS;

/**
 * What the whole project says of a name, read as plain text. An undefined name that nothing defines or tests for is
 * a slip of the pen, whatever the run turns out like.
 */
export class Vocabulary {
  /** Their variables, like those of group_vars, are no play's. */
  readonly inventoryFiles = new Set<string | undefined>();
  readonly #answers = new Map<string, readonly string[]>();
  #searched: readonly string[] | undefined;

  constructor(private readonly repo: RepoFiles) {}

  defines(name: string): boolean {
    return this.#filesWith('definition', name).some((path) => !SCRIPT.test(path));
  }

  /** Whether a YAML file gives it a value, outside a comment. */
  isSet(name: string): boolean {
    return this.#filesWith('setting', name).some((path) => /\.ya?ml$/.test(path));
  }

  /** Whether anything defines it, tests for it, or gives it on a command line. */
  knows(name: string): boolean {
    return isSupplied(name) || this.defines(name) || this.#filesWith('guard', name).length > 0 || this.isGiven(name);
  }

  /** Whether the project shows it being given with `-e`. */
  isGiven(name: string): boolean {
    return this.#filesWith('extraVariable', name).length > 0;
  }

  isRead(name: string): boolean {
    return this.#filesWith('use', name).some((path) => !DOCUMENT.test(path));
  }

  /** Whether a play, a role or a run may define it. */
  playsMayDefine(name: string): boolean {
    const isOfPlays = (path: string): boolean =>
      /\.ya?ml$/.test(path) && !INVENTORY_FOLDER.test(path) && !this.inventoryFiles.has(path);
    return isSupplied(name) || this.#filesWith('definition', name).some(isOfPlays);
  }

  #filesWith(mention: Mention, name: string): readonly string[] {
    const { repo } = this;
    const key = `${mention} ${name}`;
    let paths = this.#answers.get(key);
    if (!paths) {
      const pattern = new RegExp(MENTIONS[mention](name.replace(/\W/g, '.')), 'm');
      this.#searched ??= repo.paths.filter((path) => {
        const relative = repo.project.relative(path);
        return SEARCHED_FILE.test(`/${relative}`) && !SENT_FOLDER.test(relative);
      });
      paths = this.#searched.filter((path) => repo.text(path).includes(name) && pattern.test(repo.text(path)));
      this.#answers.set(key, paths);
    }
    return paths;
  }
}

function isSupplied(name: string): boolean {
  return name === 'item' || isMagicName(name) || isFactName(name);
}
