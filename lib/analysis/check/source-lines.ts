import { type Source, sourceAt, splitSource } from '../../diagnostics/diagnostic.js';
import { isVault } from '../../formats/vault.js';
import { searchableText } from '../../project/estate/walk.js';
import type { Project } from '../../project/project.js';

export function indentOf(line: string): number {
  return line.search(/\S|$/);
}

/** The lines of a project's files. A vault file has none, so that it is never quoted. */
export class SourceLines {
  readonly #lines = new Map<string, readonly string[]>();

  constructor(private readonly project: Project) {}

  of(path: string): readonly string[] {
    let lines = this.#lines.get(path);
    if (!lines) {
      const text = searchableText(this.project.files, this.project.resolve(path));
      lines = isVault(text) ? [] : text.split(/\r?\n/);
      this.#lines.set(path, lines);
    }
    return lines;
  }

  /** The source by the path that git tracks, which leads through no link. */
  tracked(source: Source): Source {
    const { project } = this;
    const { path, line } = splitSource(source);
    const absolute = project.resolve(path);
    return project.files.kind(absolute) ? sourceAt(project.relative(project.files.realPath(absolute)), line) : source;
  }
}
