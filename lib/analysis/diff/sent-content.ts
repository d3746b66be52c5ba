import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { VarforgeError } from '../../diagnostics/errors.js';
import { UnknownValue } from '../../diagnostics/unknown.js';
import { MASK } from '../../eval/encode.js';
import { Secret } from '../../formats/source-values.js';
import type { Project } from '../../project/project.js';
import { setsPassword } from '../../project/secret-names.js';
import { Dict } from '../../python/dict.js';
import type { Value } from '../../python/values.js';
import { contentsOf } from '../../tasks/sent-files.js';
import { bytesOf, type ChangedFiles } from './changed-files.js';

const LONGEST_SHOWN_BYTES = 256 * 1024;

/** What is compared of a file or folder that a task sends as it is. */
export interface SentContent {
  /** A file's text or digest. A folder reads as a list of its files' digests. */
  readonly content: Value;
  /** Those files of a folder that the change touches, by their names in it. */
  readonly files?: Dict | undefined;
  readonly isExecutable?: boolean;
}

function sha256(bytes: Uint8Array): string {
  return `sha256:${hash('sha256', bytes)}\n`;
}

/** Reads what one side's tasks send. */
export class SentContents {
  readonly paths = new Set<string>();
  /** Those that are too large to read, or that may not be read. */
  readonly unreadable = new Set<string>();
  readonly #known = new Map<string, SentContent>();

  constructor(
    private readonly project: Project,
    private readonly changed: ChangedFiles,
  ) {}

  of(path: string): SentContent {
    const { files } = this.project;
    const known =
      this.#known.get(path) ??
      (files.kind(path) === 'directory'
        ? this.#folder(path)
        : { content: this.#file(path), isExecutable: files.isExecutable(path) });
    this.#known.set(path, known);
    return known;
  }

  #folder(top: string): SentContent {
    const { files } = this.project;
    const touched = new Dict();
    const contents = contentsOf(files, top);
    const lines = contents.files.map((path) => {
      const [name, content] = [path.slice(top.length + 1), this.#file(path)];
      if (this.changed.differs(path)) touched.set(name, content);
      const bytes = content instanceof Secret ? undefined : bytesOf(files, path);
      return `${name}${files.isExecutable(path) ? ' (executable)' : ''} ${bytes ? sha256(bytes) : `${MASK}\n`}`;
    });
    const others = [...contents.emptyFolders, ...contents.brokenLinks].map((path) => `${path.slice(top.length + 1)}\n`);
    return { content: [...lines, ...others].join(''), files: touched.size > 0 ? touched : undefined };
  }

  #file(path: string): Value {
    const { project } = this;
    this.paths.add(path);
    const bytes = bytesOf(project.files, path);
    if (!bytes) {
      if (project.files.kind(path)) this.unreadable.add(path);
      return null;
    }
    if (project.isSecretFile(path)) return new Secret(sha256(this.#unsealed(path) ?? bytes));
    if (bytes.length > LONGEST_SHOWN_BYTES || !isUtf8(bytes)) return sha256(bytes);
    const text = Buffer.from(bytes).toString();
    return setsPassword(text) ? new Secret(text) : text;
  }

  /** A vault file that was only sealed again is the same file. */
  #unsealed(path: string): Uint8Array | undefined {
    try {
      return this.project.readBytes(path).value;
    } catch (error) {
      if (error instanceof UnknownValue || error instanceof VarforgeError) return undefined;
      throw error;
    }
  }
}
