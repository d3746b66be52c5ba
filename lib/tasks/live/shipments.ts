import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { RequestAborted } from '../../diagnostics/budget.js';
import { sourceAt } from '../../diagnostics/diagnostic.js';
import { VarforgeError } from '../../diagnostics/errors.js';
import { withoutSecrets } from '../../eval/finalize.js';
import type { Scope } from '../../eval/scope.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { isVault } from '../../formats/vault.js';
import { candidatePaths, followPath, type SearchContext, type SearchFolder } from '../../plugins/search-path.js';
import type { Project } from '../../project/project.js';
import type { Dict } from '../../python/dict.js';
import type { TaskPayload } from '../payload.js';
import { contentsOf, type SentSource, sentSourceOf } from '../sent-files.js';

/** One file as an executor gets it. */
export interface ShippedFile {
  /** Relative to the project. */
  readonly path: string;
  readonly sha256: string;
  /** In octal, as `0644`. */
  readonly mode: string;
  /** Where it leads, if it is a symbolic link. */
  readonly link: string | undefined;
  readonly isSecret: boolean;
  read(): Uint8Array;
}

/** All that one payload sends. Paths are relative to the project. */
export interface Shipment {
  readonly arg: string;
  readonly path: string;
  readonly files: readonly ShippedFile[];
  readonly emptyFolders: readonly string[];
  /** Whether an earlier task may have changed it on the controller, which only the executor can tell. */
  readonly mayBeRewritten: boolean;
}

export function octalMode(files: ProjectFiles, path: string): string {
  return files.modeOf(path).toString(8).padStart(4, '0');
}

/** With a slash at its end, a folder stands for its contents. */
function endingOf({ name }: SentSource): string {
  return /\/\.?$/.test(name) ? '/' : '';
}

/** It asks nothing of the executor, which has no use for sending a file of its own here and back. */
function findInProject(search: SearchContext, folder: SearchFolder, name: string): string | undefined {
  return candidatePaths(search, folder, name)
    .map((candidate) => followPath(search.files, candidate))
    .find((path) => path !== undefined);
}

/** The files that a run's payloads have named so far. Each is hashed once, however many hosts get it. */
export class Shipments {
  readonly #bySource = new Map<string, Shipment | undefined>();
  /** One file may go out both decrypted and as it is. */
  readonly #byPath = new Map<string, ShippedFile[]>();

  constructor(private readonly project: Project) {}

  /** Nothing where the payload sends nothing, or only what the executor has on its own disk. */
  of(payload: TaskPayload, scope: Scope): Shipment | undefined {
    const args = payload.args && (withoutSecrets(payload.args) as Dict);
    const source = sentSourceOf({ action: payload.action, args, delegateTo: payload.delegateTo }, scope, findInProject);
    if (source?.path === undefined) return undefined;
    const { unopened } = this.project;
    const key = `${unopened.writeCount} ${source.arg} ${source.decrypts} ${source.path} ${endingOf(source)}`;
    if (!this.#bySource.has(key)) this.#bySource.set(key, this.#pack(source, source.path));
    return this.#bySource.get(key);
  }

  /** Without `sha256`, the form that was named last. */
  find(path: string, sha256?: string): ShippedFile | undefined {
    return this.#byPath.get(path)?.findLast((file) => (sha256 ?? file.sha256) === file.sha256);
  }

  #pack(source: SentSource, path: string): Shipment | undefined {
    const { project } = this;
    const { files, emptyFolders, brokenLinks } = contentsOf(project.files, path);
    if (brokenLinks[0] !== undefined) {
      const message = `'${project.relative(brokenLinks[0])}' is a link to nothing in the project, so it cannot be sent`;
      throw new VarforgeError('unsupported', message);
    }
    const mayBeRewritten = [path, ...files].some((each) => project.unopened.isWritten(each));
    try {
      return {
        arg: source.arg,
        path: project.relative(path) + endingOf(source),
        files: files.map((file) => this.#describe(file, source.decrypts)),
        emptyFolders: emptyFolders.map((folder) => project.relative(folder)),
        mayBeRewritten,
      };
    } catch (error) {
      // The run itself has changed the directory, so the file on the executor's disk is the one to send.
      if (mayBeRewritten && error instanceof RequestAborted && error.reason.code === 'conflict') return undefined;
      throw error;
    }
  }

  #describe(path: string, decrypts: boolean): ShippedFile {
    const { project } = this;
    const { files } = project;
    const stored = files.read(path);
    const isSealed = isVault(stored);
    const value =
      isSealed && decrypts
        ? project.decrypt(new TextDecoder().decode(stored), sourceAt(project.relative(path), 1))
        : stored;
    const [folder, real] = [files.realPath(posix.dirname(path)), files.realPath(path)];
    const file = {
      path: project.relative(path),
      sha256: createHash('sha256').update(value).digest('hex'),
      mode: octalMode(files, path),
      link: real === posix.join(folder, posix.basename(path)) ? undefined : posix.relative(folder, real),
      isSecret: isSealed ? decrypts : project.isSecretFile(path),
      read: () => value,
    };
    this.#byPath.set(file.path, [...(this.#byPath.get(file.path) ?? []), file]);
    return file;
  }
}
