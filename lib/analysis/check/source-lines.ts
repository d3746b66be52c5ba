import { type Source, sourceAt, splitSource } from '../../diagnostics/diagnostic.js';
import { searchableText } from '../../project/estate/walk.js';
import type { Project } from '../../project/project.js';
import { setsPassword } from '../../project/secret-names.js';

export function indentOf(line: string): number {
  return line.search(/\S|$/);
}

/** The lines of a project's files. */
export class SourceLines {
  readonly #lines = new Map<string, readonly string[]>();

  constructor(private readonly project: Project) {}

  of(path: string): readonly string[] {
    let lines = this.#lines.get(path);
    if (!lines) {
      const text = searchableText(this.project.files, this.project.resolve(path));
      lines = text.split(/\r?\n/);
      this.#lines.set(path, lines);
    }
    return lines;
  }

  /** A secret file is never quoted, nor a line that sets a password. */
  quotable(path: string): readonly string[] {
    const lines = this.of(path);
    const isShown = lines.join('') !== '' && !this.project.isSecretFile(this.project.resolve(path));
    return isShown ? lines.map((line) => (setsPassword(line) ? '' : line)) : [];
  }

  /** The source by the path that git tracks, which leads through no link. */
  tracked(source: Source): Source {
    const { project } = this;
    const { path, line } = splitSource(source);
    const absolute = project.resolve(path);
    return project.files.kind(absolute) ? sourceAt(project.relative(project.files.realPath(absolute)), line) : source;
  }
}
