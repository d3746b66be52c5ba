import { posix } from 'node:path';
import { spend } from '../../diagnostics/budget.js';
import type { ProjectFiles } from '../../formats/project-files.js';
import { HoledText } from '../../jinja/preview/hole.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
/** What is known of a name whose template reads something unknown: the fixed text around its holes. */
export class NamePattern {
  /** @param joinsPaths Whether the Jinja of a hole puts a path together, so that it stands for more than a word. */
  constructor(
    private readonly fixed: readonly string[],
    readonly joinsPaths = false,
  ) {}

  /** @param preview The value of the name's preview. */
  static of(preview: Value | undefined): NamePattern {
    const fixed =
      preview instanceof HoledText
        ? [...preview.fixed]
        : preview === undefined || typeof preview === 'object'
          ? ['', '']
          : [toText(preview)];
    const marksIn = (text: string): number => text.split(/\/|path_join/).length;
    const joinsPaths = preview instanceof HoledText && marksIn(preview.text) > marksIn(fixed.join(' '));
    return new NamePattern(fixed, joinsPaths).#trimmed();
  }

  #trimmed(): NamePattern {
    const last = this.fixed.length - 1;
    return new NamePattern(
      this.fixed
        .map((run, at) => (at === last ? run.trimEnd() : run))
        .map((run, at) => (at === 0 ? run.trimStart() : run)),
      this.joinsPaths,
    );
  }

  /** Whether nothing at all is known. */
  get isBlank(): boolean {
    return this.fixed.every((run) => run === '');
  }

  map(change: (fixed: string) => string): NamePattern {
    return new NamePattern(this.fixed.map(change), this.joinsPaths);
  }

  split(separator: string): NamePattern[] {
    const parts: string[][] = [[]];
    for (const run of this.fixed) {
      const [first, ...rest] = run.split(separator);
      parts.at(-1)?.push(first as string);
      for (const next of rest) parts.push([next]);
    }
    return parts.map((fixed) => new NamePattern(fixed, this.joinsPaths).#trimmed());
  }

  followedBy(text: string): NamePattern {
    return new NamePattern([...this.fixed.slice(0, -1), `${this.fixed.at(-1)}${text}`], this.joinsPaths);
  }

  within(folder: NamePattern): NamePattern {
    const [first = '', ...rest] = this.fixed;
    if (first.startsWith('/')) return this;
    return new NamePattern(
      [...folder.fixed.slice(0, -1), `${folder.fixed.at(-1)}/${first}`, ...rest],
      this.joinsPaths || folder.joinsPaths,
    );
  }

  fits(name: string): boolean {
    const [first = '', ...rest] = this.fixed;
    const last = rest.pop();
    if (last === undefined) return name === first;
    let from = name.startsWith(first) ? first.length : -1;
    for (const part of rest)
      from = from < 0 || !name.includes(part, from) ? -1 : name.indexOf(part, from) + part.length;
    return from >= 0 && name.slice(from).endsWith(last);
  }

  /**
   * The files that it could name from a folder.
   * @param isDeep Whether a hole may stand for several steps of a path.
   */
  files(files: ProjectFiles, folder: string, isDeep: boolean): string[] {
    const [first = '', ...rest] = this.fixed;
    const cut = first.lastIndexOf('/') + 1;
    const base = posix.resolve(folder, first.slice(0, cut));
    const tail = new NamePattern([first.slice(cut), ...rest]);
    const depth = isDeep && rest.length > 0 ? DEEPEST : tail.split('/').length;
    return pathsBelow(files, base, depth).flatMap((path) => (tail.fits(path) ? posix.join(base, path) : []));
  }
}

/** Links can form a circle. */
const DEEPEST = 8;

function pathsBelow(files: ProjectFiles, folder: string, depth: number): string[] {
  return files.list(folder).flatMap((name) => {
    spend(1);
    const path = posix.join(folder, name);
    if (files.kind(path) === 'file') return name;
    return depth > 1 && !name.startsWith('.')
      ? pathsBelow(files, path, depth - 1).map((inner) => `${name}/${inner}`)
      : [];
  });
}
