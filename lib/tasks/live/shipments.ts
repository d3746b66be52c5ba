import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { withoutSecrets } from '../../eval/finalize.js';
import type { Scope } from '../../eval/scope.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { isVault } from '../../formats/vault.js';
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
}

export function octalMode(files: ProjectFiles, path: string): string {
  return files.modeOf(path).toString(8).padStart(4, '0');
}

/** The files that a run's payloads have named so far. Each is hashed once, however many hosts get it. */
export class Shipments {
  readonly #bySource = new Map<string, Shipment>();
  /** One file may go out both decrypted and as it is. */
  readonly #byPath = new Map<string, ShippedFile[]>();

  constructor(private readonly project: Project) {}

  /** Nothing where the payload sends nothing, or only what the executor has on its own disk. */
  of(payload: TaskPayload, scope: Scope): Shipment | undefined {
    const args = payload.args && (withoutSecrets(payload.args) as Dict);
    const source = sentSourceOf({ action: payload.action, args, delegateTo: payload.delegateTo }, scope);
    if (source?.path === undefined) return undefined;
    const key = `${source.arg} ${source.decrypts} ${source.path}`;
    const shipment = this.#bySource.get(key) ?? this.#pack(source, source.path);
    this.#bySource.set(key, shipment);
    return shipment;
  }

  /** Without `sha256`, the form that was named last. */
  find(path: string, sha256?: string): ShippedFile | undefined {
    return this.#byPath.get(path)?.findLast((file) => (sha256 ?? file.sha256) === file.sha256);
  }

  #pack({ arg, name, decrypts }: SentSource, path: string): Shipment {
    const { project } = this;
    const { files, emptyFolders, brokenLinks } = contentsOf(project.files, path);
    if (brokenLinks[0] !== undefined) {
      const message = `'${project.relative(brokenLinks[0])}' is a link to nothing in the project, so it cannot be sent`;
      throw new VarforgeError('unsupported', message);
    }
    // With a slash at its end, a folder stands for its contents.
    const ending = /\/\.?$/.test(name) ? '/' : '';
    return {
      arg,
      path: project.relative(path) + ending,
      files: files.map((file) => this.#describe(file, decrypts)),
      emptyFolders: emptyFolders.map((folder) => project.relative(folder)),
    };
  }

  #describe(path: string, decrypts: boolean): ShippedFile {
    const { project } = this;
    const { files } = project;
    const staysSealed = !decrypts && isVault(files.read(path));
    const { value, secret } = staysSealed ? { value: files.read(path), secret: false } : project.readBytes(path);
    const [folder, real] = [files.realPath(posix.dirname(path)), files.realPath(path)];
    const file = {
      path: project.relative(path),
      sha256: createHash('sha256').update(value).digest('hex'),
      mode: octalMode(files, path),
      link: real === posix.join(folder, posix.basename(path)) ? undefined : posix.relative(folder, real),
      isSecret: secret,
      read: () => value,
    };
    this.#byPath.set(file.path, [...(this.#byPath.get(file.path) ?? []), file]);
    return file;
  }
}
