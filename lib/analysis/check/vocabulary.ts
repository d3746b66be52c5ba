import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { readText } from '../../formats/project-files.js';
import { isFactName } from '../../hosts/host-facts.js';
import { isMagicName } from '../../hosts/magic/names.js';
import type { Project } from '../../project/project.js';

const SEARCHED_FILE = /\.(?:ya?ml|json|toml|ini|j2|md)$|^[^.]+$/;
const SKIPPED_FOLDER = /^(?:\..*|node_modules|venv|files)$/;
const INVENTORY_FOLDER = /\/(?:group|host)_vars\//;

/** A key, even in a comment, since that is how roles list what their users may set. */
const DEFINITION = /(?<![\w.])(\w+)["']?(?::(?=\s)|\s?=(?!=))|\b(?:register|loop_var|index_var|name): +["']?(\w+)/g;
const GUARD = /(\w+)['"\]]*\s*(?:is +(?:not +)?(?:un)?defined|\|\s*(?:default|d)\b)/g;

function capturesOf(pattern: RegExp, text: string): string[] {
  return Array.from(text.matchAll(pattern), (match) => match[1] ?? match[2] ?? '');
}

/**
 * The names that the project defines or tests for, anywhere. An undefined name that is not among them is a slip
 * of the pen, whatever the run turns out like. It reads the project as plain text, and only when first asked.
 */
export class Vocabulary {
  #names: { anywhere: Set<string>; inPlays: Set<string> } | undefined;

  /** @param inventoryFiles Their variables, like those of group_vars, are no play's. */
  constructor(
    private readonly project: Project,
    private readonly inventoryFiles: ReadonlySet<string | undefined>,
  ) {}

  knows(name: string): boolean {
    return this.#read().anywhere.has(name) || isSupplied(name);
  }

  /** Whether a play, a role or a run may define it. */
  playsMayDefine(name: string): boolean {
    return this.#read().inPlays.has(name) || isSupplied(name);
  }

  #read(): { anywhere: Set<string>; inPlays: Set<string> } {
    if (this.#names) return this.#names;
    const [anywhere, inPlays] = [new Set<string>(), new Set<string>()];
    for (const path of this.#filesIn(this.project.files.root, new Set())) {
      const text = this.#textOf(path);
      const isOfPlays = /\.ya?ml$/.test(path) && !INVENTORY_FOLDER.test(path) && !this.inventoryFiles.has(path);
      for (const name of capturesOf(GUARD, text)) anywhere.add(name);
      for (const name of capturesOf(DEFINITION, text)) {
        anywhere.add(name);
        if (isOfPlays) inPlays.add(name);
      }
    }
    this.#names = { anywhere, inPlays };
    return this.#names;
  }

  /** @param visited Real paths, since links can form a circle. */
  *#filesIn(folder: string, visited: Set<string>): Generator<string> {
    const { files } = this.project;
    if (visited.has(files.realPath(folder))) return;
    visited.add(files.realPath(folder));
    for (const name of files.list(folder)) {
      const path = posix.join(folder, name);
      const kind = files.kind(path);
      if (kind === 'directory' && !SKIPPED_FOLDER.test(name)) yield* this.#filesIn(path, visited);
      else if (kind === 'file' && SEARCHED_FILE.test(name)) yield path;
    }
  }

  /** A file that cannot be read defines nothing, and is no fault unless a task reads it. */
  #textOf(path: string): string {
    try {
      return readText(this.project.files, path);
    } catch (error) {
      if (error instanceof VarforgeError) return '';
      throw error;
    }
  }
}

function isSupplied(name: string): boolean {
  return name === 'item' || isMagicName(name) || isFactName(name);
}
