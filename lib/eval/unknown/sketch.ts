import { posix } from 'node:path';
import { VarforgeError } from '../../diagnostics/errors.js';
import { isInside, type ProjectFiles } from '../../formats/project-files.js';
import { TemplateText, writtenText } from '../../formats/source-values.js';
import type { ReadonlyDefinitions } from '../../project/definitions.js';
import type { Project } from '../../project/project.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { attempt, isSetback } from '../attempt.js';
import { finalize, withoutSecrets } from '../finalize.js';
import type { Scope } from '../scope.js';

const GAP = '\0';

/** What is known of a name whose template reads something unknown: its fixed text, with gaps. */
export class Sketch {
  constructor(private readonly text: string) {}

  static of(raw: Value, scope: Scope): Sketch {
    const text = writtenText(raw);
    if (text === undefined || /\{[%#]|\$/.test(text)) return new Sketch(GAP);
    const filled = text.replace(/\{\{.*?\}\}(?!\})/gs, (part) => {
      const value = attempt(scope.place.session, () => finalize(scope.bind(new TemplateText(part), 'sketch')));
      return isSetback(value) ? GAP : toText(withoutSecrets(value));
    });
    return new Sketch(filled.trim());
  }

  /** Whether nothing at all is known. */
  get isBlank(): boolean {
    return this.text.replaceAll(GAP, '') === '';
  }

  map(change: (fixed: string) => string): Sketch {
    return new Sketch(this.text.split(GAP).map(change).join(GAP));
  }

  split(separator: string): Sketch[] {
    return this.text.split(separator).map((part) => new Sketch(part.trim()));
  }

  within(folder: Sketch): Sketch {
    return this.text.startsWith('/') ? this : new Sketch(`${folder.text}/${this.text}`);
  }

  fits(name: string): boolean {
    const [first = '', ...rest] = this.text.split(GAP);
    const last = rest.pop();
    if (last === undefined) return name === first;
    let from = name.startsWith(first) ? first.length : -1;
    for (const part of rest)
      from = from < 0 || !name.includes(part, from) ? -1 : name.indexOf(part, from) + part.length;
    return from >= 0 && name.slice(from).endsWith(last);
  }

  /** The files that it could name from any of the folders. A gap is taken to stay within one step of the path. */
  files(files: ProjectFiles, folders: readonly string[]): string[] {
    let paths = this.text.startsWith('/') ? ['/'] : folders;
    for (const step of this.text.split('/')) {
      paths = paths.flatMap((path) => {
        const names = step.includes(GAP) ? files.list(path).filter((name) => new Sketch(step).fits(name)) : [step];
        return names.map((name) => posix.join(path, name));
      });
    }
    return [...new Set(paths)].filter((path) => isInside(files.root, path) && files.kind(path) === 'file');
  }
}

/** The names that any of the files would define. One that cannot be read would fail the host, and set nothing. */
export function namesDefinedIn(project: Project, paths: readonly string[]): Set<string> {
  const read = (path: string): ReadonlyDefinitions => {
    try {
      return project.loadVariables(path, true);
    } catch (error) {
      if (error instanceof VarforgeError) return new Map();
      throw error;
    }
  };
  return new Set(paths.flatMap((path) => [...read(path).keys()]));
}
