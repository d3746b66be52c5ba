import { posix } from 'node:path';
import type { AnswerableNeed } from '../diagnostics/unknown.js';
import { UnknownValue } from '../diagnostics/unknown.js';
import { compareText } from '../python/code-points.js';
import { dumpJson } from '../python/json/dump.js';
import type { Value } from '../python/values.js';
import type { ProjectFiles } from './project-files.js';
import { isInside, readText, relativePath } from './project-files.js';
/** What a task may write on the machine that runs Ansible. Paths are absolute. */
export interface ControllerWrite {
  /** Each may be a file that is made or changed, or a folder that gains files. */
  readonly paths?: readonly string[];
  /** Folders in which any file may be replaced. */
  readonly trees?: readonly string[];
  /** The names of files in any folder. */
  readonly names?: readonly string[];
  /** For a path that is only partly known. */
  readonly fits?: (path: string) => boolean;
  /** Set where it may have made any file that the run goes on to need, as a command may. */
  readonly mayMakeAny?: boolean;
}

const NULL_DEVICE = '/dev/null';

/** The paths at which the project's files do not tell what a run would find. A caller may say, through `answers`. */
export class UnopenedFiles {
  /** Gives the caller's answer, or throws `UnknownValue`. */
  ask = (need: AnswerableNeed): Value => {
    throw new UnknownValue([need]);
  };
  /** Grows with each write, so that what was found before can be told from what is found now. */
  writeCount = 0;
  /** Whether a file that is needed, and is found nowhere, may have been made by then. */
  mayMakeAny = false;
  readonly #written = { paths: new Set<string>(), trees: new Set<string>(), names: new Set<string>() };
  readonly #patterns: ((path: string) => boolean)[] = [];
  #emptySubmodules: readonly string[] | undefined;

  /** @param absentRoleAt The required role that would be installed at or above a path, and is not. */
  constructor(
    private readonly files: ProjectFiles,
    private readonly absentRoleAt: (path: string) => string | undefined = () => undefined,
  ) {}

  /** @returns Whether it adds anything. What is out of reach is unknown already. */
  noteWrite({ paths = [], trees = [], names = [], fits, mayMakeAny = false }: ControllerWrite): boolean {
    const written = this.#written;
    const size = (): number =>
      written.paths.size + written.trees.size + written.names.size + this.#patterns.length + Number(this.mayMakeAny);
    const before = size();
    for (const path of paths) if (!this.files.leadsOutside(path)) written.paths.add(path);
    for (const path of trees) if (!this.files.leadsOutside(path)) written.trees.add(path);
    for (const name of names) written.names.add(name);
    if (fits) this.#patterns.push(fits);
    this.mayMakeAny ||= mayMakeAny;
    this.writeCount = size();
    return this.writeCount > before;
  }

  /** Outside the project, behind a link that leads outside, in a submodule that is not checked out, or in an absent role. */
  isOutOfReach(path: string): boolean {
    return this.files.leadsOutside(path) || this.isInEmptySubmodule(path) || this.absentRoleAt(path) !== undefined;
  }

  isInEmptySubmodule(path: string): boolean {
    return this.#submodules().some((folder) => isInside(folder, path));
  }

  #submodules(): readonly string[] {
    this.#emptySubmodules ??= submodulesOf(this.files).filter((folder) => this.files.list(folder).length === 0);
    return this.#emptySubmodules;
  }

  /** A folder's names, with its empty submodules, which an archive or a git revision leaves out. */
  list(folder: string): readonly string[] {
    const names = this.files.list(folder);
    const more = this.#submodules().filter((path) => posix.dirname(path) === folder);
    return more.length === 0
      ? names
      : [...new Set([...names, ...more.map((path) => posix.basename(path))])].sort(compareText);
  }

  /** The entries of a folder that may be files, or hold some, which its listing does not show. */
  entriesOf(folder: string): string[] {
    const { paths, trees } = this.#written;
    const added = [...paths, ...trees].filter((path) => posix.dirname(path) === folder);
    const listed = this.list(folder).map((name) => posix.join(folder, name));
    return [...new Set([...listed, ...added])].filter((path) => this.files.kind(path) !== 'file' && this.has(path));
  }

  isWritten(path: string): boolean {
    if (this.writeCount === 0) return false;
    const { paths, trees, names } = this.#written;
    const kind = this.files.kind(path);
    if (
      kind !== 'directory' &&
      (paths.has(path) || names.has(posix.basename(path)) || this.#patterns.some((fits) => fits(path)))
    )
      return true;
    for (let folder = path; folder.length > 1; folder = posix.dirname(folder)) {
      if (trees.has(folder) || (kind === undefined && paths.has(folder))) return true;
    }
    return false;
  }

  has(path: string): boolean {
    return this.isWritten(path) || this.isOutOfReach(path);
  }

  /** Whether it is unopened, and the caller has not said that it is missing. */
  mayExist(path: string): boolean {
    try {
      return this.has(path) && this.read(path) !== undefined;
    } catch (error) {
      if (error instanceof UnknownValue) return true;
      throw error;
    }
  }

  /** The answer is the file's text, or `null` where there is no such file. */
  read(path: string): Uint8Array | undefined {
    if (path === NULL_DEVICE) return new Uint8Array();
    const role = this.absentRoleAt(path);
    if (role !== undefined) throw new UnknownValue([{ kind: 'role', name: role }]);
    const name = relativePath(this.files, path);
    const answer = this.ask({ kind: 'file', name, key: `file:${name}` });
    if (answer === null) return undefined;
    return Buffer.from(typeof answer === 'string' ? answer : dumpJson(answer));
  }
}

function submodulesOf(files: ProjectFiles): string[] {
  const path = posix.join(files.root, '.gitmodules');
  const text = files.kind(path) === 'file' ? readText(files, path) : '';
  return Array.from(text.matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm), ([, folder = '']) =>
    posix.resolve(files.root, folder),
  );
}
