import { type Source, sourceAt } from '../diagnostics/diagnostic.js';
import { VarforgeError } from '../diagnostics/errors.js';
import { refuseBinary } from './text-file.js';

export interface IniOptions {
  /** As diagnostics show it. */
  readonly path: string;
  /** Whether ` ;` ends a value, as it does in ansible.cfg. */
  readonly inlineComments?: boolean;
  readonly allowNoValue?: boolean;
  readonly caseSensitive?: boolean;
}

export interface IniEntry {
  /** `null` for a key that stands alone. */
  value: string | null;
  readonly source: Source;
}

type Section = Map<string, IniEntry>;

/** The section that every other one falls back on. */
const SHARED_SECTION = 'DEFAULT';

/** A settings file as Python's `configparser` reads it, before any `%(name)s` interpolation. */
export class IniSettings {
  readonly #shared: Section = new Map();
  readonly #sections = new Map<string, Section>([[SHARED_SECTION, this.#shared]]);

  constructor(
    text: string,
    private readonly options: IniOptions,
  ) {
    refuseBinary(text, options.path);
    this.#read(text.replace(/^\ufeff/, '').split(/\r\n?|\n/));
  }

  get sections(): string[] {
    return [...this.#sections.keys()];
  }

  entry(section: string, key: string): IniEntry | undefined {
    const own = this.#sections.get(section);
    const name = this.#keyName(key);
    return own && (own.get(name) ?? this.#shared.get(name));
  }

  /** The shared keys come first. `undefined` if there is no such section. */
  entries(section: string): ReadonlyMap<string, IniEntry> | undefined {
    const own = this.#sections.get(section);
    return own && new Map([...this.#shared, ...own]);
  }

  #keyName(key: string): string {
    return this.options.caseSensitive ? key : key.toLowerCase();
  }

  #read(lines: readonly string[]): void {
    let section: Section | undefined;
    let open: { entry: IniEntry; indent: number; blankLines: number } | undefined;
    for (const [index, line] of lines.entries()) {
      const content = (this.options.inlineComments ? line.replace(/\s;.*/s, '') : line).trim();
      if (open && line.trim() === '') open.blankLines++;
      if (content === '' || /^[#;]/.test(content)) continue;
      const source = sourceAt(this.options.path, index + 1);
      const indent = line.search(/\S/);
      if (open && indent > open.indent) {
        if (open.entry.value === null) throw invalid('an indented line follows a key that has no value', source);
        open.entry.value += '\n'.repeat(open.blankLines + 1) + content;
        open.blankLines = 0;
        continue;
      }
      const header = /^\[(.+)\]/s.exec(content)?.[1];
      if (header !== undefined) section = this.#addSection(header, source);
      if (!section) throw invalid('a setting stands before the first [section] header', source);
      open =
        header === undefined ? { entry: this.#addEntry(section, content, source), indent, blankLines: 0 } : undefined;
    }
  }

  #addSection(name: string, source: Source): Section {
    if (name === SHARED_SECTION) return this.#shared;
    if (this.#sections.has(name)) throw invalid(`the section [${name}] appears twice`, source);
    const section: Section = new Map();
    this.#sections.set(name, section);
    return section;
  }

  #addEntry(section: Section, content: string, source: Source): IniEntry {
    const cut = content.search(/[=:]/);
    if (cut === 0 || (cut < 0 && !this.options.allowNoValue)) throw invalid('expected `key = value`', source);
    const key = this.#keyName(cut < 0 ? content : content.slice(0, cut).trimEnd());
    if (section.has(key)) throw invalid(`'${key}' is set twice in one section`, source);
    const entry = { value: cut < 0 ? null : content.slice(cut + 1).trimStart(), source };
    section.set(key, entry);
    return entry;
  }
}

function invalid(message: string, source: Source): VarforgeError {
  return new VarforgeError('syntax', message, { source });
}
