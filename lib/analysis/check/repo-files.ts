import { filesUnder, searchableText } from '../../project/estate/walk.js';
import type { Project } from '../../project/project.js';

/** All of a project's files, whether or not a playbook reaches them. They are listed and read when first asked for. */
export class RepoFiles {
  readonly #texts = new Map<string, string>();
  #paths: readonly string[] | undefined;

  constructor(readonly project: Project) {}

  get paths(): readonly string[] {
    this.#paths ??= filesUnder(this.project.files, this.project.files.root);
    return this.#paths;
  }

  text(path: string): string {
    const text = this.#texts.get(path) ?? searchableText(this.project.files, path);
    this.#texts.set(path, text);
    return text;
  }
}
